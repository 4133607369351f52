"""The noisy-quantization model: errors where Gaussian noise takes the potential over an integer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.sparse import coo_array
from scipy.special import ndtr

from arithlens.diagnosis.error_models.bins import FEWEST_IN_BIN, bin_of
from arithlens.diagnosis.error_models.noise_fit import SIGMAS, fit_noise
from arithlens.errors import InputError
from arithlens.stats.intervals import centred, resample, summary

FEWEST_ERRORS = 20
# A bin with a smaller share of the rows is sparse. The paper omits such bins, and gives no limit.
SPARSE_SHARE = 0.01
# A grid from -1 to 1 on which resamples are fitted: fine near the estimate, and wide around it.
SPREAD = np.sinh(np.linspace(-6, 6, 41)) / np.sinh(6)


def bathtub(potential: np.ndarray, sigma: np.ndarray | float) -> np.ndarray:
    """Return the paper's chance of an off-by-one error: that of leakage plus hallucination."""
    fraction = potential % 1
    return np.asarray(ndtr(-fraction / sigma) + ndtr((fraction - 1) / sigma))


@dataclass(frozen=True)
class Bathtub:
    """A fit of the rate of off-by-one errors against the carry potential.

    `sigma` is the noise level. With `bias` and `lapse` it maximises the likelihood of the rows, and
    `r2` is that fit's R² on bins. `sigma_ls` is the width of the paper's bare curve, by least
    squares on the bins, and `r2_ls` its R². `r2_dense` is the same without sparse bins. With too
    few errors all are NaN, and `note` says so.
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
    bias: float = np.nan
    r2_dense: float = np.nan
    r2_dense_low: float = np.nan
    r2_dense_high: float = np.nan


class Bins:
    """The bins of potential that have at least `fewest` rows, and the paper's curve on them."""

    def __init__(self, potential: np.ndarray, is_error: np.ndarray, fewest: float) -> None:
        self.potential, self.is_error = potential, is_error
        self.index = pd.factorize(bin_of(potential))[0]
        self.kept = np.bincount(self.index) >= max(fewest, FEWEST_IN_BIN)
        self.observed = self.means(is_error)
        self.can_be_scored = len(self.observed) >= 3 and np.ptp(self.observed) > 0

    def means(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((np.bincount(self.index, values) / np.bincount(self.index))[self.kept])

    def r2(self, chances: np.ndarray) -> float:
        if not self.can_be_scored:
            return np.nan
        misses = self.means(chances) - self.observed
        return float(1 - np.square(misses).mean() / self.observed.var())

    def least_squares(self, problem: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the width of the best bare curve, and its R² in each resample of the problems.

        Where the curve is the truth, the interval of that R² is up to 1.7 times too wide.
        """
        if not self.can_be_scored:
            return np.nan, np.array([np.nan])
        best = minimize_scalar(
            lambda log: -self.r2(bathtub(self.potential, np.exp(log))), bounds=np.log(SIGMAS)
        )
        widths = np.exp(best.x + 3 * SPREAD).clip(*SIGMAS)
        curves = np.array([self.means(bathtub(self.potential, width)) for width in widths])
        problems, unit = np.unique(problem, return_inverse=True)
        wrong, every = (
            (resample(problems) @ coo_array((flags, (unit, self.index))).tocsr())[:, self.kept]
            for flags in (self.is_error.astype(float), np.ones(len(unit)))
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            rates = wrong / every
            unexplained = np.square(rates[:, None] - curves).mean(2).min(1) / rates.var(1)
        return float(np.exp(best.x)), 1 - centred(1 + best.fun, unexplained).clip(0)


def fit_with_chances(
    potential: ArrayLike, is_error: ArrayLike, problem: ArrayLike | None = None
) -> tuple[Bathtub, np.ndarray]:
    """Return the fit of `fit_bathtub`, without its warning, and each row's chance of an error."""
    phi, flags = np.asarray(potential, dtype=float), np.asarray(is_error)
    units = np.arange(phi.size) if problem is None else np.asarray(problem)
    if (
        phi.ndim != 1
        or not phi.shape == flags.shape == units.shape
        or not np.isfinite(phi).all()
        or not np.isin(flags, [0, 1]).all()
    ):
        raise InputError(
            "Pass two flat arrays of one length: finite potentials, and true or false for errors. "
            "Any problems need that length too."
        )
    wrong = flags.astype(bool)
    n, errors = len(wrong), int(wrong.sum())
    if errors < FEWEST_ERRORS:
        note = f"too few errors to fit: {errors}, and {FEWEST_ERRORS} are needed"
        return Bathtub(n, errors, note=note), np.full(n, np.nan)
    noise, bins = fit_noise(phi, wrong), Bins(phi, wrong, 0)
    (low, high), (sigma_ls, r2_ls) = noise.sigma_interval(units), bins.least_squares(units)
    fit = Bathtub(
        n,
        errors,
        noise.sigma,
        low,
        high,
        lapse=noise.lapse,
        bias=noise.bias,
        r2=bins.r2(noise.chances),
        sigma_ls=sigma_ls,
        note="" if noise.beats_a_flat_rate else "no better than a flat rate, so sigma means little",
        **summary("r2_ls", r2_ls),
        **summary("r2_dense", Bins(phi, wrong, SPARSE_SHARE * n).least_squares(units)[1]),
    )
    return fit, noise.chances
