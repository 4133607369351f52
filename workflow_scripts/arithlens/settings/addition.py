"""Settings of the addition study."""

from math import comb, isclose
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from arithlens.errors import InputError
from arithlens.settings.base import (
    Count,
    Distinct,
    Function,
    Index,
    Name,
    NonNegative,
    Positive,
    Section,
    Several,
    Share,
    Small,
)

Analysis = Literal[
    "geometry", "probes", "layers", "lens", "steering", "correction", "pairs", "fibres"
]
# Nine operands of 17 digits still sum within a 64-bit integer.
Operands = Annotated[int, Field(ge=2, le=9)]
Digits = Annotated[int, Field(ge=1, le=17)]
Problems = Annotated[int, Field(ge=0, le=1_000_000)]
STRATIFIED_ANALYSES = {"geometry", "probes", "layers", "steering"}
MOST_DELTAS = 1000
LAYER_ANALYSES = {"layers", "lens", "fibres"}


def _template(text: str) -> str:
    if "{expression}" not in text:
        raise ValueError("must contain {expression}, which stands for the sum")
    return text


class Prompt(Section):
    instruction: Annotated[str, AfterValidator(_template)]
    reply: str
    chat: bool = True


PAPER_PROMPT = Prompt(
    instruction="Calculate {expression}. Only output a number. Don't output commas.",
    reply="{expression} = ",
)


class Task(Section):
    operands: Operands
    digits: Digits
    problems: Annotated[Problems, Field(gt=0)] = 2000
    stratified: Problems = Field(default_factory=lambda own: min(1000, own.get("problems", 0)))
    layer_problems: Problems = Field(default_factory=lambda own: min(500, own.get("problems", 0)))
    position: Index | None = None
    steer_raw_sum: Annotated[int, Field(ge=0, le=9)] = 3
    steer_carry: Index | None = None
    analyses: Distinct[Analysis] = list(get_args(Analysis))

    @property
    def shape(self) -> str:
        return f"{self.operands}x{self.digits}"

    @property
    def studied_position(self) -> int:
        if self.position is not None:
            return self.position
        return 4 if self.digits >= 6 else min(1, self.digits - 1)

    @property
    def steered_carry(self) -> int:
        return min(1, self.operands - 2) if self.steer_carry is None else self.steer_carry

    @property
    def sizes(self) -> dict[str, int]:
        """How many problems of each kind the task's analyses need."""
        stratified = (
            {"stratified": self.stratified} if STRATIFIED_ANALYSES & {*self.analyses} else {}
        )
        return {"natural": self.problems, **stratified}

    def counts(self, untrained: bool) -> dict[str, tuple[int, int]]:
        """For each kind of problem, how many to extract, and how many of those at every layer.

        The untrained control gets only what the probes compare with.
        """
        by_layer = self.layer_problems if LAYER_ANALYSES & {*self.analyses} else 0
        if untrained:
            needs = {
                "natural": (by_layer, by_layer),
                "stratified": (self.stratified * ("probes" in self.analyses), 0),
            }
            return {kind: pair for kind, pair in needs.items() if pair[0]}
        depth = {"natural": by_layer, "stratified": by_layer * ("layers" in self.analyses)}
        return {kind: (size, depth[kind]) for kind, size in self.sizes.items()}

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.studied_position > self.digits:
            raise ValueError(f"sums of {self.shape} have no position {self.position}; lower it")
        if self.steered_carry > self.operands - 2:
            raise ValueError(
                f"{self.operands} operands never carry {self.steered_carry + 1}; lower steer_carry"
            )
        if 0 in self.sizes.values():
            raise ValueError("these analyses need stratified problems; raise stratified")
        if LAYER_ANALYSES & {*self.analyses} and not self.layer_problems:
            raise ValueError(
                "the analyses layers, lens and fibres need states; raise layer_problems"
            )
        if max(self.sizes.values()) > distinct_problems(self.operands, self.digits):
            raise ValueError(
                f"there are too few distinct problems of {self.shape}: "
                f"{distinct_problems(self.operands, self.digits)}. Ask for fewer, or more digits"
            )
        return self


def distinct_problems(operands: int, digits: int) -> int:
    """The same operands in another order are the same problem."""
    return comb(9 * 10 ** (digits - 1) + operands - 1, operands)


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
    transfer_problems: Problems = 200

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
    problems: Count = 120
    patched: Count = 12


class Swaps(Section):
    pairs: Count = 100
    layers: Small = 4


class Pilot(Section):
    operands: Several[Operands]
    digits: Several[Digits]
    problems: Count


class ProbeTarget(Section):
    function: Function
    kind: Literal["classes", "numbers"] | None = None


def _spelt_out(target: object) -> object:
    return {"function": target} if isinstance(target, str) else target


class Addition(Section):
    models: Distinct[Name]
    prompt: Prompt
    tasks: dict[Name, Annotated[list[Task], Field(min_length=1)]]
    storage: Storage
    split: tuple[Share, Share, Share]
    geometry: Geometry
    probes: Probes
    probe_targets: dict[Name, Annotated[ProbeTarget, BeforeValidator(_spelt_out)]]
    correction: Correction
    pairs: Pairs = Pairs()
    swaps: Swaps = Swaps()
    pilot: Pilot

    def tasks_of(self, model: str) -> list[Task]:
        return self.tasks.get(model, self.tasks["default"])

    def task(self, model: str, shape: str) -> Task:
        tasks = {task.shape: task for task in self.tasks_of(model)}
        if shape not in tasks:
            raise InputError(f"{model} has no task {shape}. Add it under addition.tasks.")
        return tasks[shape]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not isclose(sum(self.split), 1):
            raise ValueError("the three shares of split must sum to 1")
        for model, tasks in self.tasks.items():
            if len({task.shape for task in tasks}) < len(tasks):
                raise ValueError(f"tasks.{model} has two tasks of one shape; keep one")
        return self
