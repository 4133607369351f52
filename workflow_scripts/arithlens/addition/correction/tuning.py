"""Trying a rule's settings on stored states, which needs no pass of the model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from arithlens.addition.columns import NON_DIGIT
from arithlens.addition.correction.decoding import Policy, Step
from arithlens.addition.problems import operands_of
from arithlens.models.cache import Prefix


def stored_choices(
    rows: pd.DataFrame, states: np.ndarray, digit_logits: np.ndarray, policies: Mapping[str, Policy]
) -> pd.DataFrame:
    """Each policy's digit at each of `rows`, whose index numbers the rows of the two arrays.

    The rows are whole answers up to the first error. A token that is no digit is left as it is.
    """
    chosen = pd.DataFrame(NON_DIGIT, rows.index, list(policies))
    written = rows.assign(step=rows.groupby("problem").cumcount())[rows.emitted != NON_DIGIT]
    for index, own in written.groupby("step"):
        at, every = own.index.to_numpy(), np.arange(len(own))
        before = rows.digit[(at[:, None] - np.arange(index, 0, -1)).flatten()].to_numpy()
        step = Step(
            index,
            operands_of(own.expression),
            before.reshape(len(own), index),
            states[at],
            digit_logits[at],
            own.emitted.to_numpy(),
            Prefix(),
        )
        chosen.loc[at] = np.column_stack([policy(step, every) for policy in policies.values()])
    return chosen


def settled_from(chosen: pd.DataFrame, unlimited: pd.Series) -> pd.Series:
    """For each tolerance, narrowest first: whether it and all wider ones act as no limit does."""
    return chosen.eq(unlimited, axis=0).all()[::-1].cummin()[::-1]
