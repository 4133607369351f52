"""The arithmetic of one column of a sum, in integers. Operands are [..., operands] arrays.

A negative operand is subtracted: its digits count as negative, so that a borrow is a carry of -1.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

# What stands for a token that is not a digit.
NON_DIGIT = -1
OFF_BY_ONE = ("leakage", "hallucination")


def _unit(place: np.ndarray | int) -> np.ndarray:
    return np.asarray(10 ** np.asarray(place))[..., None]


def raw_sum(
    operands: np.ndarray, place: np.ndarray | int, width: np.ndarray | int = 1
) -> np.ndarray:
    """Return the sum without carry of the `width` columns that end at the place, read as one."""
    return np.asarray((np.sign(operands) * (abs(operands) // _unit(place) % _unit(width))).sum(-1))


def carry_potential(operands: np.ndarray, place: np.ndarray | int) -> np.ndarray:
    """Return the sum of everything to the right of the place, in units of that place."""
    return np.asarray(np.fmod(operands, _unit(place)).sum(-1) / _unit(place)[..., 0])


def carry(operands: np.ndarray, place: np.ndarray | int) -> np.ndarray:
    """Return the carry that the place receives, which is the floor of its potential."""
    return np.asarray(np.fmod(operands, _unit(place)).sum(-1) // _unit(place)[..., 0])


def carry_bounds(operands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the least and the greatest carry that a column of each problem can receive.

    An operand of 0 counts for nothing, so padding with zeros leaves them as they are.
    """
    return -(operands < 0).sum(-1), np.maximum((operands > 0).sum(-1) - 1, 0)


def sum_length(operands: np.ndarray) -> np.ndarray:
    return np.asarray(1 + (operands.sum(-1)[..., None] >= 10 ** np.arange(1, 19)).sum(-1))


def error_kind(digit: np.ndarray, emitted: np.ndarray, width: np.ndarray | int = 1) -> np.ndarray:
    """Label each digit `none`, `leakage` (one down), `hallucination` (up), `other` or `non_digit`.

    Values of `width` digits wrap round, so that 0 is one up from 9, and 000 from 999.
    """
    modulus = 10 ** np.asarray(width)
    offset = (emitted - digit) % modulus
    cases = [emitted == NON_DIGIT, offset == 0, offset == modulus - 1, offset == 1]
    return np.select(cases, ["non_digit", "none", *OFF_BY_ONE], "other")


def token_table(operands: np.ndarray, place: np.ndarray, width: np.ndarray) -> pd.DataFrame:
    """Return a row per problem, for the `width` digits of its sum that end at `place`."""
    total, length = operands.sum(1), sum_length(operands)
    return pd.DataFrame(
        {
            "position": length - 1 - place,
            "raw_sum": raw_sum(operands, place, width),
            "carry": carry(operands, place),
            "potential": carry_potential(operands, place),
            "digit": total // 10**place % 10**width,
            "place": place,
            "length": length,
            "previous": total // 10**place // 10**width % 10,
            "width": width,
        }
    )


def column_table(
    operands: np.ndarray, written: int, widths: Sequence[int] | None = None
) -> pd.DataFrame:
    """Return a row per problem and digit, for sums written with `written` digits.

    Position 0 is the sum's first digit, so a zero of padding before it has a negative position.
    With `widths`, a row is a token of so many digits, and has the position of its last.
    """
    width = np.array(widths or [1] * written)
    problem, index = np.indices((len(operands), len(width))).reshape(2, -1)
    rows = token_table(operands[problem], (written - width.cumsum())[index], width[index])
    rows.insert(0, "problem", problem)
    return rows
