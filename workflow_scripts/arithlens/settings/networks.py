"""Settings of the two networks trained here."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from arithlens.settings.base import (
    Count,
    Distinct,
    NonNegative,
    Percent,
    Positive,
    Section,
    Several,
    Share,
    Small,
)

# How many validation sequences are drawn from each family.
VALIDATION_SEQUENCES = 96


class Shape(Section):
    layers: Annotated[int, Field(gt=0, le=200)]
    width: Small
    heads: Small

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"{self.heads} heads do not divide width {self.width}; change either")
        return self


class Optimiser(Section):
    learning_rate: Positive
    weight_decay: NonNegative
    batch: Count
    warmup: Count
    steps: Annotated[int, Field(gt=0, le=100_000_000)]
    validate_every: Count
    average_over: Count


class SequenceNetwork(Section):
    shape: Shape
    terms: Annotated[int, Field(ge=4, le=10_000)]
    commas: bool
    sequences: Annotated[int, Field(gt=0, le=10_000_000)]
    held_out: Share
    sampled_tokens: Annotated[int, Field(ge=2, le=1_000_000)] | None = None
    optimiser: Optimiser


class Tuner(Section):
    """How one copy of the sequence model is fine-tuned."""

    share: Annotated[float, Field(gt=0, le=1)]
    patience: Count
    min_gain: NonNegative
    optimiser: Optimiser


class Finetuning(Tuner):
    rates: Distinct[Annotated[Percent, Field(gt=0)]]
    seeds: Several[Annotated[int, Field(ge=0)]]


class AdderNetwork(Section):
    shape: Shape
    operands: Several[Annotated[int, Field(ge=2, le=9)]]
    digits: Annotated[int, Field(ge=2, le=17)]
    judged_operands: Small
    advance_at: Share
    early: tuple[Share, Share]
    anneal_at: Share
    anneal_steps: Count
    converged_at: Share
    strict: bool
    optimiser: Optimiser

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.judged_operands not in self.operands:
            raise ValueError(f"judged_operands must be one of operands, {self.operands}")
        if not self.early[0] < self.early[1] <= self.converged_at:
            raise ValueError("early must be a range [low, high] below converged_at")
        return self
