"""Three estimates of intrinsic dimension."""

import numpy as np
import pandas as pd
from skdim.id import MLE, TwoNN

from arithlens.stats.draws import draw_columns
from arithlens.stats.intervals import summary, unit_means
from arithlens.stats.seeds import stream

MLE_NEIGHBOURS = 20


def participation_ratio(states: np.ndarray) -> np.ndarray:
    """Return the squared sum of the covariance's eigenvalues over the sum of their squares.

    One value per resample of the rows. Both sums are means over rows, and the second moves twice as
    far as its mean does, which spares a decomposition for each resample.
    """
    left, singular, _ = np.linalg.svd(states - states.mean(0), full_matrices=False)
    squares, rows = np.square(left * singular), np.arange(len(states))
    total, of_squares = (
        unit_means(rows, values) for values in (squares.sum(1), squares @ squares.mean(0))
    )
    return np.asarray((total / of_squares) ** 2 * of_squares[0])


def intrinsic_dimensions(states: np.ndarray) -> dict[str, np.ndarray]:
    """Return each estimate of dimension, followed by its resamples if it has any.

    Empty if there are too few distinct states. Repeats would put neighbours at distance 0, which is
    also why the estimators that go by neighbours are not resampled.
    """
    distinct = np.unique(states, axis=0).astype(float)
    if len(distinct) <= MLE_NEIGHBOURS + 1:
        return {}
    return {
        "participation ratio": participation_ratio(distinct),
        "TWO-NN": np.array([TwoNN().fit(distinct).dimension_]),
        "Levina-Bickel": np.array([MLE().fit(distinct, n_neighbors=MLE_NEIGHBOURS).dimension_]),
    }


def dimension_table(rows: pd.DataFrame, states: np.ndarray) -> pd.DataFrame:
    """Estimate the dimension of each trajectory, of a `mixed` sample as large, and of all rows.

    An estimate rises with its sample, so only the mixed one can be set against a trajectory.
    """
    subsets = {f"T{t}": (rows.raw_sum % 10 == t).to_numpy() for t in range(10)}
    subsets["mixed"] = stream("mixed").permutation(len(rows)) < len(rows) // 10
    subsets["all"] = np.ones(len(rows), dtype=bool)
    return pd.DataFrame(
        {"trajectory": name, "n": int(at.sum()), "estimator": estimator}
        | summary("dimension", draws)
        | draw_columns({"dimension": draws}, "dimension")
        for name, at in subsets.items()
        for estimator, draws in intrinsic_dimensions(states[at]).items()
    )
