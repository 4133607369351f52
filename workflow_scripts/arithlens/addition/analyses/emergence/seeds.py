"""Means, differences and a correlation over adders. The seed is the unit of every interval."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from arithlens.addition.analyses.emergence import MEASURES
from arithlens.settings.emergence import FIRST, FREE, LATER, SHAM
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import RESAMPLES, correlation, summary
from arithlens.stats.proportions import interval_columns, rate_summary
from arithlens.stats.seeds import stream

MATCHED, OFF_TARGET, UNREACHED = "matched", "outside the tolerance", "never reached"
COMPARED = [(FIRST, SHAM), (LATER, SHAM), (FIRST, LATER), (SHAM, FREE)]
# With fewer seeds than this, resampling them gives an interval that is far too narrow.
FEWEST_TO_RESAMPLE = 10


def student(name: str, values: pd.Series, minus: pd.Series | None = None) -> dict[str, float]:
    """Return a mean with Student's interval, or a difference of two means with Welch's.

    A group of one seed leaves the interval unbounded, so that it decides nothing.
    """
    groups = [group.dropna() for group in (values, minus) if group is not None]
    value = groups[0].mean() - sum(group.mean() for group in groups[1:])
    sizes, half = np.array([len(group) for group in groups]), np.inf
    if sizes.min() > 1:
        variances, half = np.array([group.var() for group in groups]) / sizes, 0.0
        if total := variances.sum():
            half = stdtrit(total**2 / (variances**2 / (sizes - 1)).sum(), 0.975) * np.sqrt(total)
    return interval_columns(name, value, value - half, value + half)


def _matched(seeds: pd.DataFrame, *masks: str) -> tuple[list[pd.DataFrame], Row]:
    """Return each mask's seeds at the set accuracy, and how many are and are not among them."""
    trained = seeds[seeds["mask"].isin(masks)]
    kept = trained[trained.status == MATCHED]
    counts: Row = {"n": trained.n.min(), "seeds": len(kept), "missed": len(trained) - len(kept)}
    return [kept[kept["mask"] == mask] for mask in masks], counts


def mask_rows(seeds: pd.DataFrame) -> Iterator[Row]:
    for mask in seeds["mask"].unique():
        [kept], counts = _matched(seeds, mask)
        row = {"mask": mask, **counts}
        row |= {"least_accuracy": kept.accuracy.min(), "most_accuracy": kept.accuracy.max()}
        for name in ["step", *MEASURES.split()]:
            row |= student(name, kept[name])
        judged = kept.dropna(subset="has_fibres")
        yield {**row, **rate_summary("with_fibres", judged.seed, judged.has_fibres)}


def contrast_rows(seeds: pd.DataFrame) -> Iterator[Row]:
    """Yield one mask's means minus another's, where both have a seed at the set accuracy."""
    for mask, against in COMPARED:
        (left, right), counts = _matched(seeds, mask, against)
        if len(left) and len(right):
            row = {"mask": mask, "against": against, **counts}
            for name in MEASURES.split():
                row |= student(name, left[name], right[name])
            yield row


def arrival_tables(seeds: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the free seeds' correlation of late arrival with the fibres' lead, and its null.

    The null is the median and the middle 95 % of the correlations when the leads are shuffled.
    """
    [free], counts = _matched(seeds, FREE)
    free = free.dropna(subset=["late_share", "over_clock"])
    if len(free) < FEWEST_TO_RESAMPLE:
        found = null = interval_columns("correlation", np.nan, np.nan, np.nan)
    else:
        late, lead, rng = free.late_share, free.over_clock, stream("shuffled leads")
        shuffled = [np.corrcoef(late, rng.permutation(lead))[0, 1] for _ in range(RESAMPLES)]
        found = summary("correlation", correlation(free.seed, late, lead))
        null = summary("correlation", np.r_[np.median(shuffled), shuffled])
    sizes = {"n": counts["n"], "seeds": len(free)}
    return pd.DataFrame([{**sizes, **found}]), pd.DataFrame([{**sizes, **null}])
