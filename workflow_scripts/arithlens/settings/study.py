"""The whole config, checked before any job starts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ValidationError, model_validator

from arithlens.errors import InputError
from arithlens.settings.addition import Addition
from arithlens.settings.base import Count, Index, Name, Precision, Section, Several
from arithlens.settings.carry import Carry
from arithlens.settings.emergence import Emergence
from arithlens.settings.faults import explain
from arithlens.settings.figures import Figures
from arithlens.settings.hard_problems import HardProblems
from arithlens.settings.models import Model, Series
from arithlens.settings.names import ADDERS, MASKED_ADDERS, NETWORKS, SEQUENCE, ModelId
from arithlens.settings.networks import AdderNetwork, Finetuning, SequenceNetwork
from arithlens.settings.prompt import PAPER_PROMPT, Prompt
from arithlens.settings.repair import Language, Prompts, Repair
from arithlens.settings.yaml_checks import booleans_as_numbers, misread_values, repeated_keys


class Compute(Section):
    device: Literal["auto", "cpu", "cuda"]
    precision: Precision
    batch_tokens: Count
    check: bool = True


def _without_nulls(given: object) -> object:
    """Let a later file switch off all entries or one with null, since mappings merge."""
    if isinstance(given, dict):
        return {name: entry for name, entry in given.items() if entry is not None}
    return {} if given is None else given


class Study(Section):
    name: Name
    seed: int
    seeds: Several[Index] = [0]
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
    hard_problems: Annotated[dict[Name, HardProblems], BeforeValidator(_without_nulls)] = {}
    carry: Annotated[dict[Name, Carry], BeforeValidator(_without_nulls)] = {}
    emergence: Emergence | None = None
    checkpoints: dict[Name, Series] = {}
    figures: Figures

    @property
    def results(self) -> str:
        return f"results/{self.name}"

    @property
    def with_weights(self) -> list[str]:
        """The configured models that are loaded here, and are no endpoint or file of answers."""
        return [name for name, entry in self.models.items() if entry.has_weights]

    def seeds_of(self, model: str) -> list[int]:
        """Return the seeds to run: `seeds` for a network trained here, and otherwise only 0."""
        return self.seeds if model in NETWORKS else [0]

    def control_seed(self, model: str) -> int:
        """Return the seed whose architecture and rows the model's random-weight control uses."""
        return min(self.seeds_of(model))

    def prompt_for(self, model: str, prompt: Prompt) -> Prompt:
        """Return `prompt` as a model is asked it, in a chat or not. The adder ignores it."""
        if not (entry := self.models.get(ModelId.parse(model).name)):
            return PAPER_PROMPT
        return prompt.model_copy(update={"chat": prompt.chat and entry.chat})

    def revision_of(self, model: str) -> str | None:
        entry = self.models[model]
        return entry.revision or self.revisions.get(entry.source)

    def _mentions(self) -> Iterator[tuple[str, list[str], tuple[str, ...]]]:
        """Yield each key that names models, those names, and the built-in ones that it allows."""
        yield "repair.models", self.repair.models, (SEQUENCE,)
        yield "repair.untrained", self.repair.untrained, (SEQUENCE,)
        yield "repair.trials.models", self.repair.trials.models, (SEQUENCE,)
        yield "language.models", self.language.models, ()
        yield "addition.models", self.addition.models, ADDERS
        yield "addition.tasks", list(self.addition.tasks), ("default", *ADDERS)
        yield "hard_problems", list(self.hard_problems), ()
        yield "carry", list(self.carry), ADDERS
        for task, prompts in self.prompts.items():
            yield f"prompts.{task}.models", prompts.models, ()
        shown = [ModelId.parse(name).name for name in self.figures.names]
        yield "figures.names", shown, (*NETWORKS, MASKED_ADDERS, *self.checkpoints)
        if self.figures.models != "all":
            yield (
                "figures.models",
                self.figures.models,
                (*NETWORKS, MASKED_ADDERS, *self.checkpoints),
            )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.name.lower() == "reference":
            raise ValueError("name: results/reference holds the published run; pick another name")
        for name, series in self.checkpoints.items():
            if unknown := {*series.prompts} - self.prompts.keys():
                raise ValueError(f"checkpoints.{name}.prompts: there is no task {min(unknown)}")
            for model, checkpoint in series.models(name).items():
                entry = Model(**checkpoint.model_dump(exclude={"step"}))
                if name in self.models or self.models.setdefault(model, entry) != entry:
                    raise ValueError(f"checkpoints.{name}: a model has that name; pick another")
        for key, section in (("models", self.models), ("checkpoints", self.checkpoints)):
            for name in section:
                model_id = ModelId.parse(name)
                is_reserved = name in ("default", "all", MASKED_ADDERS)
                if model_id.name in NETWORKS or model_id.untrained or is_reserved:
                    raise ValueError(f"{key}.{name}: that name is taken; pick another")
        for name in self.repair.models:
            if (variant := str(ModelId(name, other_step=True))) in self.models:
                raise ValueError(f"models.{variant}: that name is taken; pick another")
        for key, names, built_in in self._mentions():
            known = [*built_in, *self.models]
            for name in names:
                if name not in known:
                    raise ValueError(
                        f"{key}: unknown model {name!r}. Use one of {', '.join(known)}, or add "
                        f"it as  models: {{{name}: {{source: <hub id or folder>}}}}"
                    )
        for name, test in list(self.carry.items()):
            if test.follows_addition and name not in self.addition.models:
                del self.carry[name]
        for adder in ADDERS:
            is_used = adder in (*self.addition.models, *self.addition.tasks)
            if is_used and any(t.operation == "subtract" for t in self.addition.tasks_of(adder)):
                raise ValueError(
                    f"addition.tasks: {adder} knows no minus, so it cannot subtract. List that "
                    "task under a language model's name"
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

    @model_validator(mode="after")
    def _asks_nothing_impossible(self) -> Self:
        """Refuse what needs weights of a model that has none, and tell `addition` of those."""
        mentions = {key: names for key, names, _ in self._mentions()}
        for name, entry in self.models.items():
            if entry.has_weights:
                continue
            self.addition._without_weights[name] = entry.answers.path if entry.answers else None
            allowed = ["addition.models", "figures.names", "figures.models"]
            allowed += ["addition.tasks", "hard_problems"] if entry.url else ["carry"]
            for key in (key for key in mentions if name in mentions[key] and key not in allowed):
                kind = "an endpoint" if entry.url else "a file of answers"
                raise ValueError(f"{key}: {name} is {kind}, so cannot be listed there")
            if name in self.hard_problems and self.hard_problems[name].tuning:
                raise ValueError(f"hard_problems.{name}: an endpoint cannot be tuned; drop tuning")
        for name, test in self.carry.items():
            is_file = name in self.models and not self.models[name].has_weights
            if is_file != bool(test.log_probabilities):
                raise ValueError(
                    f"carry.{name}: give log_probabilities for a file of answers, and for no other"
                )
        return self


def validate(config: Mapping[str, Any], written: Sequence[tuple[str, str]] = ()) -> Study:
    """Return the config as typed settings, or raise an InputError with one line per fault.

    `written` has the name and the YAML text of each file that the config was merged from.
    """
    faults = [fault for name, text in written for fault in repeated_keys(name, text)]
    try:
        study = Study.model_validate(config)
    except ValidationError as error:
        faults += [
            explain(detail, Study)
            for detail in error.errors()
            if detail["type"] != "default_factory_not_called"
        ]
    else:
        checked = study.model_dump(mode="json")
        faults += booleans_as_numbers(config, checked)
        faults += [fault for name, text in written for fault in misread_values(name, text, checked)]
    if faults:
        raise InputError("The config cannot be used:\n  " + "\n  ".join(dict.fromkeys(faults)))
    return study
