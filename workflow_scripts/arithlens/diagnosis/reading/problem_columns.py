"""Finding the problems among a file's columns: as text, or as operands with an operation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from arithlens.diagnosis.reading.numerals import plain_signs
from arithlens.diagnosis.reading.problems import (
    OTHER_OPERATION,
    Problem,
    Unsupported,
    from_numerals,
    listed_operands,
    numeral_of,
    read_problem,
)
from arithlens.errors import InputError
from arithlens.io.user_files import Record

LETTERS = "abcdefghij"
ROLES = ("problem", *LETTERS[:-1], "operator")
# Words in the name of a column of problems, in order of preference.
PROBLEM = (
    *("problem", "expression", "operands", "question", "equation", "prompt", "input", "inputs"),
    *("query", "context", "user", "sum"),
)
NUMBERED = ("operand", "num", "number", "n", "x", "addend", "term", "factor")
OPERATOR = ("operator", "op", "operation", "sign")
OPERATIONS = {
    **dict.fromkeys(["+", "add", "addition", "plus", "sum"], "+"),
    **dict.fromkeys(["-", "sub", "subtract", "subtraction", "minus", "diff", "difference"], "-"),
    **dict.fromkeys(["*", "x", "mul", "mult", "multiply", "multiplication", "times"], "*"),
    **dict.fromkeys(["prod", "product"], "*"),
    **dict.fromkeys(["/", "div", "divide", "division", "mod", "pow", "power"], "/"),
}
# A column's role is judged from so many rows, spread over the file.
SAMPLE = 200


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+", name)


def sample(records: Sequence[Record], name: str) -> list[object]:
    return [cells.get(name) for _, cells in records[:: 1 + len(records) // SAMPLE]]


def text_columns(names: list[str], named: Mapping[str, str]) -> list[str]:
    """Return the columns that may hold whole problems, to judge by their names."""
    if "problem" in named:
        return [name for name in names if name == named["problem"]]
    free = [name for name in names if name not in named.values()]
    exact = [name for word in PROBLEM for name in free if name.rpartition(".")[2] == word]
    return exact + [n for n in free if n not in exact and {*words_of(n)} & {*PROBLEM[:-1]}]


def operand_columns(names: list[str], named: Mapping[str, str]) -> list[str]:
    """Return a column for each operand, if there are two or more."""

    def column(index: int) -> str | None:
        if LETTERS[index] in named:
            return named[LETTERS[index]] if named[LETTERS[index]] in names else None
        numbered = (f"{word}{gap}{index + 1}" for word in NUMBERED for gap in ("", "_"))
        usual = {LETTERS[index], *numbered, *(["x", "y"][index : index + 1])} - {*named.values()}
        return next((name for name in names if name.rpartition(".")[2] in usual), None)

    found = [name for name in takewhile(bool, map(column, range(len(LETTERS)))) if name]
    return found if len(found) > 1 and "problem" not in named else []


def problem_columns(names: list[str], named: Mapping[str, str]) -> list[str]:
    """Return the columns whose names mark a line as the header of a file of problems."""
    # A title may mention a problem too, but is no header without a second cell.
    usual = [n for n in text_columns(names, named) if n in (*PROBLEM, *named.values())]
    is_table = sum(map(bool, names)) > 1
    return (text_columns(names, named) if is_table else usual) + operand_columns(names, named)


@lru_cache(maxsize=1024)
def operator_in(label: str) -> str | None:
    """Return the operator that a label such as `+`, `Minus` or `int_mul` names."""
    label = plain_signs(label).strip().lower()
    found = {OPERATIONS[word] for word in words_of(label) if word in OPERATIONS and word != "x"}
    return OPERATIONS.get(label) or (found.pop() if len(found) == 1 else None)


@dataclass(frozen=True)
class ProblemColumns:
    """The columns that give the problems. `operation` is for operands that have no `operator`."""

    text: str | None
    operands: list[str]
    operator: str | None
    operation: str | None

    @classmethod
    def find(
        cls,
        names: list[str],
        records: Sequence[Record],
        named: Mapping[str, str],
        operation: str | None = None,
    ) -> "ProblemColumns":
        def readable(name: str) -> int:
            return sum(isinstance(read_problem(cell), Problem) for cell in sample(records, name))

        def holds_operations(name: str) -> bool:
            labels = [operator_in(str(cell)[:40]) for cell in sample(records, name)]
            return name != text and 2 * sum(map(bool, labels)) > len(labels)

        operands = operand_columns(names, named)
        text = max(text_columns(names, named), key=readable, default=None)
        if operands and text and ("a" in named or not readable(text)):
            text = None
        usual = [name for name in names if name.rpartition(".")[2] in OPERATOR]
        labelled = [n for n in names if all(len(str(cell)) <= 40 for cell in sample(records, n))]
        found = [] if operation else usual or list(filter(holds_operations, labelled))
        return cls(text, operands, named.get("operator") or next(iter(found), None), operation)

    @property
    def names(self) -> list[str]:
        return [name for name in (self.text, *self.operands) if name]

    def read(self, cells: Mapping[str, object]) -> tuple[Problem | Unsupported, bool]:
        """Return a row's problem, and whether nothing says that its operands are to be added."""
        cell = cells.get(self.text or "") or ""
        numerals = [numeral_of(cells.get(name) or "") for name in self.operands]
        numerals = numerals[:2] + [numeral for numeral in numerals[2:] if numeral]
        if isinstance(cell, list):
            numerals = list(map(numeral_of, cell))
        elif listed := listed_operands(plain_signs(str(cell))):
            numerals = listed
        elif cell or not numerals:
            problem = read_problem(str(cell))
            if isinstance(problem, Problem) or problem.reason == OTHER_OPERATION or not numerals:
                return problem, False
        label = str(cells.get(self.operator) or "") if self.operator else self.operation
        operator = "+" if label is None else operator_in(label)
        if operator is None:
            return Unsupported(", ".join(numerals), f"its operation is {label!r:.40}"), False
        return from_numerals(numerals, operator), label is None

    def refuse_a_result_as_operand(
        self, problems: Sequence[Problem | Unsupported], where: str
    ) -> None:
        def ends_on_result(problem: Problem | Unsupported) -> bool:
            if not isinstance(problem, Problem) or len(problem.operands) < 3:
                return False
            *before, last = problem.operands
            return abs(last) in (abs(sum(before)), abs(before[0] * before[1]))

        if len(self.operands) > 2 and not self.text and all(map(ends_on_result, problems)):
            raise InputError(
                f"{where}: {self.operands[-1]} is always the result of the columns before it, and "
                "would be read as one more operand. Rename it."
            )


def check_roles(named: Mapping[str, str], roles: Sequence[str]) -> None:
    if unknown := [role for role in named if role not in roles]:
        raise InputError(f"No column {unknown[0]} is read. Name one of {', '.join(roles)}.")


def check_named(names: list[str], named: Mapping[str, str], where: str) -> None:
    if missing := [name for name in named.values() if name not in names]:
        raise InputError(f"{where} has no column {missing[0]}, only {', '.join(names)}.")


def refuse_twice(used: list[str], names: list[str], where: str) -> None:
    if twice := [name for name in used if names.count(name) > 1]:
        raise InputError(f"{where}: there are two columns {twice[0]}. Keep one.")
