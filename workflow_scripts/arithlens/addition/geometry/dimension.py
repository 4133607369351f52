"""Three estimates of intrinsic dimension."""

import numpy as np
import pandas as pd
from skdim.id import MLE, TwoNN

MLE_NEIGHBOURS = 20


def participation_ratio(states: np.ndarray) -> float:
    """The squared sum of the covariance's eigenvalues over the sum of their squares."""
    variances = np.linalg.svd(states - states.mean(0), compute_uv=False) ** 2
    return float(variances.sum() ** 2 / np.square(variances).sum())


def intrinsic_dimensions(states: np.ndarray) -> dict[str, float]:
    """Empty if there are too few distinct states. Repeats would put neighbours at distance 0."""
    distinct = np.unique(states, axis=0).astype(float)
    if len(distinct) <= MLE_NEIGHBOURS + 1:
        return {}
    return {
        "participation ratio": participation_ratio(distinct),
        "TWO-NN": float(TwoNN().fit(distinct).dimension_),
        "Levina-Bickel": float(MLE().fit(distinct, n_neighbors=MLE_NEIGHBOURS).dimension_),
    }


def dimension_table(rows: pd.DataFrame, states: np.ndarray) -> pd.DataFrame:
    """Each trajectory, then all of them pooled."""
    subsets = {f"T{t}": (rows.raw_sum % 10 == t).to_numpy() for t in range(10)}
    subsets["all"] = np.ones(len(rows), dtype=bool)
    return pd.DataFrame(
        {"trajectory": name, "n": int(at.sum()), "estimator": estimator, "dimension": value}
        for name, at in subsets.items()
        for estimator, value in intrinsic_dimensions(states[at]).items()
    )
