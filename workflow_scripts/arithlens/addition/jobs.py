"""The problems that the addition study's analyses share, and the rows of models without weights."""

from pathlib import Path

import numpy as np

from arithlens.addition.answer_rows import fetched, read_selected, save_answers
from arithlens.addition.asking import ask_with_progress, open_endpoint
from arithlens.arithmetic.problems import natural_problems, problem_table, stratified_problems
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.reading.responses import read_responses
from arithlens.diagnosis.reading.sum_files import read_sums
from arithlens.io.storage import load_table, save_tables
from arithlens.jobs.job import Job
from arithlens.settings.addition import drawn_shape
from arithlens.settings.models import Answers, Model
from arithlens.settings.prompt import Prompt


def build_problems(
    job: Job, shape: str, sizes: dict[str, int], position: int, split: list[float], seed: int
) -> None:
    """Draw a task's natural problems, and its stratified ones if any analysis needs them."""
    operands, digits, kind = drawn_shape(shape)
    drawn = {
        "natural": natural_problems(operands, digits, sizes["natural"], seed, kind),
        "stratified": np.empty((0, operands)),
    }
    if "stratified" in sizes:
        drawn["stratified"] = stratified_problems(
            operands, digits, sizes["stratified"], position, seed, kind
        )
    save_tables(job.outputs, {name: problem_table(drawn[name], split, seed) for name in drawn})


def read_problems(
    job: Job,
    file: Path,
    encoding: str,
    columns: dict[str, str],
    count: int,
    split: list[float],
    seed: int,
) -> None:
    """Save the first `count` distinct problems of a user's file.

    A model answers a repeat as it did before, so counting it again would only narrow the intervals.
    """
    listed = read_sums(file, encoding=encoding, columns=columns)
    distinct = list(dict.fromkeys(map(tuple, listed)))
    taken = list(map(list, distinct[:count]))
    print(f"{file}: {len(listed):,} rows, {len(distinct):,} distinct, {len(taken):,} taken.")
    if zeros := sum(0 in problem[1:] for problem in taken):
        print(f"An operand of 0 has no sign, so it is asked as + 0 (in {zeros:,} of them).")
    kept = {"natural": taken, "stratified": []}
    save_tables(job.outputs, {kind: problem_table(kept[kind], split, seed) for kind in kept})


def score_answers(job: Job, answers: Answers, local_copies: Path | None, rows: Path) -> None:
    """Save the rows of a file of answers, which is fetched first if it is at an address."""
    save_answers(rows, read_selected(fetched(answers, local_copies, job.scratch), answers))


def ask_endpoint(problems: Path, endpoint: Model, prompt: Prompt, log: Path, rows: Path) -> None:
    """Save the rows of an endpoint's answers. The `log` is no output, so no rerun asks again."""
    asked = load_table(problems).expression.tolist()
    replies = ask_with_progress(ReplyLog(open_endpoint(endpoint, prompt), log), asked)
    save_answers(rows, read_responses(asked, replies, None, None))
