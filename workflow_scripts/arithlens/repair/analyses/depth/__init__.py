"""Where in the model repair happens, by the logit lens."""

from arithlens.repair import table_kinds as kinds
from arithlens.repair.variants import each_variant
from arithlens.spec.declarations import Analysis, Figure, TableJob
from arithlens.spec.units import is_trained

ANALYSIS = Analysis(
    study="repair",
    title="Where does repair happen?",
    opening="The logit lens compares a corrupted run with the clean one, layer by layer. The "
    "paper finds an elbow at about three quarters of the depth.",
    jobs=[TableJob("summarise_depth", each_variant, kinds.depth("repair"))],
    figures=[
        Figure(
            "repair_fig02",
            "figures:example",
            ["repair_readouts"],
            "Repair Difference and Token Agreement by layer in the trained model, for one family "
            "and regime. Each layer is judged by its own top token in the clean run.",
            keep=is_trained,
        ),
        Figure(
            "repair_fig09",
            "figures:repair_difference",
            ["repair_readouts", "repair_elbow"],
            "Repair Difference by layer for every family, regime and rate, read from the "
            "residual and from each block's own output. The dashed line is the fitted elbow.",
            each="model",
        ),
        Figure(
            "repair_fig10",
            "figures:token_agreement",
            ["repair_readouts"],
            "Token Agreement by layer: how often the corrupted run's lens shows the "
            "token that the clean run has on top at that layer.",
            each="model",
        ),
        Figure(
            "repair_fig11",
            "figures:over_correction",
            ["repair_readouts"],
            "The share of prompts on which the corrupted run favours a layer's clean token more "
            "than the clean run does.",
            each="model",
        ),
        Figure(
            "repair_readings",
            "figures:variants",
            ["repair_readouts"],
            "The readouts against each layer's own token, through a fitted lens, and against the "
            "final token. In the last, the curve without corruption already has the shape.",
            each="model",
        ),
    ],
)
