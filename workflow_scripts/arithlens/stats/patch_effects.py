"""What patches do on average over pairs of prompts. Needs no torch."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from arithlens.stats.intervals import resample, summary

# Unpatched runs whose logit differences are nearer than this may differ by rounding alone.
LEAST_GAP = 1e-3
# Resampling fewer pairs gives intervals that are far too narrow.
FEWEST_PAIRS = 5


def with_offsets(patches: pd.DataFrame) -> pd.DataFrame:
    """Add `offset`, which lines prompts up: 0 is the last token, and -1 the one before."""
    return patches.assign(
        offset=patches.position - patches.groupby("example").position.transform("max")
    )


def with_gaps(patches: pd.DataFrame) -> pd.DataFrame:
    """Add how far the logit difference moves from the base's unpatched run.

    `change` is the move to the patched run, and `gap` the move to the donor's.
    """
    return patches.assign(
        change=patches.logit_diff - patches.base_diff, gap=patches.donor_diff - patches.base_diff
    )


def recovered_share(weights: np.ndarray, change: ArrayLike, gap: ArrayLike) -> np.ndarray:
    """Return the mean of the pairs' `change / gap`, weighted by the gaps' sizes, per resample.

    `weights` are [resamples, pairs], and the others [pairs, ...]. Each pair is oriented so that its
    gap is positive. So gaps cannot cancel, a tiny one cannot swamp the rest, and the result lies
    within the range of the pairs' own shares. A pair whose gap is NaN or next to 0 is left out.
    """
    gap = np.asarray(gap, dtype=float)
    used = abs(gap) >= LEAST_GAP
    changes, gaps = (weights @ np.where(used, np.sign(gap) * values, 0) for values in (change, gap))
    return np.asarray(changes / np.where(gaps > 0, gaps, np.nan))


def pooled_effects(patches: pd.DataFrame, site: list[str]) -> pd.DataFrame:
    """Return the `recovered_share` at each value of the columns `site`, over `n` examples."""
    wide = patches.pivot(index="example", columns=site, values=["change", "gap"])
    counts = (wide.gap.abs() >= LEAST_GAP).sum()
    draws = recovered_share(resample(wide.index), wide.change.to_numpy(float), wide.gap)
    draws[1:, counts < FEWEST_PAIRS] = np.nan
    rows = pd.DataFrame([summary("recovered", column) for column in draws.T], counts.index)
    rows.insert(0, "n", counts)
    return rows.sort_index().reset_index()
