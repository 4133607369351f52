"""Settings of the addition study."""

import re
from itertools import product
from math import comb, isclose
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, Self, cast, get_args

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from arithlens.errors import InputError
from arithlens.settings.analyses import (
    MOST_PROBLEMS,
    Correction,
    Geometry,
    Pairs,
    Probes,
    Problems,
    Storage,
    Swaps,
)
from arithlens.settings.base import (
    Count,
    Distinct,
    Encoding,
    Function,
    Index,
    Name,
    Section,
    Several,
    Share,
    UserPath,
)
from arithlens.settings.names import ADDERS, ModelId
from arithlens.settings.prompt import Prompt

Analysis = Literal[
    "geometry",
    "probes",
    "layers",
    "lens",
    "steering",
    "correction",
    "pairs",
    "fibres",
    "misalignment",
]
Operation = Literal["add", "subtract"]
# Whether a sum has as many digits as its operands, or more.
Result = Literal["fits", "outgrows"]
# Which problems are drawn: any sums, differences, or only the sums with one kind of result.
Kind = Operation | Result
# Nine operands of 17 digits still sum within a 64-bit integer.
Operands = Annotated[int, Field(ge=2, le=9)]
Digits = Annotated[int, Field(ge=1, le=17)]
# With more operands, hardly any sum fits.
MOST_OPERANDS_BY_RESULT = 4
STRATIFIED_ANALYSES = {"geometry", "probes", "layers", "steering"}
LAYER_ANALYSES = {"layers", "lens", "fibres", "misalignment"}
# The analyses that a task from a file can have. The others need problems of one shape.
FILE_ANALYSES = {"lens"}
# The sections of `addition` of which a task can change some keys.
BY_TASK: dict[str, type[Section]] = {
    "prompt": Prompt,
    "correction": Correction,
    "pairs": Pairs,
    "swaps": Swaps,
}
# A task's name in paths and tables: 2x5, 2x5-subtract, 2x5-fits, 2x5-outgrows or file-<name>.
FROM_FILE = "file-"
DRAWN_SHAPE, FILE_SHAPE = r"\d+x\d+(?:-subtract|-fits|-outgrows)?", rf"{FROM_FILE}[^/]+"
# The name of the one task of a model that is a file of answers.
RECORDED = "recorded-answers"


def shape_name(operands: int, digits: int, kind: Kind) -> str:
    return f"{operands}x{digits}" + ("" if kind == "add" else f"-{kind}")


def drawn_shape(shape: str) -> tuple[int, int, Kind]:
    """Parse a name such as `2x5-subtract` into its operands, digits and kind."""
    size, _, kind = shape.partition("-")
    operands, digits = map(int, size.split("x"))
    return operands, digits, cast(Kind, kind or "add")


def _file_name(task: dict[str, Any]) -> str | None:
    if not task.get("file"):
        return None
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", task["file"].stem).strip("_.-")[:80] or "problems"


def _possible_analyses(task: dict[str, Any]) -> list[Analysis]:
    drawn = [name for name in get_args(Analysis) if name != "misalignment" or task.get("result")]
    return [] if task.get("file") else drawn


class Task(Section):
    """Problems drawn in one shape, or those of a `file`, for which operands and digits are 0."""

    file: UserPath | None = None
    name: Name | None = Field(default_factory=_file_name)
    encoding: Encoding = "utf-8"
    # The file's own name for each column.
    columns: dict[str, str] = {}
    operation: Operation = "add"
    result: Result | None = None
    operands: int = Field(
        default_factory=lambda task: 2 if task.get("operation") == "subtract" else 0, ge=0, le=9
    )
    digits: int = Field(default=0, ge=0, le=17)
    problems: Annotated[Problems, Field(gt=0)] = Field(
        default_factory=lambda task: MOST_PROBLEMS if task.get("file") else 2000
    )
    stratified: Problems = Field(default_factory=lambda task: min(1000, task.get("problems", 0)))
    layer_problems: Problems = Field(default_factory=lambda task: min(500, task.get("problems", 0)))
    # With no stratified problems, how many Table 1 reads, if that is more than `layer_problems`.
    probe_problems: Problems | None = None
    position: Index | None = None
    steer_raw_sum: Annotated[int, Field(ge=0, le=9)] = 3
    steer_carry: Annotated[int, Field(ge=-1, le=10_000)] | None = None
    analyses: Distinct[Analysis] = Field(default_factory=_possible_analyses)
    # In place of those of `addition`.
    prompt: Prompt | None = None
    correction: Correction | None = None
    pairs: Pairs | None = None
    swaps: Swaps | None = None

    @property
    def kind(self) -> Kind:
        return self.result or self.operation

    @property
    def shape(self) -> str:
        if self.file:
            return f"{FROM_FILE}{self.name}"
        return shape_name(self.operands, self.digits, self.kind)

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
        if self.stratified and STRATIFIED_ANALYSES & {*self.analyses}:
            return {"natural": self.problems, "stratified": self.stratified}
        return {"natural": self.problems}

    def counts(self, untrained: bool) -> dict[str, tuple[int, int]]:
        """Return how many problems of each kind to extract, and how many of those at every layer.

        The random-weight control (`untrained`) gets only those that the probes are compared on.
        """
        by_layer = self.layer_problems if LAYER_ANALYSES & {*self.analyses} else 0
        if untrained:
            is_probed = "probes" in self.analyses
            probed = max(self.layer_problems, min(self.probe_problems or 0, self.problems))
            needs = {
                "natural": (probed if is_probed and not self.stratified else by_layer, by_layer),
                "stratified": (self.stratified if is_probed else 0, 0),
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
        if (by_layer := LAYER_ANALYSES & {*self.analyses}) and not self.layer_problems:
            raise ValueError(f"{min(by_layer)} needs states at every layer; raise layer_problems")
        if self.probe_problems and self.stratified:
            raise ValueError(
                "Table 1 reads the stratified problems; set stratified: 0, or drop probe_problems"
            )
        if "probes" in self.analyses and not self.counts(untrained=True):
            raise ValueError("probes need states; raise stratified or probe_problems")
        return self

    def _check_file(self, file: Path) -> None:
        if not file.is_file():
            raise ValueError(f"file {file} does not exist; give its path from where you run")
        if self.name is None:
            raise ValueError("a task from a file needs a name; give one, or leave the key out")
        if self.operands or self.digits or self.kind != "add":
            raise ValueError(
                "a file's problems are taken as they are; leave out operands, digits, operation "
                "and result"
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
        require_few_operands(self.operands, self.result)
        if "misalignment" in self.analyses and not self.result:
            raise ValueError("misalignment is for one kind of sum; give result: fits or outgrows")
        if subtracts and self.result:
            raise ValueError("a difference never outgrows its operands; leave result out")
        if self.studied_position > self.digits - (self.kind in ("subtract", "fits")):
            raise ValueError(f"sums of {self.shape} have no position {self.position}; lower it")
        if subtracts and self.steered_carry != -1:
            raise ValueError("a subtraction carries -1 or 0; leave steer_carry out")
        if not subtracts and self.steered_carry < 0:
            raise ValueError("only a subtraction carries -1; raise steer_carry")
        if self.steered_carry > self.operands - 2:
            raise ValueError(
                f"{self.operands} operands never carry {self.steered_carry + 1}; lower steer_carry"
            )
        if max(self.sizes.values()) > distinct_problems(self.operands, self.digits):
            raise ValueError(
                f"there are too few distinct problems of {self.shape}: "
                f"{distinct_problems(self.operands, self.digits)}. Ask for fewer, or more digits"
            )


def require_pair(operands: int, operation: Operation) -> None:
    if operation == "subtract" and operands != 2:
        raise ValueError(f"a subtraction has 2 operands, not {operands}; set operands to 2")


def require_few_operands(operands: int, result: Result | None) -> None:
    if result and operands > MOST_OPERANDS_BY_RESULT:
        raise ValueError(f"nearly every sum of {operands} operands outgrows them; leave result out")


def distinct_problems(operands: int, digits: int) -> int:
    """Return the number of problems of a shape, not counting the order of their operands."""
    return comb(9 * 10 ** (digits - 1) + operands - 1, operands)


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

    def for_task(self, task: Task) -> Self:
        """Return these settings with the task's in their place, where it has any."""
        return self.model_copy(
            update={key: getattr(task, key) or getattr(self, key) for key in BY_TASK}
        )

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
    def _inherit(cls, given: Any) -> Any:
        """Fill in the keys that a task's own sections lack from those of `addition`."""
        if not isinstance(given, dict) or not isinstance(given.get("tasks"), dict):
            return given
        try:
            shared = {
                key: section.model_validate(given.get(key, {})).model_dump()
                for key, section in BY_TASK.items()
            }
        except ValueError:
            # The field's own check reports it.
            return given

        def completed(task: Any) -> Any:
            if not isinstance(task, dict):
                return task
            changed = [key for key in BY_TASK if isinstance(task.get(key), dict)]
            return task | {key: shared[key] | task[key] for key in changed}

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
