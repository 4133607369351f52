"""The arithmetic of one column of a sum, in integers. Operands are [..., operands] arrays.

A negative operand is subtracted: its digits count as negative, so that a borrow is a carry of -1.
"""

import numpy as np
import pandas as pd

# What stands for a token that is not a digit.
NON_DIGIT = -1
OFF_BY_ONE = ("leakage", "hallucination")


def _unit(place: np.ndarray | int) -> np.ndarray:
    return np.asarray(10 ** np.asarray(place))[..., None]


def raw_sum(operands: np.ndarray, place: np.ndarray | int) -> np.ndarray:
    return np.asarray((np.sign(operands) * (abs(operands) // _unit(place) % 10)).sum(-1))


def carry_potential(operands: np.ndarray, place: np.ndarray | int) -> np.ndarray:
    """Everything to the right of the place, in units of that place."""
    return np.asarray(np.fmod(operands, _unit(place)).sum(-1) / _unit(place)[..., 0])


def carry(operands: np.ndarray, place: np.ndarray | int) -> np.ndarray:
    """The floor of the potential."""
    return np.asarray(np.fmod(operands, _unit(place)).sum(-1) // _unit(place)[..., 0])


def carry_bounds(operands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest carry that a column of each problem can receive."""
    subtracted = (operands < 0).sum(-1)
    return -subtracted, operands.shape[-1] - subtracted - 1


def lookahead_carry(operands: np.ndarray, place: np.ndarray, columns: int) -> np.ndarray:
    """The carry as it seems to a reader of only the next `columns` columns."""
    return carry(operands - np.fmod(operands, _unit(np.maximum(place - columns, 0))), place)


def sum_length(operands: np.ndarray) -> np.ndarray:
    return np.asarray(1 + (operands.sum(-1)[..., None] >= 10 ** np.arange(1, 19)).sum(-1))


def error_kind(digit: np.ndarray, emitted: np.ndarray) -> np.ndarray:
    """`none`; `leakage` or `hallucination` (one down or up, modulo 10); `other`; `non_digit`."""
    offset = (emitted - digit) % 10
    cases = [emitted == NON_DIGIT, offset == 0, offset == 9, offset == 1]
    return np.select(cases, ["non_digit", "none", *OFF_BY_ONE], "other")


def column_table(operands: np.ndarray, written: int) -> pd.DataFrame:
    """A row per problem and digit, for sums written with `written` digits.

    Position 0 is the sum's first digit, so a zero of padding before it has a negative position.
    """
    problem, index = np.indices((len(operands), written)).reshape(2, -1)
    own, place = operands[problem], written - 1 - index
    total, length = own.sum(1), sum_length(own)
    return pd.DataFrame(
        {
            "problem": problem,
            "position": length - 1 - place,
            "raw_sum": raw_sum(own, place),
            "carry": carry(own, place),
            "potential": carry_potential(own, place),
            "digit": total // 10**place % 10,
            "place": place,
            "length": length,
            "previous": total // 10**place // 10 % 10,
        }
    )
