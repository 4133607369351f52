"""Scored rows from answers alone: those in a file, or those of an endpoint."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.scored_rows import save_rows
from arithlens.arithmetic.problems import (
    MAX_DIGITS,
    MAX_OPERANDS,
    expression,
    operands_of,
    problem_table,
    problems_of,
)
from arithlens.diagnosis.carry_errors import answer_rows, in_columns
from arithlens.diagnosis.reading.answer_files import FileOptions, read_answers
from arithlens.diagnosis.reading.logs import path_name
from arithlens.diagnosis.reading.responses import Responses
from arithlens.errors import InputError
from arithlens.io.downloads import checked_content, fetch_file, name_in
from arithlens.settings.models import Answers


def fetched(answers: Answers, local_copies: Path | None, folder: Path) -> Path:
    """Return a file of answers, checked. One at an address is first fetched into `folder`."""
    if not answers.is_remote:
        if answers.sha256:
            checked_content(answers.path.read_bytes(), answers.sha256, answers.file)
        return answers.path
    path, setting = folder / name_in(answers.file), "addition.local_copies"
    path.write_bytes(fetch_file(answers.file, str(answers.sha256), local_copies, setting))
    return path


def read_selected(path: Path, answers: Answers) -> Responses:
    """Read a file of answers, and keep the rows that its `where` selects."""
    responses = read_answers(
        path, FileOptions(answers.columns, answers.encoding, answers.operation)
    )
    groups, kept = responses.groups, np.ones(len(responses.groups), bool)
    for name, value in answers.where.items():
        if (column := groups.get(path_name(name))) is None:
            known = ", ".join(groups) or "none"
            raise InputError(f"where: {path.name} has no further column {name}. It has {known}.")
        kept &= (column.astype("str").str.lower() == str(value).lower()).to_numpy()
        if not kept.any():
            raise InputError(f"where: no row of {path.name} is left once {name} must be {value}.")
    return responses.take(np.flatnonzero(kept).tolist())


def save_answers(path: Path, responses: Responses) -> None:
    """Write the rows of those answers that are to sums, and log how many others there were.

    Answers to the same operands, in any order, share a `problem`, so that intervals count it once.
    """
    pairs = zip(responses.problems, responses.replies, strict=True)
    sums = [found for problem, reply in pairs if (found := in_columns(problem, reply.value))]
    statuses = ", ".join(f"{n:,} {name}" for name, n in Counter(responses.statuses()).items())
    print(f"Of {len(responses.problems):,} replies ({statuses}), {len(sums):,} answer a sum.")
    if not sums:
        raise InputError(
            f"No reply answers a sum of up to {MAX_OPERANDS} operands and {MAX_DIGITS} digits. The "
            f"first is {responses.texts[0][-200:]!r}."
        )
    texts = [expression(sorted(operands, reverse=True)) for operands, _ in sums]
    numbers, distinct = pd.factorize(np.array(texts, object))
    rows = answer_rows(operands_of(texts), [answer for _, answer in sums])
    # Nothing is trained on these rows, so their split is the same in any run.
    problems = problem_table(problems_of(distinct), (0.6, 0.2, 0.2), seed=0)
    save_rows(path, rows.assign(problem=numbers[rows.problem]), problems)
