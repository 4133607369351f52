"""Fibres against a clock: which shape the states have at each layer, and which the model uses."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob
from arithlens.spec.units import each_task

AT = "model operands digits layers layer"
OF_SUBSPACES = (
    "at_rank random random_alike over_random over_random_alike over_clock over_clock_at_rank"
)
VARIANCE = Table(
    "addition_fibres",
    f"{AT} account n",
    "explained unscaled at_rank over_clock over_clock_at_rank unique",
    main="explained",
)

ANALYSIS = Analysis(
    study="addition",
    title="Fibres or a clock?",
    opening="In the paper's picture each digit has a basin, with a fibre for each carry. In "
    "another, the state is the hand of a clock that the raw sum and the potential turn together. "
    "Both are fitted at every layer, and their subspaces are swapped between problems.",
    jobs=[
        TableJob(
            "compare_shapes",
            each_task("fibres"),
            [
                VARIANCE,
                Table(
                    "addition_swaps",
                    f"{AT} subspace rank n",
                    f"recovered moved {OF_SUBSPACES}",
                    main="recovered",
                ),
            ],
        ),
        TableJob("compare_untrained", each_task("fibres"), [VARIANCE.null]),
    ],
    figures=[
        Figure(
            "addition_fibres",
            "figures:shapes",
            ["addition_fibres", "addition_swaps"],
            "The variance that each hypothesis on the state's shape explains in held-out problems, "
            "and how far swapping its subspace between two problems moves the model's answer.",
            each="model",
        ),
    ],
)
