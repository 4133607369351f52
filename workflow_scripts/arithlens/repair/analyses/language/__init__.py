"""The linearity test on agreement and cloze tasks."""

from arithlens.repair import table_kinds as kinds
from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import Unit

ANALYSIS = Analysis(
    study="repair",
    title="Does it carry over to language?",
    opening="The same test on sentences, with words dropped or replaced: subject-verb agreement, "
    "and questions with an answer of one word. In the paper's form a small model is nearly always "
    "wrong, so each has a second form: a choice between the verb's two numbers, and the question "
    "after the sentence that answers it.",
    jobs=[
        TableJob(
            "summarise_language",
            lambda study: [Unit(model, model) for model in study.language.models],
            [
                kinds.accuracy("language_accuracy"),
                *kinds.curvature("language", more="clean_accuracy"),
                *kinds.curvature_nulls("language"),
                Table(
                    "language_items",
                    "model family fate n data",
                    title="Language tasks: items used and dropped",
                ),
            ],
        )
    ],
    figures=[
        Figure(
            "repair_fig05",
            "figures:cloze_constant",
            ["language_residuals_by_rate", "language_items", "language_scaling"],
            "The linearity residual by step size and layer on factual cloze, with words replaced "
            "by a constant.",
            each="model",
        ),
        Figure(
            "repair_fig14",
            "figures:all_tasks",
            ["language_residuals_by_rate", "language_items", "language_scaling"],
            "The linearity residual by step size and layer for both language tasks and every "
            "corruption, with Pearson's R between predicted and actual changes.",
            each="model",
        ),
        Figure(
            "language_second_forms",
            "figures:second_forms",
            ["language_residuals_by_rate", "language_items", "language_scaling"],
            "The linearity residual in the forms of the language tasks that the model can do.",
            each="model",
        ),
        Figure(
            "language_accuracy",
            "figures:accuracy",
            ["language_accuracy", "language_items", "language_rivals"],
            "Accuracy on each form of the language tasks, and how well the linearity score and "
            "its baselines predict success within a rate.",
            each="model",
        ),
    ],
)
