"""The state of a run: what is running, what is left, and what failed."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from arithlens.jobs.log import cause, latest_bar
from arithlens.workflow.pending import Pending, Slots, in_words

# The estimates weigh as much as this many seconds of jobs that kept to them.
PRIOR_SECONDS = 120
MOST_NAMED = 3
SILENT = "Its log gives no cause, as when a job is killed for its memory or time. See above."


class Progress:
    """Follows jobs by their numbers. Their estimated `seconds` are scaled by the pace so far."""

    def __init__(
        self,
        jobs: Sequence[Pending],
        seconds: Mapping[int, float],
        slots: Slots,
        say: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.jobs, self.seconds, self.slots = {job.number: job for job in jobs}, seconds, slots
        self.say, self.clock, self.began = say, clock, clock()
        self.running: dict[int, float] = {}
        self.took: dict[int, float] = {}
        self.failed: dict[int, str] = {}

    def start(self, number: int) -> None:
        if number in self.jobs:
            self.running[number] = self.clock()
            self.failed.pop(number, None)

    def finish(self, number: int) -> None:
        if number in self.running:
            self.took[number] = self.clock() - self.running.pop(number)

    def cause(self, number: int) -> str | None:
        return cause(self.jobs[number].log) if number in self.jobs else None

    def fail(self, numbers: list[int]) -> None:
        """Note a failure. A group fails as one, so its jobs that logged a cause get the blame."""
        causes = {number: self.cause(number) for number in numbers if number in self.running}
        for number, message in causes.items():
            del self.running[number]
            if message or not any(causes.values()):
                self.failed[number] = message or SILENT
                # A job on this machine has written to the terminal itself.
                if not message or not self.slots.cores:
                    self.say(f"[{self.jobs[number].name}] Error: {self.failed[number]}")

    def _doomed(self) -> set[int]:
        """Return the failed jobs, and all that wait for them."""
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
        if self.failed:
            parts.append(f"{len(self.failed)} failed")
        # A cluster's queue decides its time.
        if self.slots.cores:
            parts.append(f"about {in_words(self.seconds_left())} left")
        doing = "Running" if self.slots.cores else "Submitted"
        line = f"{timedelta(seconds=round(self.clock() - self.began))}  {', '.join(parts)}."
        return f"{line} {doing} {self._listed(list(self.running), True)}" if self.running else line

    def failures(self) -> str:
        """Return the closing summary, which gives each cause once, with the jobs that met it."""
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
