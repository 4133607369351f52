"""Reading the sums that a study is to ask, from a user's file."""

import re
from collections.abc import Mapping
from pathlib import Path

from arithlens.arithmetic.problems import MAX_DIGITS, MAX_OPERANDS
from arithlens.diagnosis.reading.numerals import magnitude
from arithlens.diagnosis.reading.problem_columns import (
    ROLES,
    ProblemColumns,
    check_named,
    check_roles,
    problem_columns,
    refuse_twice,
)
from arithlens.diagnosis.reading.problems import SUM, Problem, Unsupported
from arithlens.errors import InputError
from arithlens.io.user_files import FileKind, column_name, read_records

NEEDED = (
    "It needs a column problem, such as 12 + 34, or columns a and b. If yours have other names, "
    "give them, as in  columns: {problem: task}"
)
HOW_TO_WRITE = "Write it as in 1200 + 34 or 503 - 178, with no other number."
NOT_WHOLE = f"is not one sum of whole numbers. {HOW_TO_WRITE}"


def read_sums(
    path: Path, *, encoding: str = "utf-8", columns: Mapping[str, str] | None = None
) -> list[list[int]]:
    """Return each row's operands, a subtracted one negative.

    The sum is in a column `problem`, as in `12 + 34`, or in columns `a`, `b` and so on, perhaps
    with an `operator`. `columns` gives the file's own names for those.
    """
    check_roles(columns or {}, ROLES)
    named = {role: column_name(name) for role, name in (columns or {}).items()}

    def is_header(names: list[str], where: str) -> bool:
        refuse_twice(used := problem_columns(names, named), names, where)
        return bool(used)

    kind = FileKind(is_header, NEEDED, "Use a sample of its rows.", "give its `encoding`")
    names, records = read_records(path, encoding, kind)
    check_named(names, named, str(path))
    if not is_header(names, str(path)):
        raise InputError(f"{path} has the columns {', '.join(names)}. {NEEDED}")

    found, problems = ProblemColumns.find(names, records, named), []
    for line, cells in records:
        problem, _ = found.read(cells)
        shown = ", ".join(f"{name} is {cells.get(name, '')!r:.80}" for name in found.names)
        if isinstance(problem, Unsupported):
            raise InputError(f"{path}, line {line}: {shown}, and {problem.reason}. {HOW_TO_WRITE}")
        # 1.000 may be a thousand.
        if fault := NOT_WHOLE if re.search(r"\.000\b", shown) else _fault_of(problem):
            raise InputError(f"{path}, line {line} {fault}")
        problems.append(problem)
    found.refuse_a_result_as_operand(problems, str(path))
    return [list(map(int, problem.operands)) for problem in problems]


def _fault_of(problem: Problem) -> str:
    """Return why a study cannot ask a problem, with the remedy, or "" if it can."""
    if problem.operation != SUM or "." in problem.text:
        return NOT_WHOLE
    if len(problem.operands) > MAX_OPERANDS:
        return f"has {len(problem.operands)} operands. Give 2 to {MAX_OPERANDS}."
    if max(map(magnitude, problem.operands)) >= 10**MAX_DIGITS:
        return f"has an operand of over {MAX_DIGITS} digits. Leave it out."
    if problem.truth < 0:
        return "has a result below 0. Put the larger number first, or leave it out."
    return ""
