"""Fitting the addition paper's bathtub to rows that a user has."""

import warnings

from numpy.typing import ArrayLike

from arithlens.diagnosis.error_models.bathtub import Bathtub, fit_with_chances


def warn_of_note(fit: Bathtub) -> None:
    if fit.note:
        warnings.warn(f"fit_bathtub: {fit.note}", stacklevel=3)


def fit_bathtub(
    potential: ArrayLike, is_error: ArrayLike, problem: ArrayLike | None = None
) -> Bathtub:
    """Fit the noise level to rows' carry `potential` and `is_error`, whether each was off by one.

    The fit allows for a bias, for unrelated errors, and for a model that writes no impossible
    carry. Give each row's `problem` if a problem has several. Gives a `Bathtub`.
    """
    fit = fit_with_chances(potential, is_error, problem)[0]
    warn_of_note(fit)
    return fit
