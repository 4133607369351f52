"""95 % intervals: percentile bootstraps, and Wilson's for shares.

A resample is a row of weights, one per independent unit (a sequence, an item, a problem). Using
the same weights for every statistic of a sample keeps differences between them paired, and turns
hundreds of resamples into one matrix product.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from arithlens.stats.proportions import interval_columns, wilson
from arithlens.stats.seeds import stream

RESAMPLES = 500
# The weights of this many rows fit a core's cache.
BLOCK_ROWS = 128


@lru_cache(maxsize=4)
def _counts(units: int) -> np.ndarray:
    draws = stream("bootstrap", units).multinomial(units, np.full(units, 1 / units), RESAMPLES)
    return np.vstack([np.ones(units), draws]).astype(np.float32)


def resample(units: ArrayLike) -> np.ndarray:
    """Return the bootstrap weights [1 + RESAMPLES, rows] of `units`. Row 0 is the sample itself."""
    distinct, index = np.unique(units, return_inverse=True)
    return _counts(len(distinct))[:, index] if len(index) else np.ones((1 + RESAMPLES, 0))


def means(weights: np.ndarray, values: ArrayLike) -> np.ndarray:
    """Return the mean of `values` [rows, ...] in each resample; NaN where it has no rows."""
    with np.errstate(invalid="ignore", divide="ignore"):
        totals = weights @ np.asarray(values, dtype=np.float64)
        return (totals.T / weights.sum(1, dtype=np.float64)).T


def summary(name: str, draws: np.ndarray) -> dict[str, float]:
    """Return the estimate `draws[0]` and its interval as `name`, `name_low` and `name_high`."""
    rest = draws[1:][~np.isnan(draws[1:])]
    low, high = np.nan, np.nan
    if len(rest) and not np.isnan(draws[0]):
        # Picking draws, not interpolating between them, keeps infinite ones meaningful.
        low, high = np.quantile(rest, [0.025, 0.975], method="closest_observation")
    return interval_columns(name, float(draws[0]), float(low), float(high))


def _share(name: str, share: float, variance: float, units: int) -> dict[str, float]:
    """Return Wilson's interval, at the number of independent trials with this variance."""
    low = high = np.nan
    if units and not np.isnan(share):
        varies = variance > 1e-12 and 0 < share < 1
        low, high = wilson(share, share * (1 - share) / variance if varies else units)
    return interval_columns(name, share, low, high)


def share_summary(name: str, draws: np.ndarray, units: int) -> dict[str, float]:
    """Return the `summary` of a share or an AUC that rests on so many independent `units`.

    Near 0 and 1 a percentile interval is too narrow, and at them it has no width at all.
    """
    rest = draws[1:][~np.isnan(draws[1:])]
    return _share(name, float(draws[0].clip(0, 1)), rest.var() if len(rest) else 0, units)


def gain_summary(name: str, draws: np.ndarray, units: int) -> dict[str, float]:
    """Return the `summary` of a paired difference of two shares.

    If every unit shows the same difference, the interval allows for as many units with any other
    as the sample could have missed.
    """
    value, low, high = summary(name, draws).values()
    if units and high - low < 1e-9:
        missed = wilson(0, units)[1]
        low, high = value - missed * (1 + value), value + missed * (1 - value)
    return interval_columns(name, value, low, high)


def centred(estimate: float, draws: np.ndarray) -> np.ndarray:
    """Return the draws shifted to lie around the estimate, for a statistic that noise biases.

    A resample adds noise on top of the sample's, so it keeps the spread but not the level.
    """
    rest = draws[1:]
    middle = np.nan if np.isnan(rest).all() else np.nanmedian(rest)
    return np.asarray(np.r_[estimate, rest - middle + estimate])


def summaries(draws: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Return the `summary` of each named statistic."""
    return {k: v for name, values in draws.items() for k, v in summary(name, values).items()}


def unit_means(units: ArrayLike, values: ArrayLike, where: ArrayLike = True) -> np.ndarray:
    """Return the mean over the rows in `where`, in each resample of all the rows' units.

    Summing within units first keeps this quick where each has many rows.
    """
    distinct, index = np.unique(units, return_inverse=True)
    weights, counted = resample(distinct), np.broadcast_to(where, index.shape)
    totals, sizes = (
        np.bincount(index[counted], summand, len(distinct))
        for summand in (np.asarray(values, dtype=float)[counted], None)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(weights @ totals / (weights @ sizes))


def mean_summary(name: str, units: ArrayLike, values: ArrayLike) -> dict[str, float]:
    """Return the mean of `values` and its 95 % interval, as `name`, `name_low` and `name_high`.

    `units` gives each value's problem, sequence or item, so that rows which belong together do not
    narrow the interval. Values that are all 0 or 1 are a share, and get Wilson's interval. For any
    others the units are resampled.
    """
    numbers = np.asarray(values, dtype=float)
    if not len(numbers) or not np.isin(numbers, (0, 1)).all():
        return summary(name, unit_means(units, numbers))
    share, index = float(numbers.mean()), np.unique(units, return_inverse=True)[1]
    variance = np.square(np.bincount(index, numbers - share)).sum() / len(numbers) ** 2
    return _share(name, share, variance, index.max() + 1)


def auc(weights: np.ndarray, scores: ArrayLike, positive: ArrayLike) -> np.ndarray:
    """Return, per resample, the chance that a positive row outscores a negative (ties: half)."""
    wins, pairs = auc_counts(weights, scores, positive)
    with np.errstate(invalid="ignore"):
        return wins / pairs


def auc_counts(
    weights: np.ndarray, scores: ArrayLike, positive: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Count the (positive, negative) pairs that the positive wins, and all such pairs."""
    values, is_positive = np.asarray(scores), np.asarray(positive, dtype=bool)
    negatives = np.flatnonzero(~is_positive)
    negatives = negatives[np.argsort(values[negatives])]
    # Row i is the weight of the i lowest negatives, in each resample.
    below = np.zeros((1 + len(negatives), len(weights)), weights.dtype)
    for start in range(0, len(negatives), BLOCK_ROWS):
        block = below[start : start + BLOCK_ROWS + 1]
        block[1:] = weights.T[negatives[start : start + BLOCK_ROWS]]
        block.cumsum(0, out=block)
    positives, ranked = np.flatnonzero(is_positive), values[negatives]
    wins, total = np.zeros((2, len(weights)))
    for start in range(0, len(positives), BLOCK_ROWS):
        rows = positives[start : start + BLOCK_ROWS]
        beaten, with_ties = (below[ranked.searchsorted(values[rows], s)] for s in ("left", "right"))
        wins += (weights.T[rows] * (beaten + with_ties)).sum(0, dtype=np.float64) / 2
        total += weights.T[rows].sum(0)
    return wins, total * below[-1]


def correlation(units: ArrayLike, x: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Return Pearson's R over rows, in each resample of their units."""
    a, b = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    ma, mb, maa, mbb, mab = (unit_means(units, term) for term in (a, b, a * a, b * b, a * b))
    with np.errstate(invalid="ignore", divide="ignore"):
        return (mab - ma * mb) / np.sqrt((maa - ma**2) * (mbb - mb**2))
