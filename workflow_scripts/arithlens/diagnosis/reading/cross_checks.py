"""Checking how a file's problems were read against its replies and its own right answers."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from arithlens.diagnosis.reading.numerals import Number, magnitude
from arithlens.diagnosis.reading.problem_columns import ProblemColumns
from arithlens.diagnosis.reading.problems import Problem, Unsupported
from arithlens.diagnosis.reading.replies import Reply
from arithlens.errors import InputError
from arithlens.io.user_files import Record

# Above this share of replies that fit another operation, bare operands are not assumed to be added.
OTHER_OPERATION_SHARE = 0.05
_THOUSANDS_POINT = re.compile(r"(?<=[0-9])\.(?=[0-9]{3}(?![0-9]))")


def _differs(gold: Number | None, problem: Problem) -> bool:
    # A right answer that was worked out in floats is right to 15 digits.
    return gold is not None and magnitude(gold - problem.truth) * 10**14 > magnitude(problem.truth)


def checked_against_gold(
    problem: Problem | Unsupported, gold: Number | None
) -> Problem | Unsupported:
    if isinstance(problem, Problem) and _differs(gold, problem):
        return Unsupported(problem.text, "the file's own right answer is another")
    return problem


def check_operation(
    problems: Sequence[Problem | Unsupported],
    is_assumed: Sequence[bool],
    replies: Sequence[Reply],
    golds: Sequence[Number | None],
    path: Path,
) -> None:
    """Ask for the operation if none is given, and the file suggests another than addition."""
    assumed = other = 0
    for problem, is_bare, reply, gold in zip(problems, is_assumed, replies, golds, strict=True):
        if is_bare and isinstance(problem, Problem):
            first, *rest = problem.operands
            value = reply.value if gold is None else gold
            assumed += 1
            other += value not in (None, problem.truth) and (
                gold is not None
                or value in (first - sum(rest), sum(rest) - first, first * math.prod(rest))
                or (value or 0) * math.prod(rest) == first
            )
    if other > OTHER_OPERATION_SHARE * assumed:
        raise InputError(
            f"{path} does not say what is done with the operands, and {other:,} of {assumed:,} "
            "rows fit another operation than addition. Name the column that says so, as in  "
            "--column operator=task, or give one for all:  --operation add, subtract or multiply."
        )


def check_points(
    columns: ProblemColumns,
    records: Sequence[Record],
    problems: Sequence[Problem | Unsupported],
    replies: Sequence[Reply],
    path: Path,
) -> None:
    """Refuse a file whose replies show that an operand such as 1.200 is meant as 1200."""
    as_decimals, as_thousands = 0, []
    for (line, cells), problem, reply in zip(records, problems, replies, strict=True):
        texts = {name: str(cells.get(name) or "") for name in columns.names}
        if isinstance(problem, Problem) and any(map(_THOUSANDS_POINT.search, texts.values())):
            other, _ = columns.read(
                cells | {k: _THOUSANDS_POINT.sub("", v) for k, v in texts.items()}
            )
            if isinstance(other, Problem) and reply.value == other.truth != problem.truth:
                as_thousands.append(line)
            as_decimals += reply.value == problem.truth
    if len(as_thousands) > as_decimals:
        raise InputError(
            f"{path}, line {as_thousands[0]}: the operands' points are read as decimal points, "
            "but the answers take them for thousands. Write such numbers as in 1200 or 1,200."
        )
