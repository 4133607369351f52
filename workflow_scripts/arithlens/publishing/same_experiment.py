"""Which settings shape a model's tables, and so whether two runs are parts of one experiment."""

from typing import Any

from arithlens.settings.addition import Task
from arithlens.settings.names import ADDERS, MASKED_ADDERS, SEQUENCE
from arithlens.spec.catalogue import Catalogue
from arithlens.spec.units import Unit

Config = dict[str, Any]
LISTS = ("models", "untrained", "tasks", "local_copies")
# A model's keys that say how to fetch its answers or plan its jobs, and change no result.
LOGISTICS = ("parallel", "timeout", "billions")
# The sections of `addition` that only these jobs read.
READERS = {
    "correction": ("correct_sums", "correct_blindly"),
    "pairs": ("follow_carry",),
    "swaps": ("compare_shapes",),
    "pilot": (),
}
# The same for a task's own keys.
TASK_READERS = {"probe_problems": ("probe_final",)}


def _given(value: object) -> object:
    """Drop the keys that are unset, so that one which a later release adds makes no difference."""
    if isinstance(value, dict):
        return {key: _given(each) for key, each in value.items() if each is not None}
    return list(map(_given, value)) if isinstance(value, list) else value


def _without(section: Config, *keys: str) -> Config:
    return {key: value for key, value in section.items() if key not in keys}


def _section(config: Config, name: str, *without: str) -> Config:
    return _without(config[name], *LISTS, *without)


def _of_addition(config: Config, unit: Unit, job: str) -> list[object]:
    """Return what one job on one task reads, or for an adder, what any of its jobs does.

    Another run may train other weights, so an adder's tables stand or fall together.
    """
    listed = config["addition"]["tasks"]
    tasks = listed.get(unit.model, listed["default"])
    if unit.model in ADDERS or not unit.task:
        return [_section(config, "addition"), tasks]
    unread = [key for key, jobs in (READERS | TASK_READERS).items() if job not in jobs]
    return [
        _section(config, "addition", *unread),
        *(
            {"main": index == 0, **_without(task, *unread)}
            for index, task in enumerate(tasks)
            if Task.model_construct(**task).shape == unit.task.shape
        ),
    ]


def relevant_settings(config: Config, table: str, unit: Unit, catalogue: Catalogue) -> object:
    """Return the parts of a config that affect one unit's rows of a table, except `seeds`."""
    model, study = unit.model, catalogue.part_of(table)
    source = _without(config["models"].get(model) or {}, *LOGISTICS)
    if model in (*ADDERS, MASKED_ADDERS):
        source = config["adder"]
    if model == MASKED_ADDERS:
        settings = [config[study]]
    elif study == "addition":
        settings = _of_addition(config, unit, catalogue.writers[table].name)
    elif study != "repair":
        settings = [config[study].get(model), config["addition"]["prompt"]]
    elif model == SEQUENCE:
        repair = _section(config, study, "pretrained", "other_step")
        settings = [repair, config["prompts"], config["sequence"], config["finetune"]]
    else:
        settings = [
            _section(config, study, "trained"),
            config["prompts"],
            _section(config, "language"),
        ]
    return _given([config["seed"], source, *settings])
