"""What a job is run for: a model, one of its tasks, or a task of prompts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from arithlens.settings.addition import Task
from arithlens.settings.names import SEQUENCE, ModelId
from arithlens.settings.study import Study


@dataclass(frozen=True)
class Unit:
    """One run of a job. `key` is its rule's wildcards as a path, such as `smollm2/2x3`.

    It belongs to the audit of `model`. `main` is false for controls and for a model's later tasks.
    A network trained here has a unit for each `seed`, whose name is then in the key.
    """

    key: str
    model: str
    main: bool = True
    task: Task | None = None
    prompts: str | None = None
    seed: int = 0

    @property
    def model_id(self) -> ModelId:
        """Its model, with the seed, and the control or variant that its key names."""
        named = [ModelId.parse(folder) for folder in self.key.split("/")]
        untrained = ModelId(self.model).control in named
        return ModelId(self.model, self.seed, untrained, named[-1].other_step)


def each_task(analysis: str | None = None) -> Callable[[Study], Iterator[Unit]]:
    """Units `{model}/{shape}`: every addition task, or those whose `analyses` list `analysis`."""

    def units(study: Study) -> Iterator[Unit]:
        for model in study.addition.models:
            for index, task in enumerate(study.addition.tasks_of(model)):
                if analysis is None or analysis in task.analyses:
                    for seed in study.seeds_of(model):
                        key = f"{ModelId(model, seed)}/{task.shape}"
                        yield Unit(key, model, index == 0, task, seed=seed)

    return units


def each_carry_test(part: str | None = None) -> Callable[[Study], Iterator[Unit]]:
    """Units `{model}/{shape}`: every model under `carry`, or those with weights and that `part`."""

    def units(study: Study) -> Iterator[Unit]:
        for model, test in study.carry.items():
            if part is None or (getattr(test, part) and not test.log_probabilities):
                for seed in study.seeds_of(model):
                    yield Unit(f"{ModelId(model, seed)}/{test.shape}", model, seed=seed)

    return units


def each_repair_model(study: Study) -> Iterator[Unit]:
    """Yield units `{model}`: every model of the repair study, and any random-weight control."""
    for model in study.repair.models:
        for seed in study.seeds_of(model):
            yield Unit(str(ModelId(model, seed)), model, seed=seed)
        if model in study.repair.untrained:
            yield Unit(str(ModelId(model).control), model, main=False)


def model_group(model: str) -> str:
    """Return which sequences a model reads: `trained`, `pretrained` or `pretrained-other-step`."""
    model_id = ModelId.parse(model)
    group = "trained" if model_id.name == SEQUENCE else "pretrained"
    return str(ModelId(group, other_step=model_id.other_step))


def is_main(unit: Unit) -> bool:
    return unit.main


def is_any(unit: Unit) -> bool:
    return True


def is_trained(unit: Unit) -> bool:
    return unit.main and unit.model == SEQUENCE


def is_pretrained(unit: Unit) -> bool:
    return unit.main and unit.model != SEQUENCE
