"""How far ahead a model reads: each column's weight, and the cases that a later column decides."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from arithlens.diagnosis.error_models.candidates import ErrorModels
from arithlens.diagnosis.error_models.names import FREE
from arithlens.diagnosis.error_models.thresholds import (
    FIRST_FEATURE,
    Fit,
    curvature,
    fit_threshold,
    slopes,
)
from arithlens.stats.proportions import Z, rate_difference, rate_summary

LATER = {2: "second", 3: "third"}
# An interval that has not closed this far from its estimate is given as infinite.
WIDEST = 2.0


def column_weights(models: ErrorModels | None = None, fit: Fit | None = None) -> pd.DataFrame:
    """Return the weights of the second and third columns to the right, with their intervals.

    A weight is NaN if there is no `fit` of free weights, or no problem has that column.
    """
    rows = []
    for column, name in LATER.items():
        weight = low = high = np.nan
        if models and fit and models.digits[name].any():
            index = len(fit.parameters) + column - 4
            weight, (low, high) = fit.parameters[index], _profile_interval(models, fit, index)
        rows.append({"column": column, "weight": weight, "weight_low": low, "weight_high": high})
    return pd.DataFrame(rows)


def _profile_interval(models: ErrorModels, fit: Fit, index: int) -> tuple[float, float]:
    """Return the 95 % profile-likelihood interval of the parameter `index`.

    Unlike a standard error, this stays honest for a model with hardly any noise. It is widened if
    whole problems vary more than independent digits would.
    """
    groups, digits = models.groups[FREE], models.digits
    outcome, group = digits.outcome.to_numpy(), groups.of_row
    counts = groups.count(outcome, np.ones(len(digits), dtype=bool))
    direction = np.linalg.inv(curvature(groups, counts, fit)[1])[index]
    influence = (direction @ slopes(groups, fit))[outcome, group] / fit.chances[group, outcome]
    variance = np.square(np.bincount(digits.unit, influence)).sum()
    cutoff = Z * np.sqrt(max(1, variance / direction[index]))

    def end(sign: int) -> float:
        found = {0.0: fit.parameters}

        @cache
        def excess(shift: float) -> float:
            if not shift:
                return -cutoff
            nearest = min(found, key=lambda known: abs(known - shift))
            start = found[nearest] + sign * (shift - nearest) * direction / direction[index]
            start[:FIRST_FEATURE] = found[nearest][:FIRST_FEATURE]
            refit = fit_threshold(groups, counts, start, index)
            found[shift] = refit.parameters
            return float(np.sqrt(2 * max(0, fit.score - refit.score)) - cutoff)

        inner, outer = 0.0, min(0.05, 1.1 * cutoff * np.sqrt(direction[index]))
        while excess(outer) < 0:
            inner, outer = outer, 2 * outer
            if outer > WIDEST:
                return sign * np.inf
        return float(fit.parameters[index] + sign * brentq(excess, inner, outer, xtol=outer / 50))

    return end(-1), end(1)


def open_cases(digits: pd.DataFrame) -> pd.DataFrame:
    """Return how often a carry is written, by whether one is due, where one column decides it.

    The second column decides where the first sums to 9, and the third where both do. In a
    subtraction they sum to 0, and the carry is a borrow. This assumes no error model.
    """
    sign, modulus = np.where(digits.lowest < 0, -1, 1), 10**digits.width
    nearer = {1: 0 * digits["first"], 2: digits["first"], 3: 10 * digits["first"] + digits.second}
    rows = []
    for column, seen in nearer.items():
        unit = 10 ** (column - 1)
        settled = seen // unit
        comes = sign * (digits.carry - settled)
        written = comes + sign * (digits.outcome - 1)
        # Where the digit's own column passes the carry on, the digit before it gives it away.
        column_sum = digits.raw_sum + settled
        absorbs_carry = column_sum // modulus == (column_sum + sign) // modulus
        is_open = ((seen + sign) // unit != settled) & absorbs_carry
        kept = is_open & (digits.place >= column) & comes.isin([0, 1]) & written.isin([0, 1])
        if_none, if_one = (
            rate_summary(name, digits.unit[kept & where], written[kept & where])
            for name, where in (("if_none", comes == 0), ("if_one", comes == 1))
        )
        difference = rate_difference("difference", if_one, if_none)
        rows.append({"column": column, "n": int(kept.sum()), **if_none, **if_one, **difference})
    return pd.DataFrame(rows)


def columns_read(weights: pd.DataFrame, cases: pd.DataFrame) -> int:
    """Return how many successive columns the model is shown to read.

    The evidence for a column is its weight or, if it has none, its row of `open_cases`.
    """
    evidence = weights.set_index("column").weight_low.combine_first(
        cases.set_index("column").difference_low
    )
    return int((evidence.sort_index() > 0).cumprod().sum())
