import numpy as np
import pytest

from arithlens.addition.bathtub import _binned_fits, fit_bathtub, maximise_likelihood
from arithlens.errors import InputError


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


@pytest.mark.parametrize("lapse", [0, 0.2])
def test_the_interval_of_r2_covers_how_it_varies_between_samples(lapse):
    """It errs on the wide side where the curve is the truth, and noise is all that is left."""
    samples = (simulate(0.1, lapse, 2000, seed) for seed in range(80))
    fits = [_binned_fits(*own, np.arange(2000), np.zeros(2000)) for own in samples]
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
