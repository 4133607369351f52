"""A model's accuracy and noise level on some rows."""

from dataclasses import asdict

import pandas as pd

from arithlens.addition import bathtub as noisy
from arithlens.addition.columns import OFF_BY_ONE
from arithlens.intervals import mean_summary

# A fit rests on the tens, where the potential lies on a grid of 0.1, past this share of its rows.
GRID_SHARE = 0.5


def interior(rows: pd.DataFrame) -> pd.DataFrame:
    """Neither the leading digit nor the units, where the potential is always 0."""
    return rows[(rows.position > 0) & (rows.place > 0)]


def fit_rows(rows: pd.DataFrame) -> dict[str, object]:
    fit = noisy.fit_quietly(rows.potential, rows.error.isin(OFF_BY_ONE), rows.problem)
    return {**asdict(fit), "rests_on_tens": bool((rows.place == 1).mean() > GRID_SHARE)}


def accuracy_row(rows: pd.DataFrame) -> dict[str, object]:
    """`digit_accuracy` is over rows up to the first error, that one included."""
    right = rows.error == "none"
    whole, errors = right.groupby(rows.problem).all(), rows[~right]
    kinds = (*OFF_BY_ONE, "other", "non_digit")
    return {
        "problems": len(whole),
        "n": len(rows),
        **mean_summary("digit_accuracy", rows.problem, right),
        **mean_summary("whole_sums", whole.index, whole),
        **{kind: int((errors.error == kind).sum()) for kind in kinds},
        **mean_summary("off_by_one", errors.problem, errors.error.isin(OFF_BY_ONE)),
    }
