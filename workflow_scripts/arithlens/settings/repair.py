"""Settings of the repair study and of the tasks on text."""

from math import ceil
from statistics import NormalDist
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from arithlens.settings.base import (
    Count,
    Distinct,
    Encoding,
    Function,
    Index,
    Name,
    NonNegative,
    Percent,
    Positive,
    Section,
    Several,
    Small,
    UserPath,
)

Family = Literal["constant", "subtract", "variable"]
Column = Literal["prefix", "clean", "corrupted", "target", "corrupted_target"]
Component = Literal["resid", "attention", "mlp", "head"]
REGIMES = ("zero", "in_range", "out_of_range")
# Below this share of usable draws, rejection sampling would seem to hang.
RAREST_FIT = 1e-3


def _sweep(rates: list[int]) -> list[int]:
    if 0 not in rates or len(rates) < 2:
        raise ValueError("needs 0, the clean baseline, and at least one other rate")
    return sorted(rates)


def _steps(alphas: list[float]) -> list[float]:
    if 1 not in alphas:
        raise ValueError("needs 1.0, the step at which the linearity score is read")
    return sorted(alphas)


Rates = Annotated[Several[Percent], AfterValidator(_sweep)]


class Normal(Section):
    mean: Annotated[float, Field(ge=-1e6, le=1e6)]
    deviation: NonNegative

    def chance(self, low: int, high: int) -> float:
        """Return the probability that a rounded draw's magnitude lies in [low, high]."""
        if not self.deviation:
            return float(low <= abs(round(self.mean)) <= high)
        cdf = NormalDist(self.mean, self.deviation).cdf
        inner = max(0.0, low - 0.5)
        return max(0.0, cdf(high + 0.5) - cdf(inner) + cdf(-inner) - cdf(-high - 0.5))


def _step(given: object) -> object:
    """Expand a number into a fixed step, and default a missing `mean` or `deviation` to 2."""
    if isinstance(given, dict):
        return {"mean": 2, "deviation": 2} | given
    is_fixed = isinstance(given, int) and not isinstance(given, bool)
    return {"mean": given, "deviation": 0} if is_fixed else given


Step = Annotated[Normal, BeforeValidator(_step)]
SequenceCount = Annotated[int, Field(gt=1, le=1_000_000)]


class Distribution(Section):
    """What sequences look like, however many are drawn."""

    families: Several[Family]
    cap: Annotated[int, Field(gt=0, le=100_000)]
    start: Normal
    step: Step

    def require_fit(self, terms: int) -> None:
        """Refuse settings under which hardly any sequence of `terms` terms stays in range."""
        for family in self.families:
            growth = (terms - 1) * (terms - 2) // 2 if family == "variable" else 0
            chance = 0.0
            for step in range(1, (self.cap - growth) // (terms - 1) + 1):
                span = step * (terms - 1) + growth
                starts = (span, self.cap) if family == "subtract" else (0, self.cap - span)
                chance += self.step.chance(step * (step > 1), step) * self.start.chance(*starts)
            if chance < RAREST_FIT:
                raise ValueError(
                    f"{family} sequences of {terms} terms, target included, cannot fit under the "
                    f"cap of {self.cap} with this start and step. Raise cap, use fewer terms, or "
                    "move start and step"
                )


class Sequences(Distribution):
    lengths: Several[Annotated[int, Field(ge=5, le=10_000)]]
    sequences: SequenceCount

    @model_validator(mode="after")
    def _fits(self) -> Self:
        self.require_fit(max(self.lengths) + 1)
        return self


class OtherStep(Section):
    step: Step = Field({}, validate_default=True)
    sequences: SequenceCount = 24


class Trials(Section):
    models: Distinct[Name] = []
    sequences: SequenceCount = 24
    rate: Annotated[Percent, Field(gt=0)] = 30


class Repair(Section):
    models: Distinct[Name]
    untrained: Distinct[Name]
    regimes: Several[Name]
    custom_regimes: dict[Name, Function]
    rates: Rates
    alphas: Annotated[Several[Positive], AfterValidator(_steps)]
    trained: Sequences
    pretrained: Sequences
    other_step: OtherStep | None = None
    trials: Trials = Trials()

    @property
    def with_other_step(self) -> Sequences | None:
        """The pretrained models' sequences in the `other_step` variant, if that differs."""
        if self.other_step is None or self.other_step.step == self.pretrained.step:
            return None
        count = min(self.other_step.sequences, self.pretrained.sequences)
        return self.pretrained.model_copy(update={"step": self.other_step.step, "sequences": count})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if taken := set(self.custom_regimes) & set(REGIMES):
            raise ValueError(f"custom_regimes redefines {min(taken)}; give yours another name")
        known = [*REGIMES, *self.custom_regimes]
        for regime in self.regimes:
            if regime not in known:
                raise ValueError(
                    f"regimes names {regime!r}. Use {', '.join(known)}, or define it under "
                    "custom_regimes"
                )
        shortest = min(self.trained.lengths + self.pretrained.lengths)
        if ceil((rate := max(*self.rates, self.trials.rate)) * shortest / 100) >= shortest:
            raise ValueError(
                f"a rate of {rate} would corrupt all {shortest} terms, and the last must survive. "
                "Lower rates or raise lengths"
            )
        if other := self.with_other_step:
            try:
                other.require_fit(max(other.lengths) + 1)
            except ValueError as error:
                raise ValueError(f"other_step: {error}, or set other_step to null") from None
        return self


class Corruptions(Section):
    """How prompts made of words are corrupted."""

    corruptions: Several[Literal["dropout", "constant", "typos"]] = ["dropout", "constant", "typos"]
    rates: Rates = [0, 20, 40]
    protect_last: Index = 2


class LanguageTasks(Corruptions):
    examples: Count
    space: Literal["target", "prompt"]


class Language(LanguageTasks):
    models: Distinct[Name]
    corpora: bool
    local_copies: UserPath | None


class PromptTask(Corruptions):
    chat: bool = False
    add_space: bool = True


def _expand_components(components: object) -> object:
    """Expand `patching: true` into the default components, and `false` into none."""
    return (["resid", "head"] if components else []) if isinstance(components, bool) else components


class Subspaces(Section):
    """A subspace of this `rank` is learned after each of the `layers`, at the last token."""

    layers: Several[Index]
    rank: Small = 1
    steps: Count = 200


class Prompts(PromptTask):
    """A user's own task. With two models or more, each later one is compared with the first."""

    file: UserPath
    encoding: Encoding = "utf-8"
    # The file's own name for each column.
    columns: dict[Column, str] = {}
    untrained: bool = True
    models: Several[Name]
    patching: Annotated[Distinct[Component], BeforeValidator(_expand_components)] = []
    attribution: Annotated[
        Distinct[Component | Literal["neuron"]], BeforeValidator(_expand_components)
    ] = []
    subspaces: Subspaces | None = None

    @model_validator(mode="after")
    def _file_exists(self) -> Self:
        if not self.file.is_file():
            raise ValueError(f"file {self.file} does not exist; give its path from where you run")
        return self
