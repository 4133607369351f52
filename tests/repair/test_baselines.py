import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from arithlens.repair.statistics.baselines import baseline_table
from arithlens.repair.statistics.repairability import scaling_table


def simulated(rng, linearity):
    """Success is decided by the logit's change, the rate, and a `hidden` cause."""
    rows = pd.DataFrame({"item": range(800)}).merge(pd.DataFrame({"rate": [20, 40]}), how="cross")
    change, hidden, noise, length, margin = rng.normal(size=(5, len(rows)))
    return rows.assign(
        family="f",
        regime="r",
        layer=0,
        correct=change + hidden > (rows.rate - 30) / 20,
        logit_change=change,
        error_length=length,
        margin=margin,
        score=linearity(change, hidden, noise),
    )


def test_a_score_that_only_echoes_a_baseline_predicts_well_and_adds_nothing(rng):
    rows = simulated(rng, lambda change, hidden, noise: np.exp(change + 0.3 * noise))
    table = baseline_table(rows).set_index("predictor")
    assert table.within["linearity"] > 0.78
    assert table.within["margin"] == pytest.approx(0.5, abs=0.04)
    assert table.lead_within_high["logit change"] < 0
    assert table.lead_within["all three"] == pytest.approx(0, abs=0.005)


def test_a_score_with_news_of_its_own_adds_it(rng):
    table = baseline_table(simulated(rng, lambda change, hidden, noise: hidden)).set_index(
        "predictor"
    )
    # With both causes known, nothing is left to chance.
    assert table.within["all three"] + table.lead_within["all three"] > 0.99
    assert table.lead_within_low["all three"] > 0.1


def test_too_few_successes_are_not_combined(rng):
    rows = simulated(rng, lambda change, hidden, noise: noise)
    table = baseline_table(rows.assign(correct=rows["item"] < 9))
    assert table.predictor.tolist() == ["linearity", "error length", "logit change", "margin"]


def test_pooling_rates_can_reverse_which_outcome_has_the_larger_residual(rng):
    rows = pd.DataFrame({"item": range(400)}).merge(pd.DataFrame({"rate": [10, 90]}), how="cross")
    correct = rng.random(len(rows)) < ndtr((50 - rows.rate) / 30)
    full = rows.assign(family="f", regime="r", layer=0, example=rows.index, correct=correct)
    # Within each rate, failures have half the residual of successes.
    full = full.assign(predicted=0.0, actual=rows.rate * np.where(correct, 1, 0.5))
    row = scaling_table(pd.concat([full.assign(alpha=1.0), full.assign(alpha=0.5)])).iloc[0]
    assert row.failure_ratio_low > 1
    assert row.failure_ratio_within == pytest.approx(0.5)
