"""Whether an error model predicts the rates that were observed, and is not merely the least bad."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

# A model fails if its misfit is both beyond chance and larger than this share of the errors.
LEVEL, LARGEST_MISFIT = 0.001, 0.1


def tenths(digits: pd.DataFrame) -> pd.Series:
    """Return each digit's potential in whole tenths. The 1e-9 keeps 0.3 out of the tenth below."""
    return np.minimum(np.floor(10 * digits.potential + 1e-9), 10 * digits.carry + 9)


def repeats(digits: pd.DataFrame) -> float:
    """Return how often a problem's digit is answered, on average. Its answers count as one."""
    return len(digits) / max(1, len(digits.drop_duplicates(["unit", "place"])))


class Misfit(NamedTuple):
    share: float
    fails: bool


def misfit(digits: pd.DataFrame, chances: np.ndarray) -> Misfit:
    """Return the share of errors that a model puts in the wrong bin, and whether it fails for that.

    A bin is a tenth of the potential and a direction of error. What chance alone would misplace is
    taken off. `chances` is [digits, 3].
    """
    bins, weight = pd.factorize(tenths(digits))[0], 1 / repeats(digits)
    observed, expected = (
        np.column_stack([weight * np.bincount(bins, column) for column in table.T])
        for table in (np.eye(3)[digits.outcome], chances)
    )
    deviance = 2 * xlogy(observed, observed / expected).sum()
    is_beyond_chance = chdtrc(2 * len(observed), deviance) < LEVEL
    variance = expected * (1 - expected / expected.sum(1, keepdims=True))
    by_chance = np.minimum(np.sqrt(2 * variance / np.pi), 2 * expected)
    excess = (abs(observed - expected) - by_chance)[:, [0, 2]].sum()
    share = float(max(0, excess) / (2 * observed[:, [0, 2]].sum()))
    return Misfit(share, bool(is_beyond_chance and share > LARGEST_MISFIT))
