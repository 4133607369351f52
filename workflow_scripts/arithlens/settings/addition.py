"""Settings of the addition study."""

import re
from itertools import product
from math import comb, isclose
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, Self, get_args

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from arithlens.errors import InputError
from arithlens.settings.base import (
    Count,
    Distinct,
    Encoding,
    Function,
    Index,
    Name,
    NonNegative,
    Positive,
    Section,
    Several,
    Share,
    Small,
    UserPath,
)
from arithlens.settings.names import ADDERS, ModelId
from arithlens.settings.prompt import Prompt

Analysis = Literal[
    "geometry", "probes", "layers", "lens", "steering", "correction", "pairs", "fibres"
]
Operation = Literal["add", "subtract"]
# Nine operands of 17 digits still sum within a 64-bit integer.
Operands = Annotated[int, Field(ge=2, le=9)]
Digits = Annotated[int, Field(ge=1, le=17)]
MOST_PROBLEMS = 1_000_000
Problems = Annotated[int, Field(ge=0, le=MOST_PROBLEMS)]
STRATIFIED_ANALYSES = {"geometry", "probes", "layers", "steering"}
MOST_DELTAS = 1000
LAYER_ANALYSES = {"layers", "lens", "fibres"}
# The analyses that a task from a file can have. The others need problems of one shape.
FILE_ANALYSES = {"lens"}
# A task's name in paths and tables: 2x5, 2x5-subtract or file-<name>.
SUBTRACT, FROM_FILE = "-subtract", "file-"
DRAWN_SHAPE, FILE_SHAPE = rf"\d+x\d+(?:{SUBTRACT})?", rf"{FROM_FILE}[^/]+"
# The name of the one task of a model that is a file of answers.
RECORDED = "recorded-answers"


def shape_name(operands: int, digits: int, operation: Operation) -> str:
    return f"{operands}x{digits}" + (SUBTRACT if operation == "subtract" else "")


def drawn_shape(shape: str) -> tuple[int, int, Operation]:
    """Parse a name such as `2x5-subtract` into its operands, digits and operation."""
    operands, digits = map(int, shape.removesuffix(SUBTRACT).split("x"))
    return operands, digits, "subtract" if shape.endswith(SUBTRACT) else "add"


def _file_name(task: dict[str, Any]) -> str | None:
    if not task.get("file"):
        return None
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", task["file"].stem).strip("_.-")[:80] or "problems"


class Task(Section):
    """Problems drawn in one shape, or those of a `file`, for which operands and digits are 0."""

    file: UserPath | None = None
    name: Name | None = Field(default_factory=_file_name)
    encoding: Encoding = "utf-8"
    # The file's own name for each column.
    columns: dict[str, str] = {}
    operation: Operation = "add"
    operands: int = Field(
        default_factory=lambda task: 2 if task.get("operation") == "subtract" else 0, ge=0, le=9
    )
    digits: int = Field(default=0, ge=0, le=17)
    problems: Annotated[Problems, Field(gt=0)] = Field(
        default_factory=lambda task: MOST_PROBLEMS if task.get("file") else 2000
    )
    stratified: Problems = Field(default_factory=lambda task: min(1000, task.get("problems", 0)))
    layer_problems: Problems = Field(default_factory=lambda task: min(500, task.get("problems", 0)))
    position: Index | None = None
    steer_raw_sum: Annotated[int, Field(ge=0, le=9)] = 3
    steer_carry: Annotated[int, Field(ge=-1, le=10_000)] | None = None
    analyses: Distinct[Analysis] = Field(
        default_factory=lambda task: [] if task.get("file") else list(get_args(Analysis))
    )
    # In place of `addition.prompt`.
    prompt: Prompt | None = None

    @property
    def shape(self) -> str:
        if self.file:
            return f"{FROM_FILE}{self.name}"
        return shape_name(self.operands, self.digits, self.operation)

    @property
    def studied_position(self) -> int:
        if self.position is not None:
            return self.position
        return 4 if self.digits >= 6 else min(1, self.digits - 1)

    @property
    def steered_carry(self) -> int:
        if self.steer_carry is not None:
            return self.steer_carry
        return -1 if self.operation == "subtract" else min(1, self.operands - 2)

    @property
    def sizes(self) -> dict[str, int]:
        """The number of problems of each kind that the task's analyses need."""
        stratified = (
            {"stratified": self.stratified} if STRATIFIED_ANALYSES & {*self.analyses} else {}
        )
        return {"natural": self.problems, **stratified}

    def counts(self, untrained: bool) -> dict[str, tuple[int, int]]:
        """Return how many problems of each kind to extract, and how many of those at every layer.

        The random-weight control (`untrained`) gets only those that the probes are compared on.
        """
        by_layer = self.layer_problems if LAYER_ANALYSES & {*self.analyses} else 0
        if untrained:
            needs = {
                "natural": (by_layer, by_layer),
                "stratified": (self.stratified if "probes" in self.analyses else 0, 0),
            }
            return {kind: pair for kind, pair in needs.items() if pair[0]}
        depth = {"natural": by_layer, "stratified": by_layer if "layers" in self.analyses else 0}
        return {kind: (size, depth[kind]) for kind, size in self.sizes.items()}

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.file:
            self._check_file(self.file)
        else:
            self._check_shape()
        if LAYER_ANALYSES & {*self.analyses} and not self.layer_problems:
            raise ValueError(
                "the analyses layers, lens and fibres need states; raise layer_problems"
            )
        return self

    def _check_file(self, file: Path) -> None:
        if not file.is_file():
            raise ValueError(f"file {file} does not exist; give its path from where you run")
        if self.name is None:
            raise ValueError("a task from a file needs a name; give one, or leave the key out")
        if self.operands or self.digits or self.operation != "add":
            raise ValueError(
                "a file's problems are taken as they are; leave out operands, digits and operation"
            )
        if refused := [name for name in self.analyses if name not in FILE_ANALYSES]:
            raise ValueError(
                f"a file's problems have no one shape, so cannot have {', '.join(refused)}. Leave "
                "analyses out, or give those to a task with operands and digits"
            )

    def _check_shape(self) -> None:
        subtracts = self.operation == "subtract"
        if self.name or self.columns or self.encoding != "utf-8":
            raise ValueError("name, columns and encoding describe a file; give file, or drop them")
        if self.operands < 2 or not self.digits:
            raise ValueError("needs operands (2 to 9) and digits (1 to 17), or a file of problems")
        require_pair(self.operands, self.operation)
        if self.studied_position > self.digits - subtracts:
            raise ValueError(f"sums of {self.shape} have no position {self.position}; lower it")
        if subtracts and self.steered_carry != -1:
            raise ValueError("a subtraction carries -1 or 0; leave steer_carry out")
        if not subtracts and self.steered_carry < 0:
            raise ValueError("only a subtraction carries -1; raise steer_carry")
        if self.steered_carry > self.operands - 2:
            raise ValueError(
                f"{self.operands} operands never carry {self.steered_carry + 1}; lower steer_carry"
            )
        if 0 in self.sizes.values():
            raise ValueError("these analyses need stratified problems; raise stratified")
        if max(self.sizes.values()) > distinct_problems(self.operands, self.digits):
            raise ValueError(
                f"there are too few distinct problems of {self.shape}: "
                f"{distinct_problems(self.operands, self.digits)}. Ask for fewer, or more digits"
            )


def require_pair(operands: int, operation: Operation) -> None:
    if operation == "subtract" and operands != 2:
        raise ValueError(f"a subtraction has 2 operands, not {operands}; set operands to 2")


def distinct_problems(operands: int, digits: int) -> int:
    """Return the number of problems of a shape, not counting the order of their operands."""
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
    transfer_problems: Problems = 100
    fits: Annotated[int, Field(ge=2, le=100)] = 5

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


class Pilot(Section):
    operands: Several[Operands]
    digits: Several[Digits]
    problems: Count
    operation: Operation = "add"

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """The (operands, digits) to try. A subtraction has two operands, whatever is listed."""
        return list(product([2] if self.operation == "subtract" else self.operands, self.digits))


class ProbeTarget(Section):
    function: Function
    kind: Literal["classes", "numbers"] | None = None


def _expand_function(target: object) -> object:
    return {"function": target} if isinstance(target, str) else target


class HasPrompt(Protocol):
    @property
    def prompt(self) -> Prompt | None: ...


class Addition(Section):
    models: Distinct[Name]
    prompt: Prompt
    tasks: dict[Name, Annotated[list[Task], Field(min_length=1)]]
    storage: Storage
    split: tuple[Share, Share, Share]
    geometry: Geometry
    probes: Probes
    probe_targets: dict[Name, Annotated[ProbeTarget, BeforeValidator(_expand_function)]]
    correction: Correction
    pairs: Pairs = Pairs()
    swaps: Swaps = Swaps()
    pilot: Pilot
    local_copies: UserPath | None = None
    # The models that have no weights, each with its file of answers if it is one. `Study` sets it.
    _without_weights: dict[str, Path | None] = PrivateAttr(default_factory=dict)

    def prompt_of(self, task: HasPrompt | None) -> Prompt:
        return task.prompt if task and task.prompt else self.prompt

    def tasks_of(self, model: str) -> list[Task]:
        tasks = self.tasks.get(model) or self.tasks.get(
            ModelId.parse(model).name, self.tasks["default"]
        )
        if model not in self._without_weights:
            return tasks
        if file := self._without_weights[model]:
            return [
                Task.model_construct(file=file, name=RECORDED, problems=MOST_PROBLEMS, analyses=[])
            ]
        return [task.model_copy(update={"analyses": []}) for task in tasks]

    def task(self, model: str, shape: str) -> Task:
        tasks = {task.shape: task for task in self.tasks_of(model)}
        if shape not in tasks:
            raise InputError(f"{model} has no task {shape}. Add it under addition.tasks.")
        return tasks[shape]

    @model_validator(mode="before")
    @classmethod
    def _inherit_prompt(cls, given: Any) -> Any:
        """Fill in the keys that a task's prompt lacks from `addition.prompt`."""
        if not isinstance(given, dict) or not isinstance(given.get("tasks"), dict):
            return given
        try:
            shared = Prompt.model_validate(given.get("prompt")).model_dump()
        except ValueError:
            # The field's own check reports it.
            return given

        def completed(task: Any) -> Any:
            has_keys = isinstance(task, dict) and isinstance(task.get("prompt"), dict)
            return task | {"prompt": shared | task["prompt"]} if has_keys else task

        tasks = {
            model: list(map(completed, listed)) if isinstance(listed, list) else listed
            for model, listed in given["tasks"].items()
        }
        return given | {"tasks": tasks}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not isclose(sum(self.split), 1):
            raise ValueError("the three shares of split must sum to 1")
        for model, tasks in self.tasks.items():
            if len({task.shape for task in tasks}) < len(tasks):
                raise ValueError(f"tasks.{model} has two tasks of one shape or name; keep one")
            if model in ADDERS and any(task.prompt for task in tasks):
                raise ValueError(f"tasks.{model}: the adder reads no prompt; leave prompt out")
        return self
