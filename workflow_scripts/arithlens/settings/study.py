"""The whole config, checked before any job starts."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ValidationError, model_validator
from pydantic_core import ErrorDetails

from arithlens.errors import InputError
from arithlens.settings.addition import Addition
from arithlens.settings.base import Count, Name, Positive, Section, Several
from arithlens.settings.networks import AdderNetwork, Finetuning, SequenceNetwork
from arithlens.settings.repair import Language, Prompts, Repair

SEQUENCE = "sequence"
ADDERS = ("adder-early", "adder-converged")
UNTRAINED = "-untrained"


class Compute(Section):
    device: Literal["auto", "cpu", "cuda"]
    precision: Literal["auto", "float64", "float32", "bfloat16", "float16"]
    batch_tokens: Count


class Model(Section):
    source: str
    revision: str | None = None
    billions: Positive = 0.15
    trust_remote_code: bool = False


class Style(Section):
    width: Positive
    font: str
    font_size: Positive
    dpi: Count


class Figures(Style):
    models: Literal["all"] | Several[Name]


class Study(Section):
    name: Name
    seed: int
    compute: Compute
    models: dict[Name, Model]
    revisions: dict[str, str] = {}
    repair: Repair
    sequence: SequenceNetwork
    finetune: Finetuning
    language: Language
    prompts: dict[Name, Prompts]
    adder: AdderNetwork
    addition: Addition
    figures: Figures

    @property
    def results(self) -> str:
        return f"results/{self.name}"

    def revision_of(self, model: str) -> str | None:
        entry = self.models[model]
        return entry.revision or self.revisions.get(entry.source)

    def _mentions(self) -> Iterator[tuple[str, list[str], tuple[str, ...]]]:
        """Each key that names models, with the networks trained here that it may name."""
        yield "repair.models", self.repair.models, (SEQUENCE,)
        yield "repair.untrained", self.repair.untrained, (SEQUENCE,)
        yield "language.models", self.language.models, ()
        yield "addition.models", self.addition.models, ADDERS
        yield "addition.tasks", list(self.addition.tasks), ("default", *ADDERS)
        for task, prompts in self.prompts.items():
            yield f"prompts.{task}.models", prompts.models, ()
        if self.figures.models != "all":
            yield "figures.models", self.figures.models, (SEQUENCE, *ADDERS)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.name.lower() == "reference":
            raise ValueError("name: results/reference holds the published run; pick another name")
        for name in self.models:
            if name in (SEQUENCE, *ADDERS, "default", "all") or name.endswith(UNTRAINED):
                raise ValueError(f"models.{name}: that name is taken; pick another")
        for key, names, built_in in self._mentions():
            known = [*built_in, *self.models]
            for name in names:
                if name not in known:
                    raise ValueError(
                        f"{key}: unknown model {name!r}. Use one of {', '.join(known)}, or add "
                        f"it as  models: {{{name}: {{source: <hub id or folder>}}}}"
                    )
        if max(self.repair.trained.lengths) > self.sequence.terms:
            raise ValueError(
                f"repair.trained.lengths: the model is trained on {self.sequence.terms} terms. "
                "Shorten lengths or raise sequence.terms"
            )
        try:
            self.repair.trained.require_fit(self.sequence.terms + 1)
        except ValueError as error:
            raise ValueError(f"sequence.terms and repair.trained: {error}") from None
        return self


def validate(config: Mapping[str, Any]) -> Study:
    """The config as typed settings, or an InputError with one line per fault."""
    try:
        return Study.model_validate(config)
    except ValidationError as error:
        faults = dict.fromkeys(map(_explain, error.errors()))
        raise InputError("The config cannot be used:\n  " + "\n  ".join(faults)) from None


def _explain(error: ErrorDetails) -> str:
    key = ".".join(str(part) for part in error["loc"] if "[" not in str(part))
    if error["type"] == "extra_forbidden":
        known = _keys_at(error["loc"][:-1])
        near = get_close_matches(str(error["loc"][-1]), known, n=1)
        remedy = f"Did you mean {near[0]}?" if near else f"The keys here are {', '.join(known)}."
        return f"{key}: unknown key. {remedy}"
    if error["type"] == "value_error":
        return ": ".join(filter(None, [key, str(error["ctx"]["error"])])) + "."
    if error["type"] == "missing":
        return f"{key}: missing. Add it."
    if error["type"] == "string_pattern_mismatch":
        return f"{key}: {error['input']!r} is not a name. Use letters, digits, '.', '_' and '-'."
    return f"{key}: {error['msg']}, not {error['input']!r}."


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    kind: Any = Study
    for part in location:
        while hasattr(kind, "__metadata__"):
            kind = get_args(kind)[0]
        is_section = isinstance(kind, type) and issubclass(kind, BaseModel)
        kind = kind.model_fields[part].annotation if is_section else get_args(kind)[-1]
    return list(kind.model_fields)
