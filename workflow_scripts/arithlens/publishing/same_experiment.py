"""Which settings shape a model's tables, and so whether two runs are parts of one experiment."""

from typing import Any

from arithlens.settings.names import ADDERS, MASKED_ADDERS, SEQUENCE

Config = dict[str, Any]
LISTS = ("models", "untrained", "tasks", "local_copies")


def _given(value: object) -> object:
    """Drop the keys that are unset, so that one which a later release adds makes no difference."""
    if isinstance(value, dict):
        return {key: _given(each) for key, each in value.items() if each is not None}
    return list(map(_given, value)) if isinstance(value, list) else value


def _section(config: Config, name: str, *without: str) -> Config:
    return {key: value for key, value in config[name].items() if key not in (*LISTS, *without)}


def relevant_settings(config: Config, model: str, study: str) -> object:
    """Return the parts of a config that affect one model's tables in one study, except `seeds`."""
    tasks, source = config["addition"]["tasks"], config["models"].get(model)
    if model in (*ADDERS, MASKED_ADDERS):
        source = config["adder"]
    if model == MASKED_ADDERS:
        settings = [config[study]]
    elif study == "addition":
        settings = [_section(config, study), tasks.get(model, tasks["default"])]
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
