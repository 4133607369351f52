"""Why one digit's states fall into islands, and the states without those differences."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import raw_sum, sum_length
from arithlens.arithmetic.problems import operands_of

# A group's mean is taken as if it had this many more rows, all zero. The last leaves it out.
SHRINKAGES = (0.01, 1, 3, 10, 30, np.inf)


def with_causes(rows: pd.DataFrame) -> pd.DataFrame:
    """Add what other than digit and carry can tell the rows' states apart.

    `column` names the operands' digits at the row's place, and `first_operand` is the first of
    them. `handed_on` is the carry that leaves the column.
    """
    operands = operands_of(rows.expression)
    place = sum_length(operands) - 1 - rows.position.to_numpy()
    digits = raw_sum(operands[..., None], place[:, None])
    return rows.assign(
        column=np.unique(digits, axis=0, return_inverse=True)[1],
        first_operand=abs(digits[:, 0]),
        handed_on=(rows.raw_sum + rows.carry) // 10,
    )


def _offsets(residuals: np.ndarray, groups: pd.Series) -> np.ndarray:
    """Return each row's group mean from the group's other rows, shrunk as far as predicts best."""
    grouped = pd.DataFrame(residuals).groupby(groups.to_numpy())
    others = grouped.transform("sum").to_numpy() - residuals
    count = groups.map(groups.value_counts()).to_numpy()[:, None] - 1
    guesses = (others / (count + extra) for extra in SHRINKAGES)
    return np.asarray(min(guesses, key=lambda guess: np.square(residuals - guess).sum()))


def pooled_states(rows: pd.DataFrame, states: np.ndarray) -> np.ndarray:
    """Return the states less the offsets of the outgoing carry, the column and the previous digit.

    No row is moved towards its node: it keeps all that the other rows of its groups do not
    predict, so this makes no basins out of noise. What a trajectory's columns share is kept.
    """
    rows, states = with_causes(rows), states.astype(float)
    for groups, within in (
        # By the column's total, not its raw sum, which would cut a helix into fibres.
        (10 * rows.handed_on + rows.digit, [rows.digit]),
        (rows.column, [rows.digit, rows.carry]),
        (rows.previous, [rows.digit, rows.carry]),
    ):
        centres = pd.DataFrame(states, rows.index).groupby(within).transform("mean").to_numpy()
        states = states - _offsets(states - centres, groups)
    return states.astype(np.float32)
