"""Fitting a model that perceives a potential with noise, and takes its floor as the carry.

The parameters are the noise's logarithm, the log odds of a lapse on each side, the log odds that
a digit is estimated at all, and then one coefficient for each feature that shifts the perceived
potential. The first feature is the bias.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax

# Potentials are pooled to three decimals, so less noise than this would fit the rounding.
LEAST_SIGMA = 0.002
SIGMA_GRID = (0.01, 0.03, 0.1, 0.3, 1.0)
BIAS_GRID = (-0.5, -0.2, -0.05, 0.0, 0.05, 0.15, 0.3, 0.6)
NOISY_SHARE, FIRST_FEATURE = 3, 4
# A fit ends when a step gains fewer nats than this in all.
LEAST_STEP, MOST_STEPS = 0.005, 60


@dataclass(frozen=True)
class Groups:
    """Groups of digits that an error model cannot tell apart, and so fits together.

    `gap` is the perceived potential less the true carry, before any feature shifts it. `can_err`
    [groups, 2] says whether the carry can come out too low, and too high. `of_row` is each digit's
    group. If `is_partial`, only a share of the digits is estimated, and the others are exact.
    """

    gap: np.ndarray
    can_err: np.ndarray
    features: np.ndarray
    of_row: np.ndarray
    is_partial: bool = field(default=False, kw_only=True)

    @property
    def size(self) -> int:
        """The number of parameters."""
        return int(FIRST_FEATURE + self.features.shape[1])

    def noisy_share(self, parameters: np.ndarray) -> float:
        return float(expit(parameters[NOISY_SHARE])) if self.is_partial else 1.0

    def _z_scores(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        sigma = LEAST_SIGMA + np.exp(parameters[0])
        gap = self.gap + self.features @ parameters[FIRST_FEATURE:]
        return sigma, np.c_[-gap, gap - 1] / sigma

    def crossings(self, parameters: np.ndarray) -> np.ndarray:
        """Return the chances that noise makes the carry too low and too high, as [groups, 2]."""
        return np.asarray(ndtr(self._z_scores(parameters)[1]) * self.can_err)

    def crossing_slopes(self, parameters: np.ndarray) -> np.ndarray:
        """Return the derivatives of `crossings`, as [2, parameters, groups]."""
        sigma, z = self._z_scores(parameters)
        density = self.can_err * np.exp(-(z**2) / 2) / (np.sqrt(2 * np.pi) * sigma)
        slopes = np.zeros((2, self.size, len(z)))
        for side, sign in enumerate((-1, 1)):
            slopes[side, 0] = -density[:, side] * z[:, side] * (sigma - LEAST_SIGMA)
            slopes[side, FIRST_FEATURE:] = sign * density[:, side] * self.features.T
        return slopes

    def count(self, outcome: np.ndarray, used: np.ndarray) -> np.ndarray:
        flat = np.bincount((3 * self.of_row + outcome)[used], minlength=3 * len(self.gap))
        return flat.reshape(-1, 3).astype(float)


def pool(gap: np.ndarray, can_err: np.ndarray, features: np.ndarray) -> Groups:
    table = pd.DataFrame(np.c_[gap, can_err, features])
    of_row = table.groupby(list(table)).ngroup().to_numpy()
    first = np.unique(of_row, return_index=True)[1]
    return Groups(gap[first], can_err[first], features[first], of_row)


@dataclass(frozen=True)
class Fit:
    """A fitted error model.

    `score` is the log likelihood plus the log prior, and `chances` is [groups, 3].
    """

    parameters: np.ndarray
    score: float
    chances: np.ndarray

    @property
    def sigma(self) -> float:
        return float(LEAST_SIGMA + np.exp(self.parameters[0]))

    @property
    def bias(self) -> float:
        return float(np.r_[self.parameters[FIRST_FEATURE:], 0][0])

    @property
    def lapse(self) -> float:
        """The rate of errors that ignore the potential, in both directions together."""
        return float(_lapses(self.parameters)[:2].sum())


def _lapses(parameters: np.ndarray) -> np.ndarray:
    """Return the rates of lapsing low, lapsing high and neither."""
    return np.asarray(softmax(np.r_[parameters[1:3], 0]))


def _prior(parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the log prior, its gradient and its curvature.

    The prior is half a digit of each outcome, and wide normals. It weighs about as much as one
    digit, and settles what the digits leave open.
    """
    lapses = _lapses(parameters)
    precision = np.r_[0.25, 0, 0, 0.25, np.ones(len(parameters) - FIRST_FEATURE)]
    distance = np.r_[parameters[0] - np.log(0.1), parameters[1:]]
    gradient, curvature = -precision * distance, np.diag(precision)
    gradient[1:3] = 0.5 - 1.5 * lapses[:2]
    curvature[1:3, 1:3] = 1.5 * (np.diag(lapses[:2]) - np.outer(lapses[:2], lapses[:2]))
    return (np.log(lapses).sum() - precision @ distance**2) / 2, gradient, curvature


def chances_of(groups: Groups, parameters: np.ndarray) -> np.ndarray:
    """Return the chances that a digit is one too low, right and one too high, as [groups, 3]."""
    lapses = _lapses(parameters)
    sides = lapses[:2] + lapses[2] * groups.noisy_share(parameters) * groups.crossings(parameters)
    return np.asarray(np.c_[sides[:, 0], 1 - sides[:, 0] - sides[:, 1], sides[:, 1]].clip(1e-12))


def evaluate(groups: Groups, counts: np.ndarray, parameters: np.ndarray) -> Fit:
    chances = chances_of(groups, parameters)
    return Fit(parameters, float(np.vdot(counts, np.log(chances)) + _prior(parameters)[0]), chances)


def slopes(groups: Groups, fit: Fit) -> np.ndarray:
    """Return the derivatives of the outcomes' probabilities, as [3, parameters, groups]."""
    lapses, found = _lapses(fit.parameters), np.empty((3, groups.size, len(groups.gap)))
    share = groups.noisy_share(fit.parameters)
    found[::2] = lapses[2] * share * groups.crossing_slopes(fit.parameters)
    found[::2, NOISY_SHARE] = (1 - share) * (fit.chances[:, ::2] - lapses[:2]).T
    for side, outcome in enumerate((0, 2)):
        found[outcome, 1:3] = lapses[:2, None] * (
            np.eye(2)[side, :, None] - fit.chances[:, outcome]
        )
    found[1] = -found[0] - found[2]
    return found


def curvature(groups: Groups, counts: np.ndarray, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient of the score, and the Fisher information."""
    _, gradient, information = _prior(fit.parameters)
    sizes = counts.sum(1)
    for slope, count, chance in zip(slopes(groups, fit), counts.T, fit.chances.T, strict=True):
        gradient += slope @ (count / chance)
        information += (slope * (sizes / chance)) @ slope.T
    return gradient, information


def fit_threshold(
    groups: Groups, counts: np.ndarray, start: np.ndarray, fixed: int | None = None
) -> Fit:
    """Maximise the score from `start`, holding the parameter `fixed` at its value.

    This uses Fisher scoring for its speed: a model comparison needs dozens of fits.
    """
    fit, moved = evaluate(groups, counts, start), np.arange(len(start)) != fixed
    for _ in range(MOST_STEPS):
        gradient, information = curvature(groups, counts, fit)
        step = np.zeros_like(start)
        step[moved] = np.linalg.solve(information[np.ix_(moved, moved)], gradient[moved])
        step /= max(1, abs(step).max())
        tries = (evaluate(groups, counts, fit.parameters + step / 3**k) for k in range(8))
        last, fit = fit, next((found for found in tries if found.score > fit.score), fit)
        if fit.score - last.score < LEAST_STEP:
            break
    return fit


def from_grid(groups: Groups, counts: np.ndarray) -> Fit:
    """Fit from the best start on a coarse grid: little and much noise can both be local optima."""
    below, right, above = counts.sum(0) + 1
    size = groups.size
    odds = np.log([below, above]) - np.log(2 * right)
    biases = BIAS_GRID if size > FIRST_FEATURE else [0.0]
    starts = [
        np.r_[np.log(sigma), odds, 0, bias, np.zeros(size)][:size]
        for sigma, bias in product(SIGMA_GRID, biases)
    ]
    best = max(starts, key=lambda start: evaluate(groups, counts, start).score)
    return fit_threshold(groups, counts, best)
