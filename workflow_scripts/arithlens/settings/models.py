"""Settings of the pretrained models, and of a run's checkpoints."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from arithlens.settings.addition import Digits, Operands, Operation, distinct_problems, require_pair
from arithlens.settings.base import Count, Distinct, Name, Precision, Section


class Origin(Section):
    """Where a model is, and how to read it."""

    source: str | None = None
    revision: str | None = None
    billions: Annotated[float, Field(gt=0, le=10_000)] = 0.15
    precision: Precision | None = None
    trust_remote_code: bool = False
    base: str | None = None
    tokenizer: str | None = None
    chat: bool = True
    modules: dict[Literal["blocks", "norm", "attention", "mlp", "projection"], str] = {}


class Model(Origin):
    source: str


class Checkpoint(Model):
    step: Annotated[int, Field(ge=0, le=10**15)]


class Sums(Section):
    operands: Operands = 2
    digits: Digits = 4
    problems: Count = 500
    operation: Operation = "add"

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        require_pair(self.operands, self.operation)
        if self.problems > (most := distinct_problems(self.operands, self.digits)):
            raise ValueError(f"there are only {most} such problems; ask for fewer, or more digits")
        return self


class Series(Origin):
    """Checkpoints of one training run. Each takes the keys that it lacks from here."""

    at: Annotated[list[Checkpoint], Field(min_length=1, max_length=1000)]
    sums: Sums | None = Sums()
    prompts: Distinct[Name] = []

    def models(self, name: str) -> dict[str, Checkpoint]:
        """Return each checkpoint by its name as a model, in the order of training."""
        ordered = sorted(self.at, key=lambda checkpoint: checkpoint.step)
        return {f"{name}-step-{checkpoint.step}": checkpoint for checkpoint in ordered}

    @model_validator(mode="before")
    @classmethod
    def _inherit_origin(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("at"), list):
            return given
        shared = {key: value for key, value in given.items() if key in Origin.model_fields}
        return given | {"at": [shared | c if isinstance(c, dict) else c for c in given["at"]]}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len({checkpoint.step for checkpoint in self.at}) < len(self.at):
            raise ValueError("two checkpoints have one step; keep one")
        if not self.sums and not self.prompts:
            raise ValueError("measures nothing; give sums or prompts")
        return self
