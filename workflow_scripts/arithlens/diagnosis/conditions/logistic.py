"""Logistic regression with a normal prior, whose width the answers may choose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

INTERCEPT_SCALE = 5.0
LEAST_STEP, MOST_STEPS = 1e-4, 50


class Logistic(NamedTuple):
    """The `coefficients`, the intercept's first, with Laplace's approximation to their posterior.

    `evidence` is the log of the marginal likelihood.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    evidence: float

    def chances(self, design: np.ndarray) -> np.ndarray:
        return np.asarray(expit(self.coefficients[0] + design @ self.coefficients[1:]))

    def drawn(self, rng: np.random.Generator) -> "Logistic":
        """Return the model with coefficients that are drawn from the posterior."""
        shift = np.linalg.cholesky(self.covariance) @ rng.normal(size=len(self.coefficients))
        return self._replace(coefficients=self.coefficients + shift)


def fit_logistic(
    design: np.ndarray, flags: np.ndarray, weight: np.ndarray, scales: np.ndarray
) -> Logistic:
    """Fit by Newton's method. `scales` has the prior's deviation for each column of `design`.

    scikit-learn gives neither the covariance nor the evidence.
    """
    x, precision = np.c_[np.ones(len(design)), design], np.r_[INTERCEPT_SCALE, scales] ** -2.0
    sign = np.where(flags, 1, -1)

    def score(beta: np.ndarray) -> float:
        return float(weight @ log_expit(sign * (x @ beta)) - precision @ beta**2 / 2)

    beta = np.zeros(x.shape[1])
    for _ in range(MOST_STEPS):
        chances, last = expit(x @ beta), score(beta)
        curvature = (x.T * (weight * chances * (1 - chances))) @ x + np.diag(precision)
        step = np.linalg.solve(curvature, x.T @ (weight * (flags - chances)) - precision * beta)
        tries = (beta + step / 2**k for k in range(20))
        beta = next((tried for tried in tries if score(tried) >= last), beta)
        if score(beta) - last < LEAST_STEP:
            break
    volume = np.log(precision).sum() - np.linalg.slogdet(curvature)[1]
    return Logistic(beta, np.linalg.inv(curvature), score(beta) + volume / 2)


def best_logistic(
    design: np.ndarray, flags: np.ndarray, weight: np.ndarray, priors: Sequence[np.ndarray]
) -> Logistic:
    """Return the fit under whichever of the `priors` makes the answers likeliest."""
    fits = (fit_logistic(design, flags, weight, scales) for scales in priors)
    return max(fits, key=lambda fit: fit.evidence)
