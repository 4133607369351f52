import numpy as np
import pandas as pd
import pytest

from arithlens.addition.bathtub import fit_bathtub, maximise_likelihood
from arithlens.addition.columns import column_table, error_kind, lookahead_carry
from arithlens.addition.error_rates import error_tables, interior
from arithlens.addition.problems import natural_problems, operands_of, problem_table
from arithlens.errors import InputError
from arithlens.figures.bathtubs import noise
from arithlens.figures.canvas import Tables
from arithlens.storage import save_table


def simulate(sigma, lapse, n=60_000, seed=0):
    rng = np.random.default_rng(seed)
    potential = rng.random((n, 3)).sum(1)
    slipped = np.floor(potential + rng.normal(0, sigma, n)) != np.floor(potential)
    return potential, slipped | (rng.random(n) < lapse)


@pytest.mark.parametrize("lapse", [0, 0.01])
@pytest.mark.parametrize("sigma", [0.02, 0.05, 0.25])
def test_sigma_is_recovered(sigma, lapse):
    fit = fit_bathtub(*simulate(sigma, lapse))
    assert fit.sigma == pytest.approx(sigma, rel=0.1)
    # At 0.25 the tub has no floor left, so lapses are hard to tell from noise.
    assert fit.lapse == pytest.approx(lapse, abs=0.02 if sigma > 0.1 else 0.002)
    assert fit.sigma_low < fit.sigma < fit.sigma_high
    assert fit.r2 > 0.85


def test_the_interval_is_as_wide_as_sigma_varies_between_samples():
    spread = np.std(
        [maximise_likelihood(*simulate(0.05, 0.01, 5000, seed))[0] for seed in range(40)]
    )
    fit = fit_bathtub(*simulate(0.05, 0.01, 5000))
    assert fit.sigma_high - fit.sigma_low == pytest.approx(2 * 1.96 * spread, rel=0.3)


@pytest.mark.parametrize("errors", [0, 5])
def test_too_few_errors_are_said_plainly(errors):
    with pytest.warns(UserWarning, match=f"too few errors to fit: {errors}"):
        fit = fit_bathtub(np.linspace(0, 3, 500), np.arange(500) < errors)
    assert np.isnan([fit.sigma, fit.r2]).all()


def test_flat_errors_are_not_called_a_bathtub():
    with pytest.warns(UserWarning, match="no better than a flat rate"):
        fit_bathtub(*simulate(1e-9, 0.1, 5000))


@pytest.mark.parametrize(
    ("potential", "errors"), [([0.1, 0.2], [True]), ([np.nan], [True]), ([0.5], [3])]
)
def test_bad_arrays_are_refused(potential, errors):
    with pytest.raises(InputError, match="two flat arrays"):
        fit_bathtub(potential, errors)


def simulated_rows(perceived_carry, operands=3, digits=6):
    problems = natural_problems(operands, digits, 3000, 0)
    rows = column_table(problems, digits + 1).join(
        problem_table(problems, [0.6, 0.2, 0.2], 0), on="problem"
    )
    emitted = (rows.raw_sum + perceived_carry(rows)).to_numpy().astype(int) % 10
    return rows.assign(error=error_kind(rows.digit.to_numpy(), emitted))


def noisy(rows):
    return np.floor(rows.potential + np.random.default_rng(0).normal(0, 0.15, len(rows)))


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
    by_task, by_position, _ = noise(Tables([tmp_path]))[0].axes
    np.testing.assert_equal(np.array(by_task.lines[0].get_xdata()), [0.1, np.nan])
    np.testing.assert_equal(by_position.lines[0].get_ydata(), [0.1, np.nan])
    assert by_task.get_yticklabels()[1].get_text() == "m, 3 × 10 (no curve)"
