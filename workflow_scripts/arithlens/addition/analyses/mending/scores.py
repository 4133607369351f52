"""How many wrong digits an edit removes. Problems are the unit of every interval."""

import numpy as np
import pandas as pd

from arithlens.stats.grouping import Row
from arithlens.stats.intervals import mean_summary, summary, unit_means


def _share_of(problems: pd.Series, top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(unit_means(problems, top) / unit_means(problems, bottom))


def removal(problems: pd.Series, before: np.ndarray, after: np.ndarray) -> Row:
    """Summarise which digits are wrong before and after an edit.

    `removed` is the net share of the wrong digits that go. `whole_before` and `whole_after` are the
    shares of sums without one.
    """
    row: dict[str, object] = {"n": problems.nunique(), "errors": int(before.sum())}
    for name, wrong in (("before", before), ("after", after)):
        whole = ~pd.Series(wrong).groupby(problems.to_numpy()).any()
        row |= mean_summary(f"wrong_{name}", problems, wrong)
        row |= mean_summary(f"whole_{name}", whole.index, whole)
    return row | summary("removed", _share_of(problems, 1.0 * before - after, before))


def lead(problems: pd.Series, before: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> Row:
    """Return how much more of the wrong digits one edit removes than another does."""
    return summary("lead", _share_of(problems, 1.0 * theirs - ours, before))


def half_swapped(problems: pd.Series, first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """Swap two models' outcomes in every other problem, so that neither is better: the null."""
    swap = pd.factorize(problems)[0] % 2 == 1
    return [np.where(swap, second, first), np.where(swap, first, second)]
