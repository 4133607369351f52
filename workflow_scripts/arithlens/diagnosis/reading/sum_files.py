"""Reading the problems that are to be asked, from a user's file."""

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
from arithlens.diagnosis.reading.problems import SUM, Problem, Unsupported, read_problem, spelled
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
    problems = []
    for line, shown, problem in _rows(path, encoding, columns or {}):
        # 1.000 may be a thousand.
        if fault := NOT_WHOLE if re.search(r"\.000\b", shown) else _fault_of(problem):
            raise InputError(f"{path}, line {line} {fault}")
        problems.append(list(map(int, problem.operands)))
    return problems


def read_problems(path: Path) -> list[str]:
    """Return any problems that can be scored as they are written, or else from their operands."""
    return [
        shown if read_problem(shown) == problem else spelled(problem)
        for _, shown, problem in _rows(path, "utf-8", {})
    ]


def _rows(path: Path, encoding: str, columns: Mapping[str, str]) -> list[tuple[int, str, Problem]]:
    """Return each row's line, the text of its problem's cells, and that problem."""
    check_roles(columns, ROLES)
    named = {role: column_name(name) for role, name in columns.items()}

    def is_header(names: list[str], where: str) -> bool:
        refuse_twice(used := problem_columns(names, named), names, where)
        return bool(used)

    kind = FileKind(is_header, NEEDED, "Use a sample of its rows.", "give its `encoding`")
    names, records = read_records(path, encoding, kind)
    check_named(names, named, str(path))
    if not is_header(names, str(path)):
        raise InputError(f"{path} has the columns {', '.join(names)}. {NEEDED}")

    found, rows = ProblemColumns.find(names, records, named), []
    for line, cells in records:
        problem, _ = found.read(cells)
        if isinstance(problem, Unsupported):
            shown = ", ".join(f"{name} is {cells.get(name, '')!r:.80}" for name in found.names)
            raise InputError(f"{path}, line {line}: {shown}, and {problem.reason}. {HOW_TO_WRITE}")
        rows.append((line, " | ".join(str(cells.get(name, "")) for name in found.names), problem))
    found.refuse_a_result_as_operand([problem for *_, problem in rows], str(path))
    return rows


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
