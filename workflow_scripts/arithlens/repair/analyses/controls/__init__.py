"""The controls that the repair paper lacks, side by side."""

from arithlens.spec.declarations import Analysis, Figure

ANALYSIS = Analysis(
    study="repair",
    title="What else could explain it?",
    opening="A model may be right by luck, the rate alone may predict success as well as "
    "linearity does, and the elbow may belong to the lens and not to the model.",
    figures=[
        Figure(
            "repair_controls",
            "figures:controls",
            [
                "repair_accuracy",
                "repair_survivors",
                "repair_by_step",
                "repair_auc",
                "repair_readouts",
            ],
            "The controls: accuracy by surviving terms and by step, the linearity score against "
            "the rate alone, the elbow with a frozen norm, a fitted lens and random weights, and "
            "how far each layer's lens is from the output.",
            keep=lambda unit: not unit.model_id.other_step,
            each="model",
        ),
    ],
)
