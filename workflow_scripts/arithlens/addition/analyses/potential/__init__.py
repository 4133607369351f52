"""Whether a model holds a carry potential or follows a chain of carries, by intervention."""

from arithlens.spec.declarations import Analysis, Figure, Table, TableJob, with_nulls
from arithlens.spec.units import each_carry_test

TASK = "model operands digits"
EQUAL = Table(
    "addition_equal_potentials",
    f"{TASK} n recorded",
    "trade ramp",
    optional="recorded",
    title="Equal potentials: both ratios are 1 for a potential, and 0 for a chain",
    shown="model trade ramp n",
)
GAPS = Table("addition_potential_gaps", f"{TASK} curve at n", "change", main="change")
DIRECTION = Table("addition_direction", f"{TASK} layer control new n", "accuracy", main="accuracy")
GRADED = Table("addition_direction_graded", f"{TASK} layer n", "graded", main="graded")
VALUES = Table(
    "addition_direction_values", f"{TASK} layer potential n", "coordinate", main="coordinate"
)
STEERING = Table(
    "addition_direction_steering",
    f"{TASK} layer taken_after n",
    "correlation cosine",
    main="correlation",
)

ANALYSIS = Analysis(
    study="addition",
    section="carry",
    title="A potential, or a chain of carries?",
    opening="Wrong answers to random sums cannot tell a model that estimates the carry potential "
    "from one that passes carries along. Chosen sums can, and so can moving one direction of the "
    "residual from one sum to another.",
    jobs=[
        TableJob("compare_potentials", each_carry_test(), with_nulls([EQUAL, GAPS], EQUAL.name)),
        TableJob(
            "learn_carry",
            each_carry_test("direction"),
            with_nulls([DIRECTION, GRADED, VALUES, STEERING], f"{GRADED.name} {STEERING.name}"),
        ),
    ],
    figures=[
        Figure(
            "addition_equal_potentials",
            "figures:equal_potentials",
            [EQUAL.name, GAPS.name],
            "How the two columns right of a digit move its logit gap: the digit with a carry, "
            "minus the digit without. For a potential, the two curves on the left agree and the "
            "points on the right lie on a line. A chain has a step there.",
            each="model",
        ),
        Figure(
            "addition_direction",
            "figures:direction",
            [DIRECTION.name, VALUES.name],
            "One direction is learned on odd raw sums at odd places. Left: how often giving a sum "
            "another's value along it yields the digit that the other's carry implies, beside its "
            "controls. Right: that value in sums that are left alone. Wrong digits are left out, "
            "which can itself make a step at a threshold.",
            each="model",
        ),
    ],
)
