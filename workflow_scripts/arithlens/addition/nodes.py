"""Where each trajectory's right answers lie."""

import numpy as np
import pandas as pd

Nodes = dict[tuple[int, int], np.ndarray]


def stable_nodes(rows: pd.DataFrame, states: np.ndarray) -> Nodes:
    """The centroid of the correct rows at each (raw sum mod 10, carry)."""
    right = rows.reset_index(drop=True).query("error == 'none'")
    return {
        (t, c): states[group.index].mean(0)
        for (t, c), group in right.groupby([right.raw_sum % 10, "carry"])
    }
