"""Trying a rule's settings on stored states, which needs no pass of the model."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from arithlens.addition.decoding.loop import Policy, Step
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.arithmetic.problems import operands_of
from arithlens.models.cache import Prefix


def stored_choices(
    rows: pd.DataFrame, states: np.ndarray, digit_logits: np.ndarray, policies: Mapping[str, Policy]
) -> pd.DataFrame:
    """Return each policy's digit at each of `rows`, whose index points into the two arrays.

    The rows are whole answers up to the first error. A token that is no digit is left as it is.
    """
    chosen = pd.DataFrame(NON_DIGIT, rows.index, list(policies))
    written = rows.assign(step=rows.groupby("problem").cumcount())[rows.emitted != NON_DIGIT]
    for index, group in written.groupby("step"):
        at, every = group.index.to_numpy(), np.arange(len(group))
        before = rows.digit[(at[:, None] - np.arange(index, 0, -1)).flatten()].to_numpy()
        step = Step(
            index,
            operands_of(group.expression),
            before.reshape(len(group), index),
            states[at],
            digit_logits[at],
            group.emitted.to_numpy(),
            Prefix(),
        )
        chosen.loc[at] = np.column_stack([policy(step, every) for policy in policies.values()])
    return chosen


def settled_from(chosen: pd.DataFrame, unlimited: pd.Series) -> pd.Series:
    """Return whether each tolerance, narrowest first, and all wider ones act as no limit does."""
    return chosen.eq(unlimited, axis=0).all()[::-1].cummin()[::-1]


def most_right(chosen: pd.DataFrame, digits: pd.Series) -> str:
    """Return the column that gives most of the true `digits`, or the first of several."""
    return str(chosen.eq(digits[chosen.index], axis=0).sum().idxmax())


def tune_tolerance(
    grid: Iterable[float], choices: Callable[[dict[str, float]], pd.DataFrame], digits: pd.Series
) -> tuple[dict[str, float], pd.Series, str]:
    """Return the tolerances tried by name, which of them are settled, and the name of the best.

    `choices` gives the digits that named tolerances choose. While the widest is best and still
    limits the carry, the grid is taken twice as far.
    """
    tried = sorted(set(grid))
    while True:
        deltas = {f"delta {delta}": delta for delta in tried}
        chosen = choices(deltas | {"unlimited": np.inf})
        settled = settled_from(chosen[list(deltas)], chosen.unlimited)
        # Of the tolerances that act alike, the narrowest stands for all.
        distinct = settled.index[~settled.shift(fill_value=False)]
        best = most_right(chosen[distinct[::-1]], digits)
        if settled[best] or deltas[best] < tried[-1]:
            return deltas, settled, best
        tried += [round(tried[-1] * factor, 6) for factor in (1.25, 1.5, 1.75, 2)]
