"""Whether the linearity test tells prompts that are repaired from those that are not."""

from arithlens.repair import table_kinds as kinds
from arithlens.repair.variants import each_variant
from arithlens.spec.declarations import Analysis, Figure, TableJob
from arithlens.spec.units import is_pretrained, is_trained

READS = ["repair_pairwise_auc", "repair_residuals", "repair_residuals_by_rate"]

ANALYSIS = Analysis(
    study="repair",
    title="Does linearity predict success?",
    opening="The clean state is moved towards the corrupted one, and the effect is set beside "
    "its first-order prediction. Heavy corruption causes both curvature and failure, so "
    "the test that matters is within one rate.",
    jobs=[
        TableJob(
            "summarise_curvature",
            each_variant,
            [*kinds.curvature("repair", keys="model regime"), *kinds.curvature_nulls("repair")],
        )
    ],
    figures=[
        Figure(
            "repair_fig03",
            "figures:middle_auc",
            READS,
            "How well the linearity score separates right answers at one rate from wrong answers "
            "at another, in the layer before the last. The diagonal compares like with like.",
            keep=is_trained,
        ),
        Figure(
            "repair_fig04",
            "figures:middle_residuals",
            READS,
            "The gap between a patch's predicted and actual effect in the layer before the last, "
            "by outcome and by rate.",
            keep=is_trained,
        ),
        Figure(
            "repair_fig12",
            "figures:last_layer",
            READS,
            "Pairwise AUC and residuals in the trained model's last layer, where only the final "
            "norm is left to bend the response.",
            keep=is_trained,
        ),
        Figure(
            "repair_fig13",
            "figures:first_layer",
            READS,
            "Pairwise AUC and residuals in a pretrained model's first layer. Families are pooled, "
            "so where a model fails at one of them, right and wrong also differ in family.",
            keep=is_pretrained,
            each="model",
        ),
        Figure(
            "repair_rivals",
            "figures:baselines",
            ["repair_rivals"],
            "The linearity score beside three simpler predictors of success, pooled and within a "
            "rate, and what it adds to the three together.",
            each="model",
        ),
    ],
)
