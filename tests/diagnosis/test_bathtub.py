import numpy as np
import pytest

import sigma_coverage
from arithlens.addition.bathtub import fit_bathtub
from arithlens.diagnosis.error_models.bathtub import Bins, bathtub
from arithlens.errors import InputError
from arithlens.stats.intervals import summary


def simulate(sigma, lapse, n=60_000, seed=0):
    rng = np.random.default_rng(seed)
    potential = rng.random((n, 3)).sum(1)
    slipped = np.floor(potential + rng.normal(0, sigma, n)) != np.floor(potential)
    return potential, slipped | (rng.random(n) < lapse)


@pytest.mark.parametrize("lapse", [0, 0.01])
@pytest.mark.parametrize("sigma", [0.02, 0.05, 0.25])
def test_sigma_is_recovered(sigma, lapse):
    # Resampling 2,000 problems is far quicker than resampling each of 60,000 rows.
    fit = fit_bathtub(*simulate(sigma, lapse), problem=np.arange(60_000) // 30)
    assert fit.sigma == pytest.approx(sigma, rel=0.1)
    # At 0.25 the tub has no floor left, so lapses are hard to tell from noise.
    assert fit.lapse == pytest.approx(lapse, abs=0.02 if sigma > 0.1 else 0.002)
    assert fit.sigma_low < fit.sigma < fit.sigma_high
    assert fit.r2 > 0.85


@pytest.mark.parametrize(("sigma", "bias"), [(0.2, 0), (0.05, 0.1), (0.1, -0.15)])
def test_a_bias_and_the_want_of_impossible_carries_do_not_move_sigma(sigma, bias):
    potential, is_error, problem = sigma_coverage.simulate(2, sigma, bias, 0, problems=10_000)
    fit = fit_bathtub(potential, is_error, problem)
    assert [fit.sigma, fit.bias] == pytest.approx([sigma, bias], abs=0.006)


@pytest.mark.slow
@pytest.mark.parametrize(("operands", "sigma", "bias"), [(2, 0.05, 0.1), (3, 0.2, 0)])
def test_the_interval_covers_sigma_and_is_as_wide_as_it_varies(operands, sigma, bias):
    found = sigma_coverage.coverage(operands, sigma, bias)
    assert found["covered"] >= 90 and 0.8 < found["width"] < 1.5


def test_asking_each_problem_nine_times_does_not_narrow_the_interval():
    once = sigma_coverage.simulate(2, 0.1, 0.05, 0)
    first, repeated = fit_bathtub(*once), fit_bathtub(*(array.repeat(9) for array in once))
    widths = [fit.sigma_high - fit.sigma_low for fit in (first, repeated)]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_the_papers_curve_is_scored_with_and_without_sparse_bins():
    """Two operands seldom make a potential near 0 or 2, where only the curve has errors."""
    potential, is_error, problem = sigma_coverage.simulate(2, 0.1, 0, 0, problems=10_000)
    fit = fit_bathtub(potential, is_error, problem)
    index = np.floor(potential * 20 + 1e-9).astype(int)
    sizes, widths = np.bincount(index), np.linspace(0.02, 0.2, 181)
    curves = np.array([np.bincount(index, bathtub(potential, w)) / sizes for w in widths])

    def best_r2(kept):
        rates = (np.bincount(index, is_error) / sizes)[kept]
        return 1 - np.square(curves[:, kept] - rates).mean(1).min() / rates.var()

    expected = [best_r2(sizes >= 20), best_r2(sizes >= 400)]
    assert [fit.r2_ls, fit.r2_dense] == pytest.approx(expected, abs=0.002)
    assert fit.r2_ls < 0.5 < fit.r2_dense


@pytest.mark.parametrize("lapse", [0, 0.2])
def test_the_interval_of_r2_covers_how_it_varies_between_samples(lapse):
    """It errs on the wide side where the curve is the truth, and noise is all that is left."""
    samples = (simulate(0.1, lapse, 2000, seed) for seed in range(80))
    fits = [summary("r2_ls", Bins(*rows, 0).least_squares(np.arange(2000))[1]) for rows in samples]
    low, value, high = (np.array([f[f"r2_ls{e}"] for f in fits]) for e in ("_low", "", "_high"))
    assert ((low < value) & (value < high) & (high <= 1)).all()
    assert 0.8 < np.mean(high - low) / (2 * 1.96 * value.std(ddof=1)) < 2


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
