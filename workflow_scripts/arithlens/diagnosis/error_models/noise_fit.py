"""The noise level σ: the maximum-likelihood fit of a noisy potential to off-by-one errors.

The paper's curve has no bias, and predicts carries that cannot occur. Fitted to a model that has a
bias, or that never writes such a carry, its width is not that model's noise. So both are fitted.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import chdtri, ndtr

from arithlens.stats.proportions import Z

SIGMAS = (1e-3, 2.0)
# Rows whose potentials agree to this many decimals are pooled.
DECIMALS = 3
# The parameters, in order: the logarithm of sigma; the bias; the logarithm of the lapse rate; and
# how much of the curve is there for a carry below the least, and for one above the greatest.
BOUNDS = np.array([np.log(SIGMAS), (-0.5, 0.5), np.log([1e-7, 0.999]), (0, 1), (0, 1)])
BIAS_GRID = (-0.3, -0.15, -0.05, 0.0, 0.05, 0.15, 0.3)
# The gain in log likelihood over a flat rate that four more parameters reach by chance, at 5 %.
LEAST_GAIN = chdtri(4, 0.05) / 2


def _chances(potential: np.ndarray, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each potential's chance of an error, and its gradient [parameters, potentials]."""
    sigma, bias, lapse = np.exp(parameters[0]), parameters[1], np.exp(parameters[2])
    carry = np.floor(potential)
    gap = potential - carry + bias
    z, outer = np.array([-gap, gap - 1]) / sigma, [carry == carry.min(), carry == carry.max()]
    tails, weights = ndtr(z), np.where(outer, parameters[3:, None], 1)
    density = weights * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    slipped = (weights * tails).sum(0)
    gradient = (1 - lapse) * np.array(
        [
            -(density * z).sum(0),
            (density[1] - density[0]) / sigma,
            lapse * (1 - slipped) / (1 - lapse),
            *(tails * outer),
        ]
    )
    return (lapse + (1 - lapse) * slipped).clip(1e-9, 1 - 1e-9), gradient


@dataclass(frozen=True)
class Counts:
    """The distinct `potentials`, each row's `index` among them, and whether it `is_error`."""

    potentials: np.ndarray
    index: np.ndarray
    is_error: np.ndarray

    @classmethod
    def of(cls, potential: np.ndarray, is_error: np.ndarray) -> "Counts":
        # Rounding must not cross an integer.
        fraction = np.minimum((potential % 1).round(DECIMALS), 1 - 0.5 / 10**DECIMALS)
        return cls(*np.unique(np.floor(potential) + fraction, return_inverse=True), is_error)

    @cached_property
    def outcomes(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of wrong rows and of right rows at each potential."""
        return np.bincount(self.index, self.is_error), np.bincount(self.index, ~self.is_error)

    def loss(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log likelihood and its gradient."""
        (wrong, right), (chance, gradient) = self.outcomes, _chances(self.potentials, parameters)
        value = wrong @ np.log(chance) + right @ np.log1p(-chance)
        return -float(value), gradient @ (right / (1 - chance) - wrong / chance)


@dataclass(frozen=True)
class NoiseFit:
    counts: Counts
    parameters: np.ndarray
    loss: float = np.inf

    @property
    def sigma(self) -> float:
        return float(np.exp(self.parameters[0]))

    @property
    def bias(self) -> float:
        return float(self.parameters[1])

    @property
    def lapse(self) -> float:
        return float(np.exp(self.parameters[2]))

    @property
    def chances(self) -> np.ndarray:
        """Each row's fitted chance of an error."""
        return np.asarray(_chances(self.counts.potentials, self.parameters)[0][self.counts.index])

    @property
    def beats_a_flat_rate(self) -> bool:
        is_error = self.counts.is_error
        rate = is_error.mean().clip(1e-9, 1 - 1e-9)
        flat = -np.log(np.where(is_error, rate, 1 - rate)).sum()
        return bool(flat - self.loss >= LEAST_GAIN)

    def refined(self, log_sigma: float | None = None) -> "NoiseFit":
        """Return the nearest optimum, with σ held at `log_sigma` if that is given."""
        start, bounds = self.parameters.copy(), BOUNDS.copy()
        if log_sigma is not None:
            start[0] = bounds[0] = log_sigma
        # The likelihood is flat in the logarithm of a tiny lapse rate, which would stay tiny.
        start[2] = max(start[2], np.log(0.02 * self.counts.is_error.mean()))
        scale = np.array([1, np.exp(start[0]), 5, 5, 5])

        def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.counts.loss(scaled * scale)
            return value, gradient * scale

        found = minimize(loss, start / scale, jac=True, bounds=bounds / scale[:, None], tol=1e-8)
        return replace(self, parameters=found.x * scale, loss=float(found.fun))

    def _design_effect(self, units: np.ndarray) -> float:
        """Return the factor by which σ's variance grows because a unit's rows err together."""
        counts = self.counts
        chance, gradient = _chances(counts.potentials, self.parameters)
        scores = gradient[:, counts.index] / (chance[counts.index] - ~counts.is_error)
        influence = np.linalg.pinv(scores @ scores.T)[0] @ scores
        together = np.square(np.bincount(np.unique(units, return_inverse=True)[1], influence)).sum()
        return float(max(1, together / max(influence @ influence, 1e-300)))

    def sigma_interval(self, units: np.ndarray) -> tuple[float, float]:
        """Return the 95 % profile-likelihood interval, for rows labelled by independent `units`."""
        cutoff, centre = Z * np.sqrt(self._design_effect(units)), self.parameters[0]

        def end(limit: float) -> float:
            fits = {centre: self}

            def excess(log_sigma: float) -> float:
                if log_sigma not in fits:
                    nearest = min(fits, key=lambda known: abs(known - log_sigma))
                    fits[log_sigma] = fits[nearest].refined(log_sigma)
                return float(np.sqrt(2 * max(0, fits[log_sigma].loss - self.loss)) - cutoff)

            inner = centre
            for step in 0.05 * 2.0 ** np.arange(9):
                outer = centre + np.clip(limit - centre, -step, step)
                if excess(outer) > 0:
                    return float(np.exp(brentq(excess, inner, outer, xtol=step / 100)))
                inner = outer
            return float(np.exp(limit))

        return end(BOUNDS[0, 0]), end(BOUNDS[0, 1])


def fit_noise(potential: np.ndarray, is_error: np.ndarray) -> NoiseFit:
    """Refine the best start with few lapses and the best with many: both can be local optima."""
    counts, fits = Counts.of(potential, is_error), []
    for lapse in is_error.mean() * np.array([0.05, 0.6]):
        starts = [
            np.array([np.log(sigma), bias, np.log(lapse), outer, outer])
            for sigma, bias, outer in product(np.geomspace(0.005, 0.6, 8), BIAS_GRID, (0, 1))
        ]
        best = min(starts, key=lambda start: counts.loss(start)[0])
        fits.append(NoiseFit(counts, best).refined())
    return min(fits, key=lambda fit: fit.loss)
