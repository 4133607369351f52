import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from arithlens.stats.intervals import (
    auc,
    correlation,
    gain_summary,
    mean_summary,
    resample,
    share_summary,
    unit_means,
)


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
    labels, weights = rng.random(900) < 0.4, resample(range(900))
    scores = rng.integers(6, size=900) + labels
    for row in (0, 1, 7):
        assert auc(weights, scores, labels)[row] == pytest.approx(
            roc_auc_score(labels, scores, sample_weight=weights[row])
        )
        copies = np.arange(900).repeat(weights[row].astype(int))
        assert correlation(range(900), scores, labels)[row] == pytest.approx(
            np.corrcoef(scores[copies], labels[copies])[0, 1]
        )
    assert np.isnan(auc(weights, scores, np.ones(900))).all()


@pytest.mark.parametrize("kind", [bool, int, float])
@pytest.mark.parametrize(("hits", "n"), [(0, 3), (3, 3), (1, 1), (1, 20), (150, 300)])
def test_a_share_has_wilsons_interval_however_often_its_units_repeat(hits, n, kind):
    flags = (np.arange(n) < hits).astype(kind)
    expected = [hits / n, *stats.binomtest(hits, n).proportion_ci(method="wilson")]
    for times in (1, 7):
        found = mean_summary("m", np.arange(n).repeat(times), flags.repeat(times))
        assert list(found.values()) == pytest.approx(expected, abs=1e-6)


def test_a_rare_share_of_rows_that_err_together_is_covered(rng):
    units, covered = np.arange(40).repeat(5), 0
    for _ in range(400):
        found = mean_summary("m", units, rng.random(200) < rng.beta(0.3, 9.7, 40)[units])
        covered += found["m_low"] <= 0.03 <= found["m_high"]
    assert covered >= 360


def test_a_perfect_auc_and_a_gain_that_no_item_shows_keep_a_width():
    unseen = stats.binomtest(0, 10).proportion_ci(method="wilson").high
    perfect = auc(resample(range(40)), range(40), np.arange(40) >= 30)
    assert list(share_summary("a", perfect, 10).values()) == pytest.approx([1, 1 - unseen, 1])
    none = gain_summary("g", unit_means(range(10), np.zeros(10)), 10)
    assert list(none.values()) == pytest.approx([0, -unseen, unseen])
