"""Settings of the addition study's single analyses, and of the states that they read."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from arithlens.settings.base import Count, Index, NonNegative, Positive, Section, Several, Small

MOST_PROBLEMS, MOST_DELTAS = 1_000_000, 1000
Problems = Annotated[int, Field(ge=0, le=MOST_PROBLEMS)]


class Storage(Section):
    layers: Literal["all"] | Several[Index]
    components: Several[Literal["resid", "attention", "mlp"]]
    shard_problems: Count

    @model_validator(mode="after")
    def _keeps_the_residual(self) -> Self:
        if "resid" not in self.components:
            raise ValueError("components must include resid")
        return self


class Geometry(Section):
    neighbours: Annotated[int, Field(ge=2, le=10_000)]
    min_dist: Annotated[float, Field(ge=0, le=1)]
    aligned_points: Count


class Probes(Section):
    hidden: Annotated[list[Small], Field(max_length=20)]
    dropout: Annotated[float, Field(ge=0, lt=1)]
    learning_rate: Positive
    batch: Count
    epochs: Small
    patience: Count


class Correction(Section):
    max_delta: Positive
    delta_step: Positive
    strengths: Several[NonNegative]
    # The most test problems that are decoded; all, if it is None.
    problems: Annotated[Problems, Field(gt=0)] | None = None
    # How many of them are re-prompted, which costs most; 80 or a tenth, if it is None.
    reprompted: Annotated[Problems, Field(gt=0)] | None = None
    transfer_problems: Problems = 100
    fits: Annotated[int, Field(ge=2, le=100)] = 3

    @property
    def deltas(self) -> list[float]:
        steps = round(self.max_delta / self.delta_step)
        return [round(step * self.delta_step, 6) for step in range(steps + 1)]

    @model_validator(mode="after")
    def _can_be_swept(self) -> Self:
        if self.max_delta / self.delta_step > MOST_DELTAS:
            raise ValueError(f"max_delta may be at most {MOST_DELTAS:,} times delta_step")
        return self


class Pairs(Section):
    problems: Count = 60
    patched: Count = 12


class Swaps(Section):
    pairs: Count = 100
    layers: Small = 4
