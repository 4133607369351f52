"""Each null removes the effect that it should, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from arithlens.addition.activations import load_states
from arithlens.addition.analyses.errors.nulls import (
    errors_of_any_size,
    null_tables,
    shuffled_errors,
)
from arithlens.arithmetic.problems import operands_of
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.scoring import accuracy_row
from arithlens.io.storage import load_table
from arithlens.repair.statistics.robustness import robustness_table, uncorrupted
from simulated import noisy, outcomes, simulated_rows


def test_without_corruption_every_rate_has_the_clean_accuracy():
    row = robustness_table(uncorrupted(outcomes([0, 30, 50, 100]))).iloc[0]
    assert (row.mean_accuracy, row.early_slope, row.tau50) == (0.75, 0, np.inf)


def test_shuffled_errors_keep_their_number_and_lose_their_bathtub():
    rows = simulated_rows(noisy)
    shuffled = shuffled_errors(rows)
    assert shuffled.error.value_counts().to_dict() == rows.error.value_counts().to_dict()
    real, null = (
        find(sample, operands_of(sample.expression))["addition_rivals"]
        .set_index("account")
        .loc["flat rate"]
        for sample in (rows, shuffled)
    )
    assert real.bathtub_lead_low > 0.05 and null.bathtub_lead_low < 0


def test_two_of_nine_random_wrong_digits_are_off_by_one():
    rows = simulated_rows(noisy).assign(width=1)
    real, null = accuracy_row(rows), accuracy_row(errors_of_any_size(rows))
    assert (real["off_by_one"], null["digit_accuracy"]) == (1, real["digit_accuracy"])
    assert null["off_by_one"] == pytest.approx(2 / 9, abs=0.03)


def test_a_reader_of_the_potential_beats_other_error_models_but_not_on_errors_drawn_from_them():
    def biased(rows):
        seen = rows.potential + np.random.default_rng(0).normal(0.03, 0.05, len(rows))
        return np.floor(seen).clip(0, 2)

    rows = simulated_rows(biased).assign(width=1)
    operands = operands_of(rows.expression)
    real = find(rows, operands)
    nulls = null_tables(rows, operands, real["addition_accounts"])
    leads = [
        tables["addition_accounts"].set_index("account").potential_lead_low
        for tables in (real, nulls)
    ]
    assert len(leads[1]) == 3 and (leads[1] <= 0).all() and (leads[0][leads[1].index] > 0).all()
    opened = [tables["addition_open_carries"].query("column == 2") for tables in (real, nulls)]
    assert opened[1].difference_low.item() < 0 < opened[0].difference_low.item()


def null(results, table):
    return pd.concat(map(load_table, results.glob(f"analyses/**/null_{table}.csv")))


def test_in_the_smoke_study_the_nulls_are_at_chance(results):
    assert null(results, "repair_auc").pooled.mean() == pytest.approx(0.5, abs=0.1)
    purity = null(results, "addition_geometry").set_index("statistic").loc["emitted_purity"]
    assert purity.value == pytest.approx(purity.chance, abs=0.05)
    blind = null(results, "addition_table6").set_index("method").token_accuracy
    commonest = load_states(results, "adder-early")[0].digit.value_counts(normalize=True).max()
    assert blind["replacement"] < commonest + 0.08 < blind["original"]
