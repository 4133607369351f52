import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from arithlens.intervals import auc, correlation, mean_summary, resample


def test_intervals_agree_with_scipys_bootstrap(rng):
    values = rng.exponential(size=300)
    ours, theirs = (
        mean_summary("m", range(300), values),
        stats.bootstrap([values], np.mean, method="percentile", rng=rng),
    )
    assert [ours["m_low"], ours["m_high"]] == pytest.approx(
        list(theirs.confidence_interval), abs=0.03
    )


def test_repeating_a_units_rows_does_not_narrow_the_interval(rng):
    values = rng.normal(size=50)
    assert mean_summary("m", np.arange(50).repeat(9), values.repeat(9)) == pytest.approx(
        mean_summary("m", range(50), values)
    )


def test_weighted_auc_and_correlation_agree_with_the_libraries(rng):
    labels, weights = rng.random(200) < 0.4, resample(range(200))
    scores = rng.integers(6, size=200) + labels
    for row in (0, 1, 7):
        assert auc(weights, scores, labels)[row] == pytest.approx(
            roc_auc_score(labels, scores, sample_weight=weights[row])
        )
        copies = np.arange(200).repeat(weights[row].astype(int))
        assert correlation(range(200), scores, labels)[row] == pytest.approx(
            np.corrcoef(scores[copies], labels[copies])[0, 1]
        )
    assert np.isnan(auc(weights, scores, np.ones(200))).all()
