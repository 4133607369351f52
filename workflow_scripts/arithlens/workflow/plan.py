"""Which analyses a config asks for, and where their tables go."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from arithlens.settings.addition import Task
from arithlens.settings.study import ADDERS, SEQUENCE, UNTRAINED, Study

SUMMARIES = ("accuracy", "auc", "pairwise_auc", "residuals", "residuals_by_rate", "scaling")
READOUTS = ("robustness", "readouts", "elbow")
# Each kind of analysis, and the tables that it writes.
TABLES = {
    "repair": [f"repair_{name}" for name in (*SUMMARIES, *READOUTS, "by_step", "survivors")],
    "baselines": ["repair_baselines"],
    "sequence_training": ["repair_training"],
    "finetuning": ["finetune_accuracy", "finetune_robustness"],
    "language": [f"language_{name}" for name in (*SUMMARIES, "items")],
    "prompts": [f"prompts_{name}" for name in (*SUMMARIES, *READOUTS, "items")],
    "paired": ["prompts_paired"],
    "errors": [
        f"addition_{name}"
        for name in ("accuracy", "bathtub", "bathtub_bins", "bathtub_positions", "rivals")
    ],
    "adder_training": ["addition_training"],
    "geometry": [
        f"addition_{name}"
        for name in ("points", "table4", "geometry", "distances", "trajectories", "dimensions")
    ],
    "layer_geometry": [
        f"addition_{name}" for name in ("aligned", "layer_clusters", "layer_dimensions")
    ],
    "probes": ["addition_table1", "addition_raw_sum", "addition_error_kinds"],
    "layer_probes": ["addition_layer_probes"],
    "lens": ["addition_lens"],
    "custom_probes": ["addition_custom_probes"],
    "steering": ["addition_steering", "addition_steering_curves"],
    "correction": [
        f"addition_{name}" for name in ("table2", "table3", "table5", "table6", "tolerance")
    ],
}
REPAIR_KINDS = tuple(TABLES)[: list(TABLES).index("errors")]
# The kinds of analysis behind each entry of a task's `analyses`, where the names differ.
TASK_KINDS = {"layers": ("layer_geometry", "layer_probes")}


@dataclass(frozen=True)
class Unit:
    """One analysis job. `main` is false for controls and for a model's later tasks."""

    kind: str
    key: str
    model: str
    main: bool = True
    task: Task | None = None
    prompts: str | None = None

    @property
    def study(self) -> str:
        return "repair" if self.kind in REPAIR_KINDS else "addition"


def audience(model: str) -> str:
    """Which sequences a model reads: the `trained` or the `pretrained` ones."""
    return "trained" if model.removesuffix(UNTRAINED) == SEQUENCE else "pretrained"


@dataclass(frozen=True)
class Plan:
    """The whole study, or with `only`, one model's audit."""

    study: Study
    only: str | None = None

    @property
    def results(self) -> str:
        return f"results/{self.study.name}"

    @property
    def root(self) -> str:
        """The folder for figures, tables, claims and the report."""
        return f"{self.results}/audit/{self.only}" if self.only else self.results

    def folder(self, unit: Unit) -> str:
        return f"{self.results}/analyses/{unit.kind}/{unit.key}"

    @cached_property
    def units(self) -> list[Unit]:
        units = dict.fromkeys([*self._repair_units(), *self._text_units()])
        everything = [*units, *self._addition_units()]
        return [unit for unit in everything if self.only in (None, unit.model)]

    def of_kind(self, *kinds: str) -> list[Unit]:
        return [unit for kind in kinds for unit in self.units if unit.kind == kind]

    def task(self, model: str, shape: str) -> Task:
        return {task.shape: task for task in self.study.addition.tasks_of(model)}[shape]

    def _repair_units(self) -> Iterator[Unit]:
        repair = self.study.repair
        for model in repair.models:
            yield Unit("repair", model, model)
            yield Unit("baselines", audience(model), model)
            if model in repair.untrained:
                yield Unit("repair", model + UNTRAINED, model, main=False)
        if SEQUENCE in repair.models:
            yield Unit("sequence_training", SEQUENCE, SEQUENCE)
            if self.study.finetune.rates:
                yield Unit("finetuning", SEQUENCE, SEQUENCE)

    def _text_units(self) -> Iterator[Unit]:
        for model in self.study.language.models:
            yield Unit("language", model, model)
        for name, task in self.study.prompts.items():
            for model in task.models:
                yield Unit("prompts", f"{name}/{model}", model, prompts=name)
            for model in task.models[1:]:
                yield Unit("paired", f"{name}/{model}", model, prompts=name)

    def _addition_units(self) -> Iterator[Unit]:
        addition = self.study.addition
        for model in addition.models:
            if model in ADDERS:
                yield Unit("adder_training", "adder", model)
            for index, task in enumerate(addition.tasks_of(model)):
                key = f"{model}/{task.shape}"
                kinds = [kind for name in task.analyses for kind in TASK_KINDS.get(name, (name,))]
                for kind in ("errors", *kinds):
                    yield Unit(kind, key, model, index == 0, task)
                for target in addition.probe_targets if index == 0 else ():
                    yield Unit("custom_probes", f"{key}/{target}", model, task=task)

    def folders(self, units: list[Unit]) -> list[str]:
        """Models may share an analysis, as all pretrained ones share their baselines."""
        return list(dict.fromkeys(map(self.folder, units)))
