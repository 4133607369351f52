import numpy as np
import pytest

from arithlens.addition.analyses.probes.final_state import raw_sum_tables, table1
from arithlens.addition.probing.probe import fit_linear
from simulated import MLP


def test_probes_read_what_is_there_and_controls_do_not(planted):
    rows, states = planted
    noise = np.random.default_rng(1).normal(size=states.shape).astype(np.float32)
    table = table1(rows, states, noise, 0).set_index("target")
    assert (table.accuracy[["raw_sum", "carry", "potential"]] > 0.95).all()
    assert table.accuracy["correct"] == pytest.approx(0.5, abs=0.1)
    assert (table.untrained < table.chance + 0.08).all()
    assert table.shuffled["raw_sum"] < 0.3
    assert table.without_probe["truth"] == pytest.approx(0.8, abs=0.05)

    tables = raw_sum_tables(rows, states, noise, 3, MLP, 0)
    assert tables["addition_raw_sum"].auc[0] > 0.98
    assert (tables["addition_error_kinds"].kind == "carry").mean() > 0.9


def test_the_raw_sum_probes_interval_covers_its_random_start(planted):
    def fit(training, validation, seed=0):
        """From any seed but the first it learns nothing."""
        return fit_linear((training[0] * (seed == 0), training[1]), validation)

    row = raw_sum_tables(*planted, None, 3, fit, 0)["addition_raw_sum"].iloc[0]
    # Scores of about 1, 0.5, 0.5, 0.5 and 0.5 deviate by 0.22, and Student's t is 2.78.
    assert (row.fits, row.auc > 0.98) == (5, True)
    assert row.auc_low == pytest.approx(1 - 2.78 * 0.22, abs=0.05)


def test_a_model_without_errors_gets_a_note_not_a_crash(planted):
    rows, states = planted
    rows = rows.assign(error="none")
    assert "too few rows" in table1(rows, states, states, 0).set_index("target").note["correct"]
    assert raw_sum_tables(rows, states, states, 3, MLP, 0)["addition_error_kinds"].empty
