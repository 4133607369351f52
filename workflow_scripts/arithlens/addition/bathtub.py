"""The noisy-quantization model: errors where Gaussian noise takes the potential over an integer."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize, minimize_scalar
from scipy.sparse import coo_array
from scipy.special import ndtr

from arithlens.addition.bins import FEWEST_IN_BIN, bin_of
from arithlens.errors import InputError
from arithlens.intervals import centred, resample, summary

FEWEST_ERRORS = 20
SIGMAS = (1e-3, 2.0)
# The likelihood pools rows whose potentials agree to this many decimals.
DECIMALS = 3
# Half of chi-squared's 95 % point at one degree of freedom.
LEAST_GAIN = 1.92
# A grid from -1 to 1 on which resamples are fitted: fine near the estimate, and wide around it.
SPREAD = np.sinh(np.linspace(-6, 6, 81)) / np.sinh(6)

Curve = Callable[[np.ndarray, np.ndarray | float], np.ndarray]


def bathtub(potential: np.ndarray, sigma: np.ndarray | float) -> np.ndarray:
    """The chance of an off-by-one error: that of leakage plus that of hallucination."""
    fraction = potential % 1
    return np.asarray(ndtr(-fraction / sigma) + ndtr((fraction - 1) / sigma))


def bounded_bathtub(operands: int, subtracted: int = 0) -> Curve:
    """The curve without leakage at the least carry or hallucination at the greatest.

    `operands` counts those that are added.
    """

    def curve(potential: np.ndarray, sigma: np.ndarray | float) -> np.ndarray:
        leakage = ndtr(-(potential % 1) / sigma) * (potential >= 1 - subtracted)
        return np.asarray(leakage + ndtr((potential % 1 - 1) / sigma) * (potential < operands - 1))

    return curve


def with_lapse(chance: np.ndarray, lapse: np.ndarray | float) -> np.ndarray:
    return np.asarray(lapse + (1 - lapse) * chance)


def log_likelihood(
    chance: np.ndarray, errors: np.ndarray, rows: np.ndarray | int = 1
) -> np.ndarray:
    chance = np.clip(chance, 1e-9, 1 - 1e-9)
    return np.asarray(errors * np.log(chance) + (rows - errors) * np.log1p(-chance))


@dataclass(frozen=True)
class Bathtub:
    """`sigma` and `lapse` maximise the likelihood of the rows, and `r2` is that curve's on bins.

    `sigma_ls` and `r2_ls` are of the bare curve, by least squares on the bins. With too few errors
    all are NaN, and `note` says so.
    """

    n: int
    errors: int
    sigma: float = np.nan
    sigma_low: float = np.nan
    sigma_high: float = np.nan
    lapse: float = np.nan
    r2: float = np.nan
    sigma_ls: float = np.nan
    r2_ls: float = np.nan
    note: str = ""
    r2_ls_low: float = np.nan
    r2_ls_high: float = np.nan


def _pooled(potential: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rounded potentials, and each row's. Rounding never crosses an integer."""
    fraction = np.minimum((potential % 1).round(DECIMALS), 1 - 0.5 / 10**DECIMALS)
    return np.unique(np.floor(potential) + fraction, return_inverse=True)


def maximise_likelihood(
    potential: np.ndarray, is_error: np.ndarray, curve: Curve = bathtub
) -> tuple[float, float]:
    """Sigma and the lapse rate: the best of a coarse grid, then refined."""
    points, index = _pooled(potential)
    errors, rows = np.bincount(index, is_error), np.bincount(index)

    def cost(logs: np.ndarray) -> float:
        sigma, lapse = np.exp(logs)
        return -float(log_likelihood(with_lapse(curve(points, sigma), lapse), errors, rows).sum())

    bounds = np.log([SIGMAS, (1e-7, 0.999)])
    lapses = is_error.mean() * np.array([0.02, 0.3, 0.9]) + 1e-7
    starts = [np.log([sigma, lapse]) for sigma in np.geomspace(*SIGMAS, 16) for lapse in lapses]
    sigma, lapse = np.exp(
        minimize(cost, min(starts, key=cost), method="Nelder-Mead", bounds=bounds).x
    )
    return float(sigma), float(lapse)


def _resampled_counts(flags: np.ndarray, group: np.ndarray, problem: np.ndarray) -> np.ndarray:
    """[resamples, groups]: how many of each group's rows have the flag."""
    problems, unit = np.unique(problem, return_inverse=True)
    return np.asarray(resample(problems) @ coo_array((flags.astype(float), (unit, group))).tocsr())


def _sigmas_near(sigma: float) -> np.ndarray:
    return np.asarray(np.clip(sigma * np.exp(3 * SPREAD), *SIGMAS))


def _resampled_sigmas(
    potential: np.ndarray, is_error: np.ndarray, problem: np.ndarray, sigma: float, lapse: float
) -> np.ndarray:
    """Each resample's best sigma on a grid."""
    points, index = _pooled(potential % 1)
    wrong, right = (_resampled_counts(flags, index, problem) for flags in (is_error, ~is_error))
    sigmas = _sigmas_near(sigma)
    lapses = np.unique(
        np.clip(lapse + 30 * np.sqrt(is_error.sum()) / len(is_error) * SPREAD[::2], 0, 0.999)
    )
    chance = (
        with_lapse(bathtub(points[:, None, None], sigmas[:, None]), lapses)
        .reshape(len(points), -1)
        .clip(1e-9, 1 - 1e-9)
    )
    best = (wrong @ np.log(chance) + right @ np.log1p(-chance)).argmax(1)
    return np.asarray(np.r_[sigma, sigmas[best[1:] // len(lapses)]])


def _binned_fits(
    potential: np.ndarray, is_error: np.ndarray, problem: np.ndarray, fitted: np.ndarray
) -> dict[str, float]:
    index = pd.factorize(bin_of(potential))[0]
    sizes = np.bincount(index)
    full = sizes >= FEWEST_IN_BIN

    def per_bin(values: np.ndarray) -> np.ndarray:
        return np.asarray((np.bincount(index, values) / sizes)[full])

    observed = per_bin(is_error)
    if len(observed) < 3 or not np.ptp(observed):
        return {}

    def unexplained(chance: np.ndarray) -> float:
        return float(np.square(per_bin(chance) - observed).mean() / observed.var())

    least = minimize_scalar(
        lambda log: unexplained(bathtub(potential, np.exp(log))), bounds=np.log(SIGMAS)
    )
    sigma = float(np.exp(least.x))
    curves = np.array([per_bin(bathtub(potential, own)) for own in _sigmas_near(sigma)[::2]])
    wrong, every = (
        _resampled_counts(flags, index, problem)[:, full]
        for flags in (is_error, np.ones_like(index))
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = wrong / every
        left = np.square(rates[:, None] - curves).mean(2).min(1) / rates.var(1)
    return {
        "r2": 1 - unexplained(fitted),
        "sigma_ls": sigma,
        **summary("r2_ls", 1 - centred(float(least.fun), left).clip(0)),
    }


def fit_quietly(
    potential: ArrayLike, is_error: ArrayLike, problem: ArrayLike | None = None
) -> Bathtub:
    """`fit_bathtub`, leaving any note to the caller."""
    phi, flags = np.asarray(potential, dtype=float), np.asarray(is_error)
    if (
        phi.ndim != 1
        or phi.shape != flags.shape
        or not np.isfinite(phi).all()
        or not np.isin(flags, [0, 1]).all()
    ):
        raise InputError(
            "Pass two flat arrays of one length: finite potentials, and true or false for errors."
        )
    wrong = flags.astype(bool)
    n, errors = len(wrong), int(wrong.sum())
    if errors < FEWEST_ERRORS:
        return Bathtub(
            n, errors, note=f"too few errors to fit: {errors}, and {FEWEST_ERRORS} are needed"
        )
    sigma, lapse = maximise_likelihood(phi, wrong)
    fitted = with_lapse(bathtub(phi, sigma), lapse)
    gain = (log_likelihood(fitted, wrong) - log_likelihood(wrong.mean(), wrong)).sum()
    units = np.arange(n) if problem is None else np.asarray(problem)
    return Bathtub(
        n,
        errors,
        lapse=lapse,
        note="" if gain >= LEAST_GAIN else "no better than a flat rate, so sigma means little",
        **summary("sigma", _resampled_sigmas(phi, wrong, units, sigma, lapse)),
        **_binned_fits(phi, wrong, units, fitted),
    )


def fit_bathtub(
    potential: ArrayLike, is_error: ArrayLike, problem: ArrayLike | None = None
) -> Bathtub:
    """Fit the noise level to rows' carry `potential` and `is_error`, whether each was off by one.

    A flat lapse rate absorbs unrelated errors, which would otherwise inflate sigma. Give each
    row's `problem` to have the interval resample problems instead of rows. Gives a `Bathtub`.
    """
    fit = fit_quietly(potential, is_error, problem)
    if fit.note:
        warnings.warn(f"fit_bathtub: {fit.note}", stacklevel=2)
    return fit
