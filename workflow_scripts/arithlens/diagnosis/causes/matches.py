"""A wrong answer in whole numbers, and a way in which it could have come about."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from arithlens.diagnosis.reading.numerals import Number, decimals
from arithlens.diagnosis.reading.problems import SUM, Problem

# The `siblings` of a kind that is tied to one place.
USUAL_PLACES = 10


class Kind(NamedTuple):
    """One form of a cause, with a rate of its own, such as `7 read as 1`.

    `siblings` is how many forms like it are tried, which raises the evidence that it needs.
    """

    cause: str
    form: object
    siblings: int = 1


class Match(NamedTuple):
    """A kind of fault that yields an answer, as one of so many `ways` of getting its problem wrong.

    `how` says in words what happened. `place` is where, in the answer or else in an operand.
    """

    kind: Kind
    ways: float
    how: str = ""
    place: int | None = None


@dataclass(frozen=True)
class Mistake:
    """A wrong answer. `truth` and `value` count in units of their last decimal, 10 ** -`scale`."""

    problem: Problem
    truth: int
    value: int
    scale: int

    @classmethod
    def of(cls, problem: Problem, value: Number) -> "Mistake":
        addends = problem.operands if problem.operation == SUM else ()
        scale = max(map(decimals, (problem.truth, value, *addends)))
        return cls(problem, int(problem.truth * 10**scale), int(value * 10**scale), scale)

    @property
    def answer(self) -> Number:
        return Fraction(self.value, 10**self.scale) if self.scale else self.value

    @property
    def error(self) -> int:
        return self.value - self.truth

    @cached_property
    def operands(self) -> list[int]:
        """A sum's operands in the same units. Those of another problem only lose their points."""
        is_sum = self.problem.operation == SUM
        return [
            int(n * 10 ** (self.scale if is_sum else decimals(n))) for n in self.problem.operands
        ]

    @cached_property
    def digits(self) -> tuple[str, str]:
        """The digits of the truth and of the answer."""
        return str(abs(self.truth)), str(abs(self.value))

    @property
    def has_right_sign(self) -> bool:
        return self.truth * self.value >= 0


def whole_operands(problem: Problem) -> tuple[list[int], int]:
    """Return a sum's operands in units of their last decimal, and the number of decimals."""
    scale = max(map(decimals, problem.operands))
    return [int(operand * 10**scale) for operand in problem.operands], scale


def trailing_zeros(number: int) -> int:
    digits = str(number)
    return len(digits) - len(digits.rstrip("0"))


class Edit(NamedTuple):
    """One slip in copying digits, at a place of the original, as one of so many `ways`."""

    slip: str
    place: int
    ways: float


CHANGED, TRANSPOSED, OMITTED, REPEATED = "changed", "transposed", "omitted", "repeated"


def edits_between(true: str, copy: str) -> Iterator[Edit]:
    """Yield each single slip that turns the digits `true` into `copy`."""
    size = len(true)
    if len(copy) <= size:
        padded = copy.zfill(size)
        differ = [index for index in range(size) if true[index] != padded[index]]
        at = differ[0] if differ else 0
        if differ == [at, at + 1] and true[at : at + 2] == padded[at : at + 2][::-1]:
            pairs = sum(left != right for left, right in pairwise(true))
            yield Edit(TRANSPOSED, size - 2 - at, pairs)
        if len(differ) == 1:
            yield Edit(CHANGED, size - 1 - at, 9 * size)
    if len(copy) < size:
        slip, copies = OMITTED, [(true[:i] + true[i + 1 :]).lstrip("0") or "0" for i in range(size)]
    elif len(copy) == size + 1:
        slip, copies = REPEATED, [true[: i + 1] + true[i:] for i in range(size)]
    else:
        return
    if copy in copies:
        yield Edit(slip, size - 1 - copies.index(copy), size / copies.count(copy))
