"""Rows whose token holds several digits, as the analyses of single digits read them."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import NON_DIGIT, raw_sum
from arithlens.arithmetic.problems import operands_of


def at_last_digit(rows: pd.DataFrame) -> pd.DataFrame:
    """Return rows whose `digit`, `emitted` and `raw_sum` are those of their token's last digit.

    That is where the carry arrives. `lead` has the digits that the model wrote before it in the
    token, and `error` is still the whole token's.
    """
    if (rows.width == 1).all():
        return rows.assign(lead="")
    is_number = rows.emitted != NON_DIGIT
    token = rows.emitted.where(is_number & (rows.emitted < 10**rows.width), rows.digit)
    return rows.assign(
        lead=[str(value).zfill(width)[:-1] for value, width in zip(token, rows.width, strict=True)],
        digit=rows.digit % 10,
        emitted=np.where(is_number, rows.emitted % 10, NON_DIGIT),
        raw_sum=raw_sum(operands_of(rows.expression), rows.place.to_numpy()),
    )


def holds_position(rows: pd.DataFrame, position: int) -> pd.Series:
    """Return which rows' tokens hold the digit at `position`."""
    return (rows.position - rows.width < position) & (position <= rows.position)
