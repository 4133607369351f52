import numpy as np
import pandas as pd
import pytest
import yaml

from arithlens.addition.analyses.errors.figures import noise
from arithlens.addition.analyses.errors.pilot import pilot_row, recommendation
from arithlens.addition.analyses.errors.rates import error_tables
from arithlens.arithmetic.columns import carry
from arithlens.arithmetic.problems import natural_problems, operands_of
from arithlens.diagnosis.carry_errors import answer_rows
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.scoring import interior
from arithlens.io.storage import save_table
from arithlens.io.tables import by_table
from arithlens.notebook import plot_bathtub
from arithlens.plotting.canvas import Tables
from simulated import noisy, simulated_rows


def lookahead_carry(operands, place, columns):
    """Return the carry as it seems to a reader of only the next `columns` columns."""
    unseen = np.fmod(operands, 10 ** np.maximum(place - columns, 0)[:, None])
    return carry(operands - unseen, place)


def test_a_short_lookahead_misses_a_long_carry():
    problem, place = np.array([[4445, 5555]]), np.array([3])
    assert [lookahead_carry(problem, place, k)[0] for k in (1, 2, 3, 4)] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("account", "perceived_carry"),
    [
        ("bathtub", noisy),
        ("biased bathtub", lambda rows: noisy(rows).clip(0, 2)),
        (
            "one-column reader",
            lambda rows: lookahead_carry(operands_of(rows.expression), rows.place.to_numpy(), 1),
        ),
    ],
)
def test_the_error_model_that_made_the_errors_wins(account, perceived_carry):
    rows = simulated_rows(perceived_carry)
    tables = find(rows, operands_of(rows.expression))
    rivals, accounts = (
        tables[f"addition_{n}"].set_index("account") for n in ("rivals", "accounts")
    )
    assert tables["addition_explanation"].verdict[0] == account
    assert rivals.log_likelihood.equals(accounts.log_likelihood)
    # What the controls of A09 read.
    assert (rivals.bathtub_lead_high[account] < 0) == (account != "bathtub")


def test_fits_use_interior_digits_and_flag_the_tens():
    rows = simulated_rows(noisy, 2, 3)
    assert set(interior(rows).place) == {1, 2}
    assert error_tables(rows)["addition_bathtub"].rests_on_tens[0]


def test_a_model_that_ignores_the_sum_gets_no_fit_and_no_share_of_off_by_one_errors():
    problems = natural_problems(2, 3, 2000, 0)
    rows = answer_rows(problems, [1000] * len(problems))
    tables = {name: table.iloc[0] for name, table in error_tables(rows).items()}
    accuracy, fit = tables["addition_accuracy"], tables["addition_bathtub"]
    assert accuracy.digit_accuracy > 0.3 and abs(accuracy.over_chance) < 0.01
    assert fit.errors > 100 and fit.note == "the model cannot do the task"
    assert np.isnan([accuracy.off_by_one, fit.sigma, fit.sigma_ls]).all()


def test_a_sigma_without_a_curve_is_not_drawn(tmp_path):
    fits = pd.DataFrame({"model": "m", "operands": 3, "digits": [4, 10], "note": ["", "flat"]})
    fits = fits.assign(sigma=[0.1, 0.001], sigma_low=0.001, sigma_high=0.2, sigma_ls=0.1)
    save_table(tmp_path / "addition_bathtub.csv", fits)
    save_table(tmp_path / "addition_bathtub_positions.csv", fits.assign(digits=4, position=[1, 2]))
    reads = ["addition_bathtub", "addition_bathtub_positions", "addition_rivals"]
    by_task, by_position, _ = noise(Tables(by_table(list(tmp_path.iterdir()), reads)))[0].axes
    np.testing.assert_equal(np.array(by_task.lines[0].get_xdata()), [0.1, np.nan])
    np.testing.assert_equal(by_position.lines[0].get_ydata(), [0.1, np.nan])
    assert by_task.get_yticklabels()[1].get_text() == "m, 3 × 10 (no σ)"


def test_a_thin_bathtub_says_what_it_left_out():
    potential = np.r_[np.full(60, 0.97), np.linspace(0, 1.9, 40)]
    ax = plot_bathtub(potential, np.arange(100) < 30).axes[1]
    assert "too few full bins for R²" in ax.get_title()
    assert "Not drawn: 39 digits, in bins of under 20" in ax.get_xlabel()


@pytest.mark.parametrize(
    ("advice", "expected", "key"),
    [
        (
            ["rests on the tens", "suitable"],
            "Run this task",
            {"tasks": {"mine": [{"operands": 2, "digits": 5, "problems": 900}]}},
        ),
        (
            ["rests on the tens", "mostly wrong"],
            "one column to their right",
            {"tasks": {"mine": [{"operands": 2, "digits": 3, "problems": 300}]}},
        ),
        (
            ["too few", "mostly wrong"],
            "hardest that it can do",
            {"pilot": {"operands": [2], "digits": [3], "problems": 500}},
        ),
        (["too few", "too few"], "harder one", {"pilot": {"operands": [3], "digits": [9]}}),
    ],
)
def test_the_pilot_ends_with_a_config_to_run(advice, expected, key):
    table = pd.DataFrame(
        {"operands": 2, "digits": [3, 5], "digit_accuracy": [0.9, 0.7], "advice": advice}
    )
    text = recommendation(table.assign(problems_for_200_errors=[300.0, 900.0]), "mine")
    assert expected in text
    assert yaml.safe_load(text.splitlines()[-1]) == {"addition": key}


def test_a_model_that_writes_no_digit_is_mostly_wrong_and_not_short_of_errors():
    rows = simulated_rows(noisy).drop_duplicates("problem").assign(error="non_digit")
    assert pilot_row(rows)["advice"] == "mostly wrong"
