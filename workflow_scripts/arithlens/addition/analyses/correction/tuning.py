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

    The rows are whole answers up to the first error, as `at_last_digit` gives them. A token that is
    no number is left as it is.
    """
    chosen = pd.DataFrame(NON_DIGIT, rows.index, list(policies))
    texts = (rows.lead + rows.digit.astype(str)).astype(object)
    so_far = texts.groupby(rows.problem).transform(pd.Series.cumsum)
    before = so_far.groupby(rows.problem).shift(fill_value="")
    if len(at := rows.index[rows.emitted != NON_DIGIT]):
        token = rows.lead[at] + rows.emitted[at].astype(str)
        step = Step(
            operands_of(rows.expression[at]),
            before[at].to_numpy(str),
            token.to_numpy(str),
            states[at],
            digit_logits[at],
            Prefix(),
        )
        every = np.arange(len(at))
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
