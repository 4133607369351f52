"""Least squares in every resample at once."""

import numpy as np
from numpy.typing import ArrayLike


def coefficients(weights: np.ndarray, features: ArrayLike, target: ArrayLike) -> np.ndarray:
    """Return the [resamples, features] coefficients under `weights` [resamples, rows].

    A feature that never varies from 0 gets 0.
    """
    x, y = np.asarray(features, float), np.asarray(target, float)
    squares = (weights @ (x[:, :, None] * x[:, None]).reshape(len(x), -1)).reshape(
        -1, *2 * x.shape[1:]
    )
    products = weights @ (x * y[:, None])
    return np.asarray((np.linalg.pinv(squares, hermitian=True) @ products[..., None])[..., 0])
