"""A model's accuracy and noise level on some rows."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import OFF_BY_ONE
from arithlens.diagnosis.error_models.bathtub import Bathtub, fit_with_chances
from arithlens.stats.intervals import mean_summary

# At the tens the potential lies on a grid of 0.1. A fit is flagged if over this share is tens.
GRID_SHARE = 0.5
# A model cannot do a task if its accuracy over chance is below this, on enough distinct digits.
LEAST_OVER_CHANCE, FEWEST_DIGITS = 0.2, 10
CANNOT = "cannot do the task"


def interior(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows other than the leading digit and the units, where the potential is 0."""
    return rows[(rows.position > 0) & (rows.place > 0)]


def accuracy_over_chance(rows: pd.DataFrame) -> float:
    """Return Cohen's kappa of the written and the true digits: 0 if the answers ignore the sums.

    Chance is how often a digit would be right for another problem, at the same position. A sum
    often begins with 1, so a model that always writes 1000 has many digits right.
    """
    if len(rows.drop_duplicates(["position", "raw_sum", "potential"])) < FEWEST_DIGITS:
        return np.nan
    right, chance = rows.error == "none", 0.0
    for _, at in rows.groupby("position"):
        matches = at.emitted.map(at.digit.value_counts()).sum() - (at.emitted == at.digit).sum()
        chance += matches / max(1, len(at) - 1) / len(rows)
    return float((right.mean() - chance) / (1 - chance)) if chance < 1 else np.nan


def can_do_task(rows: pd.DataFrame) -> bool:
    """Return whether the answers beat chance. If they do not, no error model is fitted to them."""
    return not accuracy_over_chance(rows) < LEAST_OVER_CHANCE


def fit_interior(rows: pd.DataFrame, can_do: bool) -> tuple[dict[str, object], np.ndarray]:
    """Return the bathtub of the interior rows, and the chance of an error that it gives each."""
    inner = interior(rows)
    is_error = inner.error.isin(OFF_BY_ONE)
    if can_do:
        fit, chances = fit_with_chances(inner.potential, is_error, inner.problem)
    else:
        fit = Bathtub(len(inner), int(is_error.sum()), note=f"the model {CANNOT}")
        chances = np.full(len(inner), np.nan)
    return {**asdict(fit), "rests_on_tens": bool((inner.place == 1).mean() > GRID_SHARE)}, chances


def fit_row(rows: pd.DataFrame) -> dict[str, object]:
    """Return the bathtub of all the rows of some problems."""
    return fit_interior(rows, can_do_task(rows))[0]


def accuracy_row(rows: pd.DataFrame) -> dict[str, object]:
    """Return a model's accuracy by digit and by sum, and its counts of each kind of error.

    `digit_accuracy` is over the rows up to each answer's first error, that one included.
    """
    right = rows.error == "none"
    # An answer's rows end at its first error or its last digit. A problem may have several answers.
    errors, last = rows[~right], rows[~right | (rows.place == 0)]
    kinds = (*OFF_BY_ONE, "other", "non_digit")
    informative = errors if can_do_task(rows) else errors[:0]
    return {
        "problems": rows.problem.nunique(),
        "n": len(rows),
        **mean_summary("digit_accuracy", rows.problem, right),
        "over_chance": accuracy_over_chance(rows),
        **mean_summary("whole_sums", last.problem, last.error == "none"),
        **{kind: int((errors.error == kind).sum()) for kind in kinds},
        **mean_summary("off_by_one", informative.problem, informative.error.isin(OFF_BY_ONE)),
    }
