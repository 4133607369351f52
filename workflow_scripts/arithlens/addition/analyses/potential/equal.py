"""The test of equal potentials: what the second column does to the logit gap. Needs no torch.

A potential is ten times the next column's sum plus the second column's, so the second acts as a
ramp, and at every sum of the next. In any chain, it acts as a step between 9 and 10.
"""

import itertools
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from arithlens.addition.carry.rows import Reader, is_open, logit_gap
from arithlens.arithmetic.columns import raw_sum, sum_length
from arithlens.arithmetic.problems import has_kind
from arithlens.errors import InputError
from arithlens.settings.addition import Kind
from arithlens.stats.intervals import resample, summaries, summary
from arithlens.stats.patch_effects import LEAST_GAP
from arithlens.stats.seeds import stream

# A context's six sums: what is added to its next column's sum, and its second column's sum. The
# third and fourth have the potentials of the fifth and sixth.
VARIANTS = np.array([(0, 2), (0, 6), (0, 12), (0, 16), (1, 2), (1, 6)])
# The next column's sum less the threshold, which is 10 with two operands.
OFFSETS = np.arange(-5, 3)
# At these, a chain that looks ahead may have to read the second column.
NEAR = (-2, -1)
# Draws for each context.
MOST_TRIES = 5000


@cache
def _columns(operands: int, total: int) -> np.ndarray:
    """Return up to a few thousand ways in which the operands' digits can sum to `total`."""
    if operands <= 4:
        digits = np.array(list(itertools.product(range(10), repeat=operands)))
        return np.asarray(digits[digits.sum(1) == total])
    units = np.full(operands, 9)
    return stream("columns", total).multivariate_hypergeometric(units, total, 4096)


def _with_column(problem: np.ndarray, place: int, digits: np.ndarray) -> np.ndarray:
    return np.asarray(problem + (digits - problem // 10**place % 10) * 10**place)


def draw_contexts(
    operands: int,
    digits: int,
    count: int,
    seed: int,
    kind: Kind = "add",
    widths: Callable[[int], list[int]] = lambda length: [1] * length,
) -> pd.DataFrame:
    """Return six rows for each context, which differ only in the two columns right of a `place`.

    That place ends a token. `widths` gives the digits in each token of a sum of some length.
    """
    rng, rows = stream(seed, "equal potentials"), list[tuple[object, ...]]()
    for tries in itertools.count():
        if (context := len(rows) // len(VARIANTS)) == count:
            break
        if tries > MOST_TRIES * (1 + context):
            raise InputError(
                f"In these sums of {digits} digits, no token ends two or more columns before the "
                "units. Give the test longer operands."
            )
        problem = rng.integers(10 ** (digits - 1), 10**digits, operands)
        # The first column has no zeros, so it is used only if there is no other.
        place, offset = int(rng.integers(2, max(3, digits - 1))), OFFSETS[context % len(OFFSETS)]
        total = 10 * int(rng.integers(1, operands)) + offset
        if total + 1 > 9 * operands:
            continue
        lower = rng.choice(_columns(operands, total))
        raised = lower + (np.arange(operands) == rng.choice(np.flatnonzero(lower < 9)))
        seconds = {s: rng.choice(_columns(operands, s)) for s in np.unique(VARIANTS[:, 1]).tolist()}
        nexts = [_with_column(problem, place - 1, column) for column in (lower, raised)]
        sums = np.array([_with_column(nexts[more], place - 2, seconds[s]) for more, s in VARIANTS])
        places = np.full(len(sums), place)
        length, is_usable = sum_length(sums), is_open(sums, places) & has_kind(sums, digits, kind)
        if (
            is_usable.all()
            and np.ptp(length) == 0
            and length[0] - place in np.cumsum(widths(length[0]))
        ):
            below = (raw_sum(problem, place) + (total - offset) // 10 - 1) % 10
            rows += [(context, offset, place, below, each) for each in sums]
    return pd.DataFrame(rows, columns=["context", "offset", "place", "below", "operands"])


def measure_gaps(contexts: pd.DataFrame, read: Reader) -> np.ndarray:
    """Return the logit gap at each context's threshold: [contexts, 6]."""
    logits = read(np.stack(contexts.operands.tolist()), contexts.place.to_numpy())
    return logit_gap(logits, contexts.below.to_numpy()).reshape(-1, len(VARIANTS))


def chain_logits(problems: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Read as a chain that looks ahead would, which is the null.

    It is surer the further the next column is from the threshold, and reads the second column only
    where that can decide.
    """
    nexts, seconds = (raw_sum(problems, places - column) for column in (1, 2))
    lower = ((nexts + 5) // 10).clip(1, problems.shape[1] - 1) - 1
    margin = nexts - 10 * lower - 9.5
    margin += np.where(margin == -0.5, seconds >= 10, 0)
    logits = np.zeros((len(problems), 10))
    logits[np.arange(len(problems)), (raw_sum(problems, places) + lower + 1) % 10] = margin
    return logits


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Return `top` over `bottom`, or NaN unless the effect in `bottom` is shown to exist."""
    is_shown = np.quantile(bottom, 0.025) > LEAST_GAP
    return np.asarray(top / np.where(is_shown & (bottom != 0), bottom, np.nan))


def potential_tables(contexts: pd.DataFrame, gaps: np.ndarray) -> dict[str, pd.DataFrame]:
    """Return the two ratios that are 1 for a potential, and the mean gaps behind them.

    `trade` is the effect of 10 in the second column over that of 1 in the next, away from the
    threshold. `ramp` is the second column's slope on either side of 10 over its slope across.
    """
    offset, weights = contexts.offset.to_numpy()[:: len(VARIANTS)], resample(np.arange(len(gaps)))
    by_second = (gaps[:, 2:4] - gaps[:, :2]).mean(1)
    by_next = (gaps[:, 4:] - gaps[:, :2]).mean(1)
    within = (gaps[:, [1, 3]] - gaps[:, [0, 2]]).mean(1)
    away = ~np.isin(offset, NEAR)
    test = {
        "trade": ratio(weights @ (away * by_second), weights @ (away * by_next)),
        "ramp": ratio(weights @ within / 4, weights @ by_second / 10),
    }

    def mean(values: np.ndarray, where: np.ndarray, **labels: object) -> dict[str, object]:
        draws = resample(np.arange(where.sum())) @ values[where] / where.sum()
        return {**labels, "n": int(where.sum()), **summary("change", draws)}

    everywhere, centred = np.ones(len(gaps), bool), gaps - gaps[:, :4].mean(1, keepdims=True)
    curves = [
        mean(centred[:, index], everywhere, curve="second column's sum", at=VARIANTS[index, 1])
        for index in range(4)
    ]
    curves += [
        mean(values, offset == at, curve=name, at=10 + at)
        for name, values in (("second column + 10", by_second), ("next column + 1", by_next))
        for at in np.unique(offset)
    ]
    return {
        "addition_equal_potentials": pd.DataFrame([{"n": len(gaps), **summaries(test)}]),
        "addition_potential_gaps": pd.DataFrame(curves),
    }
