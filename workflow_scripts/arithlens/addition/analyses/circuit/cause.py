"""Whether the noise arises in a head: what its signal predicts, and what mending it does."""

import numpy as np
import pandas as pd

from arithlens.addition.analyses.circuit.heads import Head
from arithlens.addition.analyses.circuit.noise import matched_auc, misses
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import correlation, summary, unit_means


def _line(rows: pd.DataFrame, values: np.ndarray) -> np.poly1d:
    return np.poly1d(np.polyfit(rows.potential, values, 1))


def head_noise(head: Head, train: pd.DataFrame, test: pd.DataFrame, predicted: np.ndarray) -> Row:
    """Compare a head's signal with a line in the true potential. What is left is its noise.

    `removed` is the share of missed carries that go when the signal is set to that line, and
    `shared` the correlation of its noise with that of the `predicted` gaps.
    """
    signal = head.signal[test.index].to_numpy()
    noise = signal - _line(train, head.signal[train.index].to_numpy())(test.potential)
    before, after = (misses(gap, test.carry) for gap in (test.gap, head.gaps_with(test, -noise)))
    with np.errstate(divide="ignore", invalid="ignore"):
        removed = 1 - unit_means(test.problem, after) / unit_means(test.problem, before)
    shared = correlation(test.problem, noise, predicted - _line(test, predicted)(test.potential))
    return {
        "n": len(test),
        "errors": int(before.sum()),
        **summary("removed", removed),
        **summary("shared", shared),
        **matched_auc(test, signal),
    }
