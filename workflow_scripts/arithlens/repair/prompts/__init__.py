"""The repair measurements on a user's own prompts."""

from collections.abc import Iterator
from functools import partial

from arithlens.repair import table_kinds as kinds
from arithlens.settings.study import Study
from arithlens.workflow.declarations import Analysis, Figure, Table, TableJob
from arithlens.workflow.units import Unit


def _each_model(study: Study, first: int = 0) -> Iterator[Unit]:
    for name, task in study.prompts.items():
        for model in task.models[first:]:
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
                kinds.accuracy("prompts_accuracy"),
                kinds.robustness("prompts_robustness"),
                *kinds.depth("prompts"),
                *kinds.curvature("prompts"),
                Table(
                    "prompts_items",
                    "model family fate n lines data",
                    title="Your prompts: rows used and left out",
                ),
            ],
        ),
        TableJob(
            "compare_prompts",
            partial(_each_model, first=1),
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
            "Your task: accuracy, Repair Difference with its elbow, Token Agreement, the "
            "linearity residual and how well it predicts success.",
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
