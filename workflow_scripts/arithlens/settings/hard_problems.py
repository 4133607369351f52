"""Settings of the test whether an explanation predicts failures, and leads to a fix."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from arithlens.settings.addition import (
    Digits,
    Operands,
    Operation,
    distinct_problems,
    require_pair,
    shape_name,
)
from arithlens.settings.base import Index, Positive, Section, Several, Small
from arithlens.settings.prompt import Prompt

HARD, RANDOM, EASY = "hard", "random", "easy"
TRAINING_SETS = (HARD, RANDOM)
Size = Annotated[int, Field(ge=1, le=20_000)]


class Tuning(Section):
    """For each of `seeds`, one LoRA is tuned on so many hard `problems`, and one on random ones."""

    problems: Size = 512
    seeds: Several[Index] = [0, 1, 2]
    rank: Small = 8
    learning_rate: Positive = 5e-4
    batch: Small = 8
    epochs: Small = 1


class HardProblems(Section):
    """An explanation is fitted to so many `problems`, and tested on new ones of the same shape.

    Of those, `tested` are hard and as many easy, and `fresh` are random.
    """

    operands: Operands = 2
    digits: Digits
    operation: Operation = "add"
    problems: Size = 1500
    tested: Size = 300
    fresh: Size = 800
    # In place of `addition.prompt`.
    prompt: Prompt | None = None
    # The longest reply of a model that runs here. An endpoint has its own limit.
    max_tokens: Small = 256
    tuning: Tuning | None = None

    @property
    def shape(self) -> str:
        return shape_name(self.operands, self.digits, self.operation)

    @property
    def requests(self) -> int:
        return self.problems + 2 * self.tested + self.fresh

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        require_pair(self.operands, self.operation)
        tuned = self.tuning.problems if self.tuning else 0
        needed = 2 * (self.requests + tuned)
        if needed > (most := distinct_problems(self.operands, self.digits)):
            raise ValueError(
                f"there are only {most} such problems, and choosing needs {needed}; ask for fewer, "
                "or more digits"
            )
        return self
