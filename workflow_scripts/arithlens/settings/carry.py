"""Settings of the tests, by intervention, of how a model finds a carry."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from arithlens.settings.addition import (
    FROM_FILE,
    RECORDED,
    Digits,
    Operands,
    Result,
    distinct_problems,
    require_few_operands,
    shape_name,
)
from arithlens.settings.base import Distinct, Index, Name, Positive, Section, Small, UserPath
from arithlens.settings.prompt import Prompt

Size = Annotated[int, Field(ge=1, le=20_000)]
# A digit must have two columns to its right.
FEWEST_DIGITS = 3


class Direction(Section):
    """How the direction is learned. Unless a `layer` is given, `scanned` problems choose it."""

    layer: Index | None = None
    scanned: Size = 64
    steps: Small = 150
    # How many of the problems the model with random weights is run on.
    untrained_problems: Size = 200


class Circuit(Section):
    """Heads are patched in `pairs` pairs, and the noise is tested on `written` pairs of sums."""

    pairs: Size = 300
    written: Size = 150


class Tuner(Section):
    """How the carry's head gets an update of some `rank`, and so many `other_heads` as controls."""

    rank: Small = 2
    learning_rate: Positive = 0.01
    batch: Small = 24
    epochs: Small = 4
    other_heads: Annotated[int, Field(ge=0, le=20)] = 2


class Trials(Section):
    """The mended model is tried on so many new `problems` as tuned, and of each other kind."""

    problems: Size = 100
    other_digits: Distinct[Digits] = []
    other_prompts: dict[Name, Prompt] = {}


class Mending(Tuner, Trials):
    # Ordinary text for the loss, with a paragraph on each line, in place of examples/prose.txt.
    text: UserPath | None = None

    @model_validator(mode="after")
    def _has_its_text(self) -> Self:
        if self.text and not self.text.is_file():
            raise ValueError(f"text {self.text} does not exist; give its path from where you run")
        return self


class Carry(Section):
    """The test of equal potentials reads 6 sums in each of `contexts`; the rest share `problems`.

    For a file of answers, only `log_probabilities` is given: the name of the column that has them.
    """

    operands: Operands = 2
    digits: Annotated[Digits, Field(ge=FEWEST_DIGITS)] = 5
    result: Result | None = None
    contexts: Size = 160
    problems: Annotated[Size, Field(ge=20)] = 1500
    # In place of `addition.prompt`.
    prompt: Prompt | None = None
    direction: Direction | None = Direction()
    circuit: Circuit | None = None
    mending: Mending | None = None
    log_probabilities: str | None = None
    # Whether it is left out unless `addition.models` lists the model.
    follows_addition: bool = False

    @property
    def shape(self) -> str:
        if self.log_probabilities:
            return FROM_FILE + RECORDED
        return shape_name(self.operands, self.digits, self.result or "add")

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.log_probabilities and self.circuit:
            raise ValueError("log_probabilities is for a file of answers, which has no circuit")
        require_few_operands(self.operands, self.result)
        if self.circuit and not self.direction:
            raise ValueError("the circuit is traced from the direction's layer; keep direction")
        if self.circuit and self.result:
            raise ValueError("the circuit is found on sums of any length; leave result out")
        if self.circuit and self.operands != 2:
            raise ValueError("the circuit is found for one carry, so needs operands: 2")
        if self.mending and not self.circuit:
            raise ValueError("mending tunes the circuit's first head; add circuit: {}")
        sizes = {self.digits: self.problems}
        if self.mending:
            sizes |= dict.fromkeys(self.mending.other_digits, self.mending.problems)
        for digits, count in sizes.items():
            if count > (most := distinct_problems(self.operands, digits)):
                raise ValueError(f"there are only {most} sums of {digits} digits; ask for fewer")
        return self
