"""Six error models of whether an interior digit comes out one too low, right, or one too high."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import carry_bounds, carry_potential, raw_sum
from arithlens.diagnosis.error_models.names import (
    BATHTUB,
    BIASED,
    DROPPED,
    ERROR_MODELS,
    FLAT,
    FREE,
    READER,
    TRUE_WEIGHTS,
)
from arithlens.diagnosis.error_models.thresholds import Fit, Groups, fit_threshold, from_grid, pool
from arithlens.diagnosis.scoring import interior

OUTCOMES = ("leakage", "none", "hallucination")


def signed_digits(rows: pd.DataFrame, operands: np.ndarray) -> pd.DataFrame:
    """Return the interior rows that are right or off by one, with the error models' predictors.

    `operands` is [rows, operands], padded with zeros. `first`, `second` and `third` are the raw
    sums of the columns to the right, and the third also stands for all that follow it.
    """
    rows = rows.assign(row=np.arange(len(rows)))
    rows = interior(rows[rows.error.isin(OUTCOMES)])
    row_operands, place = operands[rows.row], rows.place.to_numpy()
    lowest, highest = carry_bounds(row_operands)

    def terms(column: int) -> np.ndarray:
        """Count the operands that have a digit in that column, a subtracted one as -1."""
        present = abs(row_operands) >= 10 ** np.maximum(place - column, 0)[:, None]
        return np.asarray((np.sign(row_operands) * present).sum(1) * (place >= column))

    return pd.DataFrame(
        {
            # A problem that is asked twice is one piece of evidence.
            "unit": pd.DataFrame(row_operands).groupby(list(range(row_operands.shape[1]))).ngroup(),
            "outcome": pd.Index(OUTCOMES).get_indexer(rows.error),
            **{name: rows[name].to_numpy() for name in ("place", "raw_sum", "carry", "potential")},
            "width": rows.width.to_numpy(),
            "lowest": lowest,
            "highest": highest,
            "first": raw_sum(row_operands, place - 1),
            "second": raw_sum(row_operands, np.maximum(place - 2, 0)) * (place >= 2),
            "third": (10 * carry_potential(row_operands, np.maximum(place - 2, 0))).round(),
            "second_terms": terms(2),
            "third_terms": terms(3),
        }
    )


@dataclass(frozen=True)
class ErrorModels:
    """The digits, and their `groups` under each error model that has a threshold."""

    digits: pd.DataFrame
    groups: dict[str, Groups]

    @classmethod
    def of(cls, digits: pd.DataFrame) -> "ErrorModels":
        # A model may allow for a column's being there without reading it. Were the bias the same
        # at the tens, where there is no second column, that allowance would pass for a weight.
        kinds = np.c_[digits.second_terms, digits.third_terms, digits.lowest < 0].astype(float)
        biases = np.c_[np.ones(len(digits)), kinds - kinds.mean(0)]
        later = np.c_[digits.second, digits.third] / 10
        near = (digits["first"] / 10 - digits.carry).to_numpy()
        whole = (near + later @ TRUE_WEIGHTS).round(3)
        can_err = np.c_[digits.carry > digits.lowest, digits.carry < digits.highest]
        return cls(
            digits,
            {
                BATHTUB: pool(whole, np.ones_like(can_err), biases[:, :0]),
                BIASED: pool(whole, can_err, biases),
                READER: pool(near, can_err, biases),
                FREE: pool(near, can_err, np.c_[biases, later]),
            },
        )

    def fit(self, used: np.ndarray) -> dict[str, Fit]:
        """Fit the four error models that have a threshold to the digits marked `used`."""
        outcome = self.digits.outcome.to_numpy()
        counts = {name: groups.count(outcome, used) for name, groups in self.groups.items()}
        fits = {
            name: from_grid(self.groups[name], counts[name]) for name in (BATHTUB, BIASED, READER)
        }
        # Both are special cases of free weights, so it starts from the better.
        better, weights = max(
            [(fits[BIASED], TRUE_WEIGHTS), (fits[READER], (0.0, 0.0))], key=lambda s: s[0].score
        )
        start = np.r_[better.parameters, weights]
        return fits | {FREE: fit_threshold(self.groups[FREE], counts[FREE], start)}

    def chances(self, fits: dict[str, Fit], used: np.ndarray) -> dict[str, np.ndarray]:
        """Return each error model's probabilities of the outcomes, as [digits, 3].

        The two that have no threshold take their rates from the digits marked `used`.
        """
        outcome = self.digits.outcome.to_numpy()

        def rates(group: np.ndarray) -> np.ndarray:
            counts = np.full((group.max() + 1, 3), 0.5)
            np.add.at(counts, (group[used], outcome[used]), 1)
            return np.asarray((counts / counts.sum(1, keepdims=True))[group])

        # No carry means another thing in a subtraction, where the other choice is a borrow.
        by_carry = pd.factorize(2 * self.digits.carry + (self.digits.lowest < 0))[0]
        found = {name: fit.chances[self.groups[name].of_row] for name, fit in fits.items()}
        found |= {FLAT: rates(np.zeros_like(outcome)), DROPPED: rates(by_carry)}
        return {name: found[name] for name in ERROR_MODELS}
