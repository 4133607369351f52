"""Where each trajectory's right answers lie."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import carry_bounds
from arithlens.arithmetic.problems import operands_of

Nodes = dict[tuple[int, int], np.ndarray]


def possible_carries(rows: pd.DataFrame) -> range:
    """Return the carries that the rows' problems allow. With a subtraction they start below 0."""
    least, greatest = carry_bounds(operands_of(rows.expression))
    return range(least.min(), greatest.max() + 1)


def stable_nodes(rows: pd.DataFrame, states: np.ndarray) -> Nodes:
    """Return the centroid of the correct rows at each (raw sum mod 10, carry)."""
    right = rows.reset_index(drop=True).query("error == 'none'")
    return {
        (t, c): states[group.index].mean(0)
        for (t, c), group in right.groupby([right.raw_sum % 10, "carry"])
    }
