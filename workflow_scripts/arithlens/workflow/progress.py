"""Following a run by Snakemake's log events: what is running, what is left, and what failed."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from arithlens.jobs.log import cause, latest_bar
from arithlens.workflow.pending import Pending, Slots, in_words

EVERY_SECONDS = 20
# The estimates weigh as much as this many seconds of jobs that kept to them.
PRIOR_SECONDS = 120
MOST_NAMED = 3
CHATTER = ("Select jobs to execute", "Removing output files of failed job")
ROUTINE = ("job_info", "group_info", "job_started", "job_finished", "progress")
SILENT = "Its log gives no cause, as when a job is killed for its memory or time. See above."


class Progress(logging.Handler):
    """`seconds` is each job's estimate, which is scaled by how the finished ones kept to theirs."""

    def __init__(
        self,
        jobs: Sequence[Pending],
        seconds: Mapping[int, float],
        slots: Slots,
        say: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.jobs, self.seconds, self.slots = {job.number: job for job in jobs}, seconds, slots
        self.say, self.clock, self.began = say, clock, clock()
        self.running: dict[int, float] = {}
        self.took: dict[int, float] = {}
        self.failed: dict[int, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        event, fields = getattr(record, "event", None), vars(record)
        if event == "job_info" and fields["jobid"] in self.jobs:
            self.running[fields["jobid"]] = self.clock()
            self.failed.pop(fields["jobid"], None)
        elif event == "job_finished" and fields["job_id"] in self.running:
            self.took[fields["job_id"]] = self.clock() - self.running.pop(fields["job_id"])
        elif event in ("job_error", "group_error"):
            numbers = [own["jobid"] for own in fields.get("job_error_info", [fields])]
            self._fail([number for number in numbers if number in self.running])

    def _fail(self, numbers: list[int]) -> None:
        """A group fails as one, so only those in it that say why are blamed, if any does."""
        causes = {number: cause(self.jobs[number].log) for number in numbers}
        for number, message in causes.items():
            del self.running[number]
            if message or not any(causes.values()):
                self.failed[number] = message or SILENT
                # A job on this machine has written to the terminal itself.
                if not message or not self.slots.cores:
                    self.say(f"[{self.jobs[number].name}] Error: {self.failed[number]}")

    def is_news(self, record: logging.LogRecord) -> bool:
        """Whether the terminal still needs one of Snakemake's own messages."""
        event, text = getattr(record, "event", None), str(record.msg)
        if event == "job_error":
            job = self.jobs.get(vars(record)["jobid"])
            return not (job and cause(job.log))
        is_failed_script = event == "error" and "run_job.py" in text and "Command '" in text
        return not (event in ROUTINE or is_failed_script or text.startswith(CHATTER))

    def _doomed(self) -> set[int]:
        """The failed jobs, and all that wait for them."""
        doomed = set(self.failed)
        while more := {n for n, job in self.jobs.items() if doomed & {*job.after}} - doomed:
            doomed |= more
        return doomed

    def seconds_left(self) -> float:
        expected = sum(self.seconds[number] for number in self.took)
        pace = (sum(self.took.values()) + PRIOR_SECONDS) / (expected + PRIOR_SECONDS)
        left = {n: pace * self.seconds[n] for n in self.jobs.keys() - self.took - self._doomed()}
        for number, began in self.running.items():
            spent, bar = self.clock() - began, latest_bar(self.jobs[number].log)
            left[number] = max(left[number] - spent, bar.seconds_left if bar else spent / 5)
        return self.slots.wall_seconds(list(self.jobs.values()), left)

    def _listed(self, numbers: list[int], with_bars: bool) -> str:
        names = []
        for job in (self.jobs[number] for number in numbers[:MOST_NAMED]):
            bar = latest_bar(job.log) if with_bars else None
            names.append(job.name + (f" ({bar.step}, {bar.percent} %)" if bar else ""))
        more = len(numbers) - MOST_NAMED
        return ", ".join(names) + (f" and {more} more" if more > 0 else "")

    def status(self) -> str:
        parts = [f"{len(self.took)} of {len(self.jobs)} jobs done"]
        parts += [f"{len(self.failed)} failed"] * bool(self.failed)
        # A cluster's queue decides its time.
        parts += [f"about {in_words(self.seconds_left())} left"] if self.slots.cores else []
        doing = "Running" if self.slots.cores else "Submitted"
        line = f"{timedelta(seconds=round(self.clock() - self.began))}  {', '.join(parts)}."
        return f"{line} {doing} {self._listed(list(self.running), True)}" if self.running else line

    def failures(self) -> str:
        """Each cause once, with the jobs that met it."""
        names = defaultdict(list)
        for number, message in self.failed.items():
            names[message.splitlines()[0]].append(number)
        lines = [f"{self._listed(same, False)}: {self.failed[same[0]]}" for same in names.values()]
        left = len(self.jobs) - len(self.took) - len(self.failed)
        return "\n".join(
            [
                f"Of the jobs, {len(self.took)} finished, {len(self.failed)} failed "
                f"and {left} did not run.",
                *(f"- {line}".replace("\n", "\n  ") for line in lines),
                "The same command goes on from here.",
            ]
        )

    def follow(self, logger: logging.Logger, is_verbose: bool) -> None:
        """Report every so often, in place of ten lines a job. Snakemake's log file keeps those."""
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and not is_verbose:
                handler.addFilter(self.is_news)
        logger.addHandler(self)

        def report() -> None:
            while True:
                time.sleep(EVERY_SECONDS)
                with self.lock:  # type: ignore[union-attr]
                    line = self.status()
                self.say(line)

        threading.Thread(target=report, daemon=True).start()
