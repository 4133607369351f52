"""Two programs that bound what a model could score on a corrupted sequence."""

import numpy as np
import pandas as pd

from arithlens.repair.data.sequences import term


def fit_family(family: str, shown: np.ndarray) -> int:
    """Predict the next term as the ceiling does: the step that most terms imply, from the last.

    The last term is intact. The ceiling is told the family, but not which terms were replaced.
    """
    last, index = len(shown) - 1, np.arange(len(shown) + 1)
    # Any term is start + growth + step * slope.
    growth = term(family, 0 * index, 0 * index, index)
    slope = term(family, 0 * index, 0 * index + 1, index) - growth
    plain = shown - growth[:-1]
    steps, remainders = np.divmod(plain[last] - plain[:last], slope[last] - slope[:last])
    votes = steps[(remainders == 0) & (steps >= 1)]
    step = np.bincount(votes).argmax() if len(votes) else 1
    return int(plain[last] + step * (slope[-1] - slope[last]) + growth[-1])


def baseline_outcomes(sweep: pd.DataFrame) -> pd.DataFrame:
    """Return the outcomes of the `floor` (last term plus commonest step) and of the `ceiling`."""
    increment = sweep.target - [terms[-1] for terms in sweep.shown]
    commonest = increment.groupby([sweep.family, sweep.length]).transform(lambda s: s.mode()[0])
    fitted = [fit_family(*row) for row in zip(sweep.family, sweep.shown, strict=True)]
    labels = sweep[["item", "family", "regime", "rate"]]
    floor = labels.assign(baseline="floor", correct=increment == commonest)
    ceiling = labels.assign(baseline="ceiling", correct=sweep.target == fitted)
    return pd.concat([floor, ceiling])
