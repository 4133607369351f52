"""Where a user's corruptions do their harm: patching from each clean run into its corrupted one."""

from collections.abc import Iterator
from itertools import product

from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import Unit


def _each_component(study: Study) -> Iterator[Unit]:
    for name, task in study.prompts.items():
        for model, component in product(task.models, task.patching):
            yield Unit(f"{name}/{model}/{component}", model, prompts=name)


def _each_attributed(study: Study) -> Iterator[Unit]:
    for name, task in study.prompts.items():
        for model, component in product(task.models, task.attribution):
            yield Unit(f"{name}/{model}/{component}", model, prompts=name)


def _each_with_subspaces(study: Study) -> Iterator[Unit]:
    for name, task in study.prompts.items():
        for model in task.models if task.subspaces else ():
            yield Unit(f"{name}/{model}", model, prompts=name)


def _is_of_heads(unit: Unit) -> bool:
    return unit.key.endswith("/head")


READS = ["patching_effects", "patching_pairs"]
ANALYSIS = Analysis(
    study="repair",
    title="Where does the corruption do its harm?",
    opening="Each corrupted prompt is run with one activation taken from its clean run. A patch "
    "recovers 1 if it moves the two answers' logit difference all the way to the clean run's, "
    "and 0 if it does nothing.",
    jobs=[
        TableJob(
            "summarise_patching",
            _each_component,
            [
                Table(
                    "patching_effects",
                    "model family component layer offset token head n",
                    "recovered",
                    main="recovered",
                ),
                Table(
                    "patching_pairs",
                    "model family component fate n lines reversed",
                    "gap",
                    optional="reversed",
                    title="Patching: pairs used and left out",
                ),
            ],
        ),
        TableJob(
            "attribute_prompts",
            _each_attributed,
            [
                Table(
                    "attribution_effects",
                    "model family component layer offset head neuron n",
                    "recovered estimated",
                    main="recovered",
                )
            ],
        ),
        TableJob(
            "learn_prompt_subspaces",
            _each_with_subspaces,
            [
                Table(
                    "subspace_accuracy", "model family layer rank control n", "accuracy", "accuracy"
                )
            ],
        ),
    ],
    figures=[
        Figure(
            "patching_positions",
            "figures:by_position",
            READS,
            "What each layer recovers at each token, from the first at which any pair differs. "
            "Prompts are lined up at their last token, and … stands for tokens that vary.",
            keep=lambda unit: not _is_of_heads(unit),
            each="prompts",
        ),
        Figure(
            "patching_heads",
            "figures:by_head",
            READS,
            "What each attention head recovers at the last token.",
            keep=_is_of_heads,
            each="prompts",
        ),
        Figure(
            "attribution",
            "figures:attribution",
            ["attribution_effects"],
            "The sites that gradients rank highest, with what exact patching recovers there. They "
            "are chosen on the same pairs, so the strongest may be a little too strong.",
            each="prompts",
        ),
        Figure(
            "subspaces",
            "figures:subspaces",
            ["subspace_accuracy"],
            "How often a held-out corrupted prompt gives the clean answer once it has the clean "
            "run's part in a learned subspace, beside the controls.",
            each="prompts",
        ),
    ],
)
