"""Reading sums, and what a model answered, from a user's file."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import pandas as pd

from arithlens.diagnosis.numerals import (
    LONGEST_PROBLEM,
    fault_of,
    plain_signs,
    sum_in,
    whole_number,
)
from arithlens.errors import InputError
from arithlens.io.user_files import FileKind, column_name, read_records, text_cell

LETTERS = "abcdefghij"
# The usual names of each column. Those of the problem are in order of preference.
PROBLEM = ("problem", "expression", "operands", "question", "prompt", "input", "sum")
OPERATOR = ("operator", "op", "operation", "sign")
ANSWER = ("answer", "response", "output", "prediction", "completion", "model_answer")
SIGNS = {
    **dict.fromkeys(["+", "add", "addition", "plus"], 1),
    **dict.fromkeys(["-", "sub", "subtract", "subtraction", "minus"], -1),
}
ROLES = ("problem", *LETTERS[:-1], "operator", "answer")
HOW_TO_NAME = "as in  columns: {problem: task, answer: reply}  or  --column problem=task"


@dataclass(frozen=True)
class _Columns:
    """Finds the columns of a header by their roles.

    `named` has the user's name for some roles, and `answers` says whether answers are needed.
    """

    named: Mapping[str, str]
    answers: bool

    def _candidates(self, role: str, usual: tuple[str, ...], names: list[str]) -> list[str]:
        free = [name for name in usual if name not in self.named.values()]
        return [n for n in ([self.named[role]] if role in self.named else free) if n in names]

    def problem(self, names: list[str]) -> list[str]:
        """Return the one column that holds the whole sum, or a column for each operand."""
        each = (
            self._candidates(letter, (letter, f"operand_{n}", f"operand{n}"), names)
            for n, letter in enumerate(LETTERS, start=1)
        )
        apart = [found[0] for found in takewhile(bool, each)]
        whole = self._candidates("problem", PROBLEM, names)[:1]
        # Beside a and b, a column named sum is the true result, and a prompt may be in words.
        is_apart = "a" in self.named or not (whole and whole[0] in PROBLEM[:3])
        return apart if len(apart) > 1 and is_apart and "problem" not in self.named else whole

    def operator(self, names: list[str]) -> list[str]:
        return self._candidates("operator", OPERATOR, names)[:1]

    def answer(self, names: list[str]) -> list[str]:
        return self._candidates("answer", ANSWER, names) if self.answers else []

    def is_header(self, names: list[str], where: str) -> bool:
        problem, answer = self.problem(names), self.answer(names)
        if not problem or (self.answers and not answer):
            return False
        if twice := [name for name in problem + answer if names.count(name) > 1]:
            raise InputError(f"{where}: there are two columns {twice[0]}. Keep one.")
        if len(answer) > 1:
            raise InputError(
                f"{where}: the model's answer could be in {' or '.join(answer)}. Say which, as in  "
                f"--column answer={answer[-1]}"
            )
        return True


def read_sums(
    path: Path,
    *,
    encoding: str = "utf-8",
    columns: Mapping[str, str] | None = None,
    answers: bool = False,
) -> pd.DataFrame:
    """Return each row's `line`, `operands` (a subtracted one negative) and perhaps `answer`.

    The sum is in a column `problem`, as in `12 + 34`, or in columns `a`, `b` and so on, perhaps
    with an `operator`. `columns` gives the file's own names for those and for `answer`.
    """
    if unknown := [role for role in columns or {} if role not in ROLES]:
        raise InputError(f"No column {unknown[0]} is read. Name one of {', '.join(ROLES)}.")
    roles = _Columns({role: column_name(name) for role, name in (columns or {}).items()}, answers)
    needed = (
        f"It needs a column problem, such as 12 + 34, or columns a and b"
        f"{', and a column answer' if answers else ''}. "
        f"If yours have other names, give them, {HOW_TO_NAME}"
    )
    kind = FileKind(roles.is_header, needed, "Use a sample of its rows.", "give its `encoding`")
    names, records = read_records(path, encoding, kind)
    if missing := [name for name in roles.named.values() if name not in names]:
        raise InputError(f"{path} has no column {missing[0]}, only {', '.join(names)}.")
    if not roles.is_header(names, str(path)):
        raise InputError(f"{path} has the columns {', '.join(names)}. {needed}")

    problem, operator, answer = roles.problem(names), roles.operator(names), roles.answer(names)
    rows = []
    for line, cells in records:
        where = f"{path}, line {line}"
        if len(problem) == 1:
            operands = _operands_in_one_cell(cells, problem[0], where)
        else:
            operands = _operands_in_columns(cells, problem, operator, where)
        if fault := fault_of(operands):
            raise InputError(f"{where} {fault}")
        written = {"answer": text_cell(cells, answer[0], where, required=False)} if answers else {}
        rows.append({"line": line, "operands": operands, **written})
    table = pd.DataFrame(rows)
    if len(problem) > 2 and all(sum(row[:-1]) == abs(row[-1]) for row in table.operands):
        raise InputError(
            f"{path}: {problem[-1]} is always the result of the columns before it, and would be "
            "read as one more operand. Rename it."
        )
    return table


def _operands_in_one_cell(cells: Mapping[str, object], name: str, where: str) -> list[int]:
    cell = cells.get(name)
    text = (
        f"[{', '.join(map(str, cell))}]"
        if isinstance(cell, list)
        else text_cell(cells, name, where)
    )
    if (operands := sum_in(text)) is None:
        raise InputError(
            f"{where}: {name} is {text[:80]!r}, which is not one sum of whole numbers. Write it as "
            f"in 1200 + 34 or 503 - 178, with no other number, in {LONGEST_PROBLEM:,} characters "
            "at most."
        )
    return operands


def _operands_in_columns(
    cells: Mapping[str, object], names: list[str], operator: list[str], where: str
) -> list[int]:
    operands = []
    for index, name in enumerate(names):
        if text := plain_signs(text_cell(cells, name, where, required=index < 2)).strip():
            if (value := whole_number(text)) is None:
                raise InputError(
                    f"{where}: {name} is {text[:80]!r}, which is not a whole number written in "
                    "full. Write it as in 1200 or 1,200."
                )
            operands.append(value)
    word = plain_signs(text_cell(cells, operator[0], where)).strip().lower() if operator else "+"
    if word not in SIGNS:
        raise InputError(f"{where}: {operator[0]} is {word[:80]!r}. Only + and - can be studied.")
    return [operands[0], *(SIGNS[word] * value for value in operands[1:])]
