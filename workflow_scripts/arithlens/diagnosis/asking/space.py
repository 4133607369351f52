"""The problems that `ask` may write, and the distribution that its rates are for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from arithlens.diagnosis.conditions.new_problems import random_texts
from arithlens.diagnosis.reading.problems import MOST_RESULT_DIGITS, Problem, read_problem, spelled
from arithlens.diagnosis.wording import listed
from arithlens.errors import InputError

PLAIN, SEPARATORS, NO_SPACES = "plain", "separators", "no-spaces"
FORMATS = {PLAIN: "4817 + 3695", SEPARATORS: "4,817 + 3,695", NO_SPACES: "4817+3695"}
OPERATORS = {"add": " + ", "subtract": " - ", "multiply": " * "}
NOUNS = {"add": "sums", "subtract": "differences", "multiply": "products"}
MOST_DIGITS, MOST_OPERANDS = 100, 20
# In this share of the problems one operand is shorter, by up to so many digits.
UNEQUAL_SHARE, MOST_SHORTER = 0.25, 3


class Item(NamedTuple):
    """A problem in one `format`. `digits` is the length of its longest operand."""

    problem: Problem
    digits: int
    format: str

    @property
    def text(self) -> str:
        text = spelled(self.problem)
        return text.replace(" ", "") if self.format == NO_SPACES else text

    @property
    def order(self) -> str:
        first, second = self.problem.operands[:2]
        return "larger first" if first >= second else "smaller first"


def groups_of(items: Sequence[Item]) -> pd.DataFrame:
    """Return how each problem was asked, as the further columns of an explanation."""
    return pd.DataFrame([(item.format, item.order) for item in items], columns=["format", "order"])


@dataclass(frozen=True)
class Space:
    """Problems whose longest operand has any of these `digits`, in any of the `formats`."""

    digits: range = range(2, 17)
    operands: int = 2
    operation: str = "add"
    formats: tuple[str, ...] = tuple(FORMATS)

    def __post_init__(self) -> None:
        if not self.digits or self.digits[0] < 1 or self.digits[-1] > MOST_DIGITS:
            raise InputError(f"Give digits from 1 to {MOST_DIGITS}, as in 5 or 2-16.")
        if not 2 <= self.operands <= (2 if self.operation == "subtract" else MOST_OPERANDS):
            raise InputError(f"Give 2 to {MOST_OPERANDS} operands, and 2 to subtract.")
        if unknown := {*self.formats} - FORMATS.keys():
            raise InputError(f"There is no format {min(unknown)!r}. Use {', '.join(FORMATS)}.")
        if self.operation == "multiply" and self.operands * self.digits[-1] > MOST_RESULT_DIGITS:
            raise InputError(f"A product may have {MOST_RESULT_DIGITS:,} digits. Ask for fewer.")

    def draw(
        self, lengths: Sequence[int], count: int, rng: np.random.Generator, steered: bool = False
    ) -> list[Item]:
        """Draw problems independently, evenly over the `lengths` and formats.

        If `steered`, half have columns that only just make or miss a carry.
        """
        digits = np.repeat(rng.choice(lengths, count)[:, None], self.operands, axis=1)
        shorter = rng.integers(1, MOST_SHORTER + 1, count) * (rng.random(count) < UNEQUAL_SHARE)
        digits[np.arange(count), rng.integers(self.operands, size=count)] -= shorter
        items = []
        for shape, size in Counter(map(tuple, digits.clip(1).tolist())).items():
            template = OPERATORS[self.operation].join("9" * length for length in shape)
            for text in random_texts(template, size, rng, steered):
                items.append(
                    self._item(text, max(shape), self.formats[rng.integers(len(self.formats))])
                )
        return [items[index] for index in rng.permutation(count)]

    def _item(self, text: str, digits: int, format_: str) -> Item:
        if self.operation == "subtract":
            text = " - ".join(sorted(text.split(" - "), key=int, reverse=True))
        problem = read_problem(text)
        assert isinstance(problem, Problem)
        has_separators = format_ == SEPARATORS and digits > 3
        return Item(problem._replace(separators="thousands" * has_separators), digits, format_)

    def in_words(self, lengths: range) -> str:
        span = f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else str(lengths[0])
        examples = listed(
            [FORMATS[name].replace("+", OPERATORS[self.operation][1]) for name in self.formats]
        )
        return (
            f"random {NOUNS[self.operation]} of {self.operands} operands of {span} digits, one of "
            f"them up to {MOST_SHORTER} digits shorter in a quarter of the problems, written "
            f"{'equally often ' if len(self.formats) > 1 else ''}as in {examples}"
        )
