"""The digits of teacher-forced sums as rows, and pairs of them. Needs no torch."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import carry_bounds, carry_potential, raw_sum

# The share of the problems on which layers, directions, heads and weights are chosen.
TRAINING_SHARE = 0.6
# Problems [count, operands] and places [count] -> the ten digits' logits there [count, 10].
Reader = Callable[[np.ndarray, np.ndarray], np.ndarray]


def is_open(operands: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Return whether a digit can get a carry, and the digits written before it do not tell which.

    After a column that sums to 9, they do.
    """
    low, high = (raw_sum(operands, place) + bound for bound in carry_bounds(operands))
    return np.asarray((place > 0) & (operands.min(-1) >= 10**place) & (low // 10 == high // 10))


def digit_below(operands: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Return the digit that is right just below the threshold which the potential is nearest."""
    least, greatest = carry_bounds(operands)
    lower = (carry_potential(operands, place).round().astype(int) - 1).clip(least, greatest - 1)
    return np.asarray((raw_sum(operands, place) + lower) % 10)


def logit_gap(logits: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Return each row's logit of the digit with one more carry than `below`, minus its own."""
    digits = (np.asarray(below)[:, None] + [0, 1]) % 10
    return np.asarray(np.diff(np.take_along_axis(logits, digits, 1))[:, 0])


def column_digits(operands: np.ndarray, place: np.ndarray, column: int) -> np.ndarray:
    """Return the [rows, operands] digits `column` places right of `place`; 0 past the units."""
    at = np.asarray(place)[:, None] - column
    return np.asarray(operands // 10 ** at.clip(0) % 10 * (at >= 0))


def with_donors(
    rows: pd.DataFrame,
    alike: Sequence[str],
    accept: Callable[[pd.DataFrame, pd.DataFrame], pd.Series],
    rng: np.random.Generator,
    tries: int = 30,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return bases and their donors: for each row, another that is `alike` and is accepted.

    Rows for which none is found are left out.
    """
    donors, groups = np.full(len(rows), -1), rows.groupby(list(alike)).indices.values()
    base = rows.reset_index(drop=True)
    for _ in range(tries):
        drawn = np.arange(len(rows))
        for group in groups:
            drawn[group] = rng.choice(group, len(group))
        donor = base.iloc[drawn].reset_index(drop=True)
        fits = accept(base, donor) & (base.problem != donor.problem)
        donors = np.where((donors < 0) & fits, drawn, donors)
    return rows[donors >= 0], rows.iloc[donors[donors >= 0]]


def carry_direction(rows: pd.DataFrame, states: np.ndarray) -> np.ndarray:
    """Return the unit direction in which `states` follow the carry within each place.

    With two carries, that is the difference of their means.
    """
    direction = (rows.carry - rows.groupby("place").carry.transform("mean")).to_numpy() @ states
    return np.asarray(direction / (np.linalg.norm(direction) or 1))
