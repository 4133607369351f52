import numpy as np
import pandas as pd
import pwlf
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from arithlens.repair.statistics.layer_curves import elbow_table, fit_elbow
from arithlens.repair.statistics.repairability import (
    auc_peaks,
    auc_table,
    pairwise_auc_table,
    scaling_table,
)
from arithlens.repair.statistics.robustness import early_slope, robustness_table, spearman, tau50
from simulated import RATES, outcomes


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([1, 0.8, 0.4, 0.6], 17.5),
        ([0.4, 0.9, 0.1, 0], 0),
        ([1, 0.9, 0.8, 0.7], np.inf),
        ([1, 0.5, 0.5, 0], 10),
    ],
)
def test_tau50_is_the_first_crossing(curve, expected):
    assert tau50(RATES[:4], np.array(curve)) == pytest.approx(expected)


def test_slope_and_rho(rng):
    curve = np.r_[1 - 0.02 * RATES[:5], rng.integers(3, size=5) / 10]
    assert early_slope(RATES, curve[None])[0] == pytest.approx(-2)
    assert spearman(curve[None])[0] == pytest.approx(stats.spearmanr(RATES, curve).statistic)


def test_robustness_of_a_known_curve():
    row = robustness_table(outcomes(np.arange(1, 81))).iloc[0]
    assert (row.tau50, row.early_slope) == pytest.approx((40, -1.25))
    assert row.tau50_low < 40 < row.tau50_high
    assert robustness_table(outcomes([100] * 9)).tau50_note[0] == "beyond the sweep"


def test_the_elbow_agrees_with_pwlf_and_finds_a_planted_break(rng):
    x = np.arange(8.0)
    curve = -0.5 * x - 3 * (x - 5).clip(0) + rng.normal(0, 0.1, 8)
    elbow, oracle = fit_elbow(curve[None]), pwlf.PiecewiseLinFit(x, curve)
    line_error, error = oracle.fit_with_breaks([0, 7]), oracle.fit_with_breaks([0, 5, 7])
    assert elbow.layer[0] == 5
    assert [elbow.slope_before[0], elbow.slope_after[0]] == pytest.approx(
        list(oracle.calc_slopes())
    )
    assert elbow.gain[0] == pytest.approx(1 - error / line_error)
    assert fit_elbow(2 * x[None]).gain[0] == 0


@pytest.mark.parametrize(
    ("signal", "bounds"), [([0, 0, 0, 3, 0], (1, 1)), ([0, 1, 0, 1, 0], (-1, 1))]
)
def test_the_aucs_peak_is_certain_only_if_one_layer_leads(rng, signal, bounds):
    """The elbow is planted at layer 2."""
    rows = outcomes(rng.integers(100, size=60)).merge(pd.DataFrame({"layer": range(5)}), "cross")
    score = np.take(signal, rows.layer) * rows.correct + rng.normal(size=len(rows))
    rows = rows.assign(score=score, readout="resid", rd=-(rows.layer - 2).clip(0), agrees=True)
    row = elbow_table(rows, auc_peaks(rows)).iloc[0]
    assert row.auc_peak == auc_table(rows).set_index("layer").pooled.idxmax()
    assert row.auc_peak_offset == row.auc_peak - 2
    assert (row.auc_peak_offset_low, row.auc_peak_offset_high) == bounds
    assert np.isnan(elbow_table(rows, auc_peaks(rows.assign(correct=True))).auc_peak_offset[0])


def test_a_score_that_only_knows_the_rate_shows_simpsons_paradox(rng):
    scores = outcomes(rng.integers(100, size=600))
    scores = scores.assign(layer=0, score=-scores.rate + rng.random(len(scores)))
    row = auc_table(scores).iloc[0]
    assert row.pooled == pytest.approx(roc_auc_score(scores.correct, scores.score))
    assert row.pooled > 0.8
    assert row.within == pytest.approx(0.5, abs=0.04)
    assert row.over_rate == pytest.approx(0, abs=0.005)
    pairs = pairwise_auc_table(scores).set_index(["rate_correct", "rate_incorrect"]).auc
    assert (pairs[10, 50], pairs[50, 10]) == (1, 0)


def test_a_quadratic_response_has_exponent_two(rng):
    rows = outcomes([50] * 20).rename_axis("example").reset_index()
    rows = rows.merge(pd.DataFrame({"alpha": [0.25, 0.5, 1.0]}), how="cross").merge(
        pd.DataFrame({"layer": range(4)}), how="cross"
    )
    rows["predicted"] = rng.normal(size=len(rows))
    rows["actual"] = rows.predicted + rows.alpha**2 * np.where(rows.correct, 1, 3)
    row, corrupted = scaling_table(rows).iloc[0], rows[rows.rate > 0]
    assert (row.exponent, row.failure_ratio, row.late_ratio, row.rate_ratio) == pytest.approx(
        (2, 3, 1, 3)
    )
    assert row.pearson == pytest.approx(corrupted.predicted.corr(corrupted.actual))
    assert (row.n, row.n_correct) == (len(corrupted) / 12, corrupted.correct.sum() / 12)
