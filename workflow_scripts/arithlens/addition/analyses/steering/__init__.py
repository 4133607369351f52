"""Pushing states along a trajectory."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import each_task

AT = "model operands digits position"

ANALYSIS = Analysis(
    study="addition",
    title="Does the model use what probes read?",
    opening="A state is pushed from one carry towards the next, and in random directions, and "
    "the model's own logits are read.",
    jobs=[
        TableJob(
            "steer_carry",
            each_task("steering"),
            with_nulls(
                [
                    Table(
                        "addition_steering",
                        f"{AT} trajectory from_digit to_digit distance n n_errors push",
                        "stable_flip error_flip flip_gap flipped flipped_at_random over_random",
                        optional="push",
                        sizes={
                            "stable_flip": "n - n_errors",
                            "error_flip": "n_errors",
                            "flip_gap": ["n_errors", "n - n_errors"],
                        },
                    ),
                    Table(
                        "addition_steering_curves",
                        f"{AT} digit emitted carry alpha n random_low random_high",
                        "shift",
                        main="shift",
                    ),
                ],
                "addition_steering",
            ),
        )
    ],
    figures=[
        Figure(
            "addition_fig06",
            "figures:steering",
            ["addition_steering", "addition_steering_curves", "addition_distances"],
            "One trajectory in the native space, and what pushing states along it does to the "
            "model's own logits. Grey is the range of random directions of equal length.",
            each="model",
        ),
    ],
)
