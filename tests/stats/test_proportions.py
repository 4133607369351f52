import numpy as np
import pytest
from scipy.stats import binomtest

from arithlens.stats.proportions import rate_difference, rate_summary


def summary(hits, n):
    return rate_summary("rate", np.arange(n), np.arange(n) < hits)


@pytest.mark.parametrize(("hits", "n"), [(0, 5), (3, 10), (40, 40)])
def test_a_rate_has_wilsons_interval(hits, n):
    expected = [hits / n, *binomtest(hits, n).proportion_ci(method="wilson")]
    assert list(summary(hits, n).values()) == pytest.approx(expected, abs=1e-6)


def test_the_interval_of_a_difference_covers_the_truth():
    rng = np.random.default_rng(0)
    found = [
        rate_difference("d", summary(a, 30), summary(b, 80))
        for a, b in zip(rng.binomial(30, 0.9, 1000), rng.binomial(80, 0.5, 1000), strict=True)
    ]
    assert 930 <= sum(row["d_low"] <= 0.4 <= row["d_high"] for row in found) <= 970
