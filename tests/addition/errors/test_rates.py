import numpy as np
import pandas as pd
import pytest

from arithlens.addition.columns import lookahead_carry
from arithlens.addition.errors.figures import noise
from arithlens.addition.errors.rates import error_tables, interior
from arithlens.addition.problems import operands_of
from arithlens.plotting.canvas import Tables
from arithlens.storage import save_table
from arithlens.tables import by_table
from simulated import noisy, simulated_rows


@pytest.mark.parametrize(
    ("account", "perceived_carry"),
    [
        ("bathtub", noisy),
        ("bounded bathtub", lambda rows: noisy(rows).clip(0, 2)),
        (
            "lookahead 1",
            lambda rows: lookahead_carry(operands_of(rows.expression), rows.place.to_numpy(), 1),
        ),
    ],
)
def test_the_account_that_made_the_errors_wins(account, perceived_carry):
    rivals = error_tables(simulated_rows(perceived_carry), 3)["addition_rivals"]
    assert rivals.set_index("account").log_likelihood.idxmax() == account


def test_fits_use_interior_digits_and_flag_the_tens():
    rows = simulated_rows(noisy, 2, 3)
    assert set(interior(rows).place) == {1, 2}
    assert error_tables(rows, 2)["addition_bathtub"].rests_on_tens[0]


def test_a_sigma_without_a_curve_is_not_drawn(tmp_path):
    fits = pd.DataFrame({"model": "m", "operands": 3, "digits": [4, 10], "note": ["", "flat"]})
    fits = fits.assign(sigma=[0.1, 0.001], sigma_low=0.001, sigma_high=0.2)
    save_table(tmp_path / "addition_bathtub.csv", fits)
    save_table(tmp_path / "addition_bathtub_positions.csv", fits.assign(digits=4, position=[1, 2]))
    reads = ["addition_bathtub", "addition_bathtub_positions", "addition_rivals"]
    by_task, by_position, _ = noise(Tables(by_table(list(tmp_path.iterdir()), reads)))[0].axes
    np.testing.assert_equal(np.array(by_task.lines[0].get_xdata()), [0.1, np.nan])
    np.testing.assert_equal(by_position.lines[0].get_ydata(), [0.1, np.nan])
    assert by_task.get_yticklabels()[1].get_text() == "m, 3 × 10 (no curve)"
