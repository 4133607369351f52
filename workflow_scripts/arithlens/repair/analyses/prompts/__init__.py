"""The repair measurements on a user's own prompts."""

from collections.abc import Iterator

from arithlens.repair import table_kinds as kinds
from arithlens.settings.names import ModelId
from arithlens.settings.study import Study
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import Unit, is_any


def _each_model(study: Study) -> Iterator[Unit]:
    for name, task in study.prompts.items():
        for model in task.models:
            yield Unit(f"{name}/{model}", model, prompts=name)
            if task.untrained:
                yield Unit(f"{name}/{ModelId(model).control}", model, main=False, prompts=name)


def _each_later_model(study: Study) -> Iterator[Unit]:
    for name, task in study.prompts.items():
        for model in task.models[1:]:
            yield Unit(f"{name}/{model}", model, prompts=name)


ANALYSIS = Analysis(
    study="repair",
    title="Your prompts",
    opening="How your models cope when your own prompts are corrupted.",
    jobs=[
        TableJob(
            "summarise_prompts",
            _each_model,
            [
                kinds.accuracy("prompts_accuracy", "model family regime rate unchanged measure"),
                kinds.robustness("prompts_robustness", "measure"),
                *kinds.depth("prompts", "note"),
                *kinds.curvature("prompts"),
                Table(
                    "prompts_items",
                    "model family fate n lines data unused_columns",
                    title="Your prompts: rows used and left out",
                ),
                Table(
                    "prompts_answers",
                    "model family regime rate line clean corrupted target answer correct changed",
                    title="Your prompts: each one, its corrupted form and the answer",
                ),
            ],
        ),
        TableJob(
            "compare_prompts",
            _each_later_model,
            [
                Table(
                    "prompts_paired",
                    "model base family regime rate measure n",
                    "difference",
                    main="difference",
                )
            ],
        ),
    ],
    figures=[
        Figure(
            "prompts",
            "figures:overview",
            [
                "prompts_accuracy",
                "prompts_elbow",
                "prompts_readouts",
                "prompts_residuals_by_rate",
                "prompts_auc",
                "prompts_items",
            ],
            "Your task: accuracy, Repair Difference with its elbow, Token Agreement, the linearity "
            "residual and how well it predicts success. Each layer is judged by its own top token "
            "in the clean run, so no corruption gives the dashed line. Dotted lines are the model "
            "with random weights.",
            keep=is_any,
            each="prompts",
        ),
        Figure(
            "paired",
            "figures:paired",
            ["prompts_paired"],
            "Each model minus the task's first, on the same prompts. Repair Difference and Token "
            "Agreement are the last layer's.",
            each="prompts",
        ),
    ],
)
