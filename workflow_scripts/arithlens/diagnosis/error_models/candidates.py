"""The error models of whether a digit comes out one too low, right, or one too high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import carry, carry_bounds, carry_potential, raw_sum
from arithlens.diagnosis.error_models.chain import Chain
from arithlens.diagnosis.error_models.fit_check import repeats
from arithlens.diagnosis.error_models.fixed_rates import fixed_rates, flat_rates
from arithlens.diagnosis.error_models.names import (
    BATHTUB,
    BIASED,
    CHAIN,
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
# The log likelihood that a noise on only some digits must gain over every simpler error model.
PARTIAL_GAIN = 7.0


def signed_digits(rows: pd.DataFrame, operands: np.ndarray, leading: bool = False) -> pd.DataFrame:
    """Return the interior rows that are right or off by one, with the error models' predictors.

    `operands` is [rows, operands], padded with zeros. `first`, `second` and `third` are the raw
    sums of the columns to the right, and the third also stands for all that follow it. With
    `leading`, a sum's first digit counts too.
    """
    rows = rows.assign(row=np.arange(len(rows)))
    rows = rows[rows.error.isin(OUTCOMES)]
    rows = rows[rows.place > 0] if leading else interior(rows)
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
            "position": rows.position.to_numpy(),
            "width": rows.width.to_numpy(),
            "lowest": lowest,
            "highest": highest,
            "first": raw_sum(row_operands, place - 1),
            "second": raw_sum(row_operands, np.maximum(place - 2, 0)) * (place >= 2),
            "third": (10 * carry_potential(row_operands, np.maximum(place - 2, 0))).round(),
            "into_second": carry(row_operands, np.maximum(place - 2, 0)),
            "second_terms": terms(2),
            "third_terms": terms(3),
        }
    )


def column_kinds(digits: pd.DataFrame) -> np.ndarray:
    """Return what may shift each digit's bias: the terms in its later columns, and a subtraction.

    A model may allow for a column's being there without reading it. Were the bias the same at the
    tens, where there is no second column, that allowance would pass for a weight.
    """
    return np.asarray(np.c_[digits.second_terms, digits.third_terms, digits.lowest < 0], float)


def threshold_groups(
    digits: pd.DataFrame, mean_kind: np.ndarray, names: Sequence[str] | None = None
) -> dict[str, Groups]:
    """Return the digits' groups under each error model that has a threshold, or those in `names`.

    The main bias is that of a digit whose `column_kinds` are `mean_kind`.
    """
    biases = np.c_[np.ones(len(digits)), column_kinds(digits) - mean_kind]
    later = np.c_[digits.second, digits.third] / 10
    near = (digits["first"] / 10 - digits.carry).to_numpy()
    whole = (near + later @ TRUE_WEIGHTS).round(3)
    can_err = np.c_[digits.carry > digits.lowest, digits.carry < digits.highest]
    groups: dict[str, Callable[[], Groups]] = {
        BATHTUB: lambda: pool(whole, np.ones_like(can_err), biases[:, :0]),
        BIASED: lambda: pool(whole, can_err, biases),
        READER: lambda: pool(near, can_err, biases),
        FREE: lambda: pool(near, can_err, np.c_[biases, later]),
        CHAIN: lambda: Chain.of(digits, can_err, biases),
    }
    return {name: group() for name, group in groups.items() if names is None or name in names}


@dataclass(frozen=True)
class ErrorModels:
    """The digits, and their `groups` under each error model that has a threshold."""

    digits: pd.DataFrame
    groups: dict[str, Groups]

    @classmethod
    def of(cls, digits: pd.DataFrame) -> "ErrorModels":
        return cls(
            digits, threshold_groups(digits, column_kinds(digits).mean(0))
        )._partial_if_needed()

    def fit(self, used: np.ndarray) -> dict[str, Fit]:
        """Fit the error models that have a threshold to the digits marked `used`."""
        outcome = self.digits.outcome.to_numpy()
        counts = {name: groups.count(outcome, used) for name, groups in self.groups.items()}
        fits = {
            name: from_grid(self.groups[name], counts[name]) for name in (BATHTUB, BIASED, READER)
        }
        # Both are special cases of free weights, so it starts from the better.
        better, weights = max(
            [(fits[BIASED], TRUE_WEIGHTS), (fits[READER], (0.0, 0.0))], key=lambda s: s[0].score
        )
        # A chain gives nearly the biased bathtub's rates, at the same noise and bias.
        starts = {
            FREE: np.r_[better.parameters, weights],
            CHAIN: np.r_[fits[BIASED].parameters, 0],
        }
        return fits | {
            name: fit_threshold(self.groups[name], counts[name], start)
            for name, start in starts.items()
        }

    def chances(self, fits: dict[str, Fit], used: np.ndarray) -> dict[str, np.ndarray]:
        """Return each error model's probabilities of the outcomes, as [digits, 3].

        The two that have no threshold take their rates from the digits marked `used`.
        """
        found = {name: fit.chances[self.groups[name].of_row] for name, fit in fits.items()}
        found |= {FLAT: flat_rates(self.digits, used), DROPPED: fixed_rates(self.digits, used)}
        return {name: found[name] for name in ERROR_MODELS}

    def _partial_if_needed(self) -> "ErrorModels":
        """Let the noise reach only a share of the digits, if the errors clearly call for that.

        Where most digits are exact, the error model that can best imitate that would win otherwise.
        The paper's bathtub stays as the paper has it.
        """
        outcome, every = self.digits.outcome.to_numpy(), np.ones(len(self.digits), bool)
        partial = {
            name: replace(groups, is_partial=name != BATHTUB)
            for name, groups in self.groups.items()
        }
        chances = [fixed_rates(self.digits, every), flat_rates(self.digits, every)]
        for groups in (self.groups[BIASED], self.groups[READER], partial[BIASED]):
            chances.append(from_grid(groups, groups.count(outcome, every)).chances[groups.of_row])
        *whole, in_part = (np.log(p[every, outcome]).sum() for p in chances)
        is_needed = (in_part - max(whole)) / repeats(self.digits) > PARTIAL_GAIN
        return replace(self, groups=partial) if is_needed else self
