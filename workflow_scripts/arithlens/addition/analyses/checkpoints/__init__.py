"""A user's checkpoints over training: their errors on sums, and their accuracy on prompts."""

from collections.abc import Iterator
from itertools import product

from arithlens.diagnosis.table_kinds import (
    FIT_COLUMNS,
    FIT_ESTIMATES,
    SCORE_COLUMNS,
    SCORE_ESTIMATES,
)
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import Unit


def _each_checkpoint(study: Study) -> Iterator[Unit]:
    for name, series in study.checkpoints.items():
        for model in series.models(name) if series.sums else []:
            yield Unit(f"{name}/{model}", name)


def _each_task(study: Study) -> Iterator[Unit]:
    for name, series in study.checkpoints.items():
        for task, model in product(series.prompts, series.models(name)):
            yield Unit(f"{name}/{task}/{model}", name)


ANALYSIS = Analysis(
    study="addition",
    title="Over training",
    opening="Every checkpoint of a run is given the same problems and the same prompts.",
    jobs=[
        TableJob(
            "score_checkpoint",
            _each_checkpoint,
            [
                Table(
                    "checkpoint_sums",
                    f"model run step operands digits {SCORE_COLUMNS} {FIT_COLUMNS}",
                    f"{SCORE_ESTIMATES} {FIT_ESTIMATES}",
                    void_if_noted="sigma",
                    title="Checkpoints: sums",
                )
            ],
        ),
        TableJob(
            "summarise_checkpoint",
            _each_task,
            [
                Table(
                    "checkpoint_prompts",
                    "model run step family regime rate n measure",
                    "accuracy",
                    main="accuracy",
                    title="Checkpoints: prompts",
                )
            ],
        ),
    ],
    figures=[
        Figure(
            "checkpoints",
            "figures:sums",
            ["checkpoint_sums"],
            "Accuracy on sums, the share of errors that are off by one, and the bathtub's noise "
            "level, by training step.",
            each="model",
        ),
        Figure(
            "checkpoint_prompts",
            "figures:prompts",
            ["checkpoint_prompts"],
            "Accuracy on each of your tasks by training step, at each rate of corruption.",
            each="model",
        ),
    ],
)
