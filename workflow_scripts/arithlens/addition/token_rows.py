"""Rows whose token holds several digits, as the analyses of single digits read them."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import NON_DIGIT, raw_sum
from arithlens.arithmetic.problems import operands_of
from arithlens.errors import InputError

NO_DIGITS = (
    "These states hold nothing on single digits. If the model's tokenizer merges digits in ways "
    "that depend on them, only its errors can be analysed: give its tasks `analyses: []`. If it "
    "cuts every number alike, an earlier release stored them: run the study again."
)


def at_last_digit(rows: pd.DataFrame) -> pd.DataFrame:
    """Return rows whose `digit`, `emitted` and `raw_sum` are those of their token's last digit.

    That is where the carry arrives. `lead` has the digits before it, as in a `Trace`, and `error`
    is still the whole token's.
    """
    if (rows.width == 1).all():
        return rows.assign(lead="")
    if "lead" not in rows:
        raise InputError(NO_DIGITS)
    return rows.assign(
        digit=rows.digit % 10,
        emitted=np.where(rows.emitted != NON_DIGIT, rows.emitted % 10, NON_DIGIT),
        raw_sum=raw_sum(operands_of(rows.expression), rows.place.to_numpy()),
    )


def holds_position(rows: pd.DataFrame, position: int) -> pd.Series:
    """Return which rows' tokens hold the digit at `position`."""
    return (rows.position - rows.width < position) & (position <= rows.position)
