"""What `arithlens ask` does with a model: ask it, explain its answers, and report that."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from arithlens.diagnosis.asking.choosing import highest
from arithlens.diagnosis.asking.interview import MOST_REQUESTS, Interview, check_budget
from arithlens.diagnosis.asking.outcome import Outcome
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.asking.respondent import Respondent
from arithlens.diagnosis.asking.space import Space
from arithlens.diagnosis.explanation import explain
from arithlens.diagnosis.hard_files import HardFiles
from arithlens.diagnosis.page.parts import Part, Report
from arithlens.diagnosis.page.writing import check_page, write_page
from arithlens.diagnosis.reading.responses import read_responses
from arithlens.diagnosis.reading.sum_files import read_problems
from arithlens.errors import InputError

BUDGET = 1000


@dataclass(frozen=True)
class Files:
    """Where a run's `page`, its `replies` and any `hard` problems go."""

    page: Path
    replies: Path
    hard: HardFiles

    @classmethod
    def of(
        cls, model: str, page: Path | None, replies: Path | None, hard: HardFiles, may_replace: bool
    ) -> "Files":
        """Name the files that were not named, and refuse now what cannot be written later."""
        stem = re.sub(r"[^A-Za-z0-9_.]+", "-", short_name(model)).strip("-") or "model"
        page = page or Path(f"{stem}-explained.html")
        replies = replies or page.with_name(f"{page.stem.removesuffix('-explained')}-replies.jsonl")
        check_page(page, may_replace)
        hard.check(may_replace, others=[page, replies])
        return cls(page, replies, hard)


def short_name(model: str) -> str:
    """Return a model's name without its owner or folders, since pages get shared."""
    return Path(model).resolve().name[:100].lstrip(".") or "model"


@contextmanager
def _asking(respondent: Respondent, path: Path, most: int) -> Iterator[tuple[ReplyLog, tqdm]]:
    log = ReplyLog(respondent, path)
    said = f"Asking {respondent.identity} up to {most:,} problems, one request each, with replies "
    said += f"of up to {respondent.max_tokens:,} tokens. They are saved in {path}."
    if log.saved_before:
        said += (
            f" It holds {log.saved_before:,} already, which are not asked again: if the model "
            "behind this name has changed since, remove it."
        )
    print(said, file=sys.stderr)
    # Away from a terminal, as in a CI job's log, each update stays on the page.
    with tqdm(total=most, unit="reply", mininterval=0.1 if sys.stderr.isatty() else 15) as bar:
        log.on_reply = bar.update
        yield log, bar
    print(f"Made {log.requests:,} requests.", file=sys.stderr)


def ask_adaptively(
    name: str,
    open_model: Callable[[], Respondent],
    files: Files,
    space: Space,
    budget: int | None,
    seed: int,
) -> Report:
    budget = check_budget(BUDGET if budget is None else budget)
    with _asking(open_model(), files.replies, budget) as (log, bar):

        def show(stage: str) -> None:
            bar.n = len(interview.asked)
            bar.set_description(stage, refresh=False)

        interview = Interview(log, space, budget, seed, show)
        found, self_test = interview.run()
        show("done")
    report = Report(
        name,
        None,
        [Part("", found, None, Outcome.of(interview, found, self_test))],
        is_a_model=True,
    )
    write_page(report, files.page)
    if files.hard.paths and found.has_errors:
        pool, risks = interview.rated(found, interview.focus, files.hard.count)
        hard = highest(pool, risks, files.hard.count)
        files.hard.write([item.text for item in hard], log.respondent.prompt)
    return report


def ask_listed(
    name: str, open_model: Callable[[], Respondent], files: Files, path: Path, budget: int | None
) -> Report:
    """Ask the problems in a file, such as a saved regression set, and explain the answers."""
    problems = read_problems(path)
    if (count := len({*problems})) > (most := MOST_REQUESTS if budget is None else budget):
        raise InputError(f"{path} has {count:,} problems, and the budget is {most:,} requests.")
    with _asking(open_model(), files.replies, count) as (log, bar):
        replies = log.ask(problems)
        bar.n = count
    responses = read_responses(problems, replies, None, None)
    found = explain(replace(responses, lines=list(map(log.line_of, problems))))
    report = Report(name, None, [Part("", found, None)], is_a_model=True)
    write_page(report, files.page)
    if files.hard.paths and found.has_errors:
        files.hard.write(found.hard_problems(files.hard.count), log.respondent.prompt)
    return report
