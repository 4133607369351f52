"""The bins of carry potential that R² is scored on and that the figures show."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import mean_summary

BIN_WIDTH = 0.05
# The error rate of a bin with fewer rows is neither scored nor drawn.
FEWEST_IN_BIN = 20


def bin_of(potential: np.ndarray) -> np.ndarray:
    """Return the centre of each row's bin. The 1e-9 keeps 0.3 out of the bin that ends there."""
    return np.asarray((np.floor(potential / BIN_WIDTH + 1e-9) + 0.5) * BIN_WIDTH)


def binned_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the share of rows with `is_error`, and both fits' means, by `digits_at` and bin."""

    def row(group: pd.DataFrame) -> Iterator[Row]:
        yield {
            "n": len(group),
            **mean_summary("error_rate", group.problem, group.is_error),
            "fitted": group.fitted.mean(),
            "fitted_ls": group.fitted_ls.mean(),
        }

    binned = rows.assign(potential=bin_of(rows.potential.to_numpy()))
    return tabulate(binned.sort_values("potential"), ["digits_at", "potential"], row)
