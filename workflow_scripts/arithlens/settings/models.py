"""Settings of the pretrained models, and of a run's checkpoints."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from arithlens.settings.addition import Digits, Operands, Operation, distinct_problems, require_pair
from arithlens.settings.base import Count, Distinct, Encoding, Name, Precision, Section
from arithlens.settings.endpoints import Connection, checked_url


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


class Weights(Origin):
    source: str


class Answers(Section):
    """A file of a model's answers, and how to read it. `file` is a path or an https address.

    `where` keeps the rows that have these values in some further columns.
    """

    file: str
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None
    encoding: Encoding = "utf-8"
    columns: dict[str, str] = {}
    operation: Operation | None = None
    where: dict[str, str | bool] = {}

    @property
    def is_remote(self) -> bool:
        return self.file.startswith(("https://", "http://"))

    @property
    def path(self) -> Path:
        return Path(self.file).expanduser()

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _can_be_had(self) -> Self:
        if self.is_remote and (not self.sha256 or re.search("[?@]", self.file)):
            raise ValueError("an address needs a sha256, and may have no password or query")
        if not self.is_remote and not self.path.is_file():
            raise ValueError(f"file {self.file} does not exist; give its path from where you run")
        return self


class Model(Weights, Connection):
    """A model's weights; or its name at the endpoint `url`; or only its `answers`."""

    url: Annotated[str, AfterValidator(checked_url)] | None = None
    answers: Answers | None = None

    @property
    def has_weights(self) -> bool:
        return self.url is None and self.answers is None

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_file(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not (answers := given.get("answers")):
            return given
        file = answers.get("file") if isinstance(answers, dict) else answers
        return {"source": Path(str(file)).name} | given

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.url and self.answers:
            raise ValueError("has both url and answers; keep one")
        keys = {"source", "answers"} if self.answers else {*Weights.model_fields}
        if self.url:
            keys = {"source", "url", "chat", *Connection.model_fields}
        if unused := self.model_dump(exclude_defaults=True).keys() - keys:
            kind = "a file of answers" if self.answers else "an endpoint" if self.url else "weights"
            raise ValueError(f"{min(unused)} means nothing for {kind}; leave it out")
        return self


class Checkpoint(Weights):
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
