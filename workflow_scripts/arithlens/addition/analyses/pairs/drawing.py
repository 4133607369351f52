"""Pairs of problems that differ in one column to the right of the studied digit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from arithlens.addition.task.number_tokens import Groups
from arithlens.arithmetic.columns import carry, carry_bounds, raw_sum, sum_length
from arithlens.stats.seeds import stream

COLUMNS = (1, 2, 3)
# The third column of two operands decides in 1 draw of 400.
DRAWS = 4096


@dataclass(frozen=True)
class MinimalPairs:
    """`base` and `donor` are [pairs, operands], and differ `column` places right of the digit.

    `kind` is `redrawn` (that column is drawn afresh), `decides` (it alone gives the donor one more
    carry) or `same sum` (the null: its digits change and their sum does not).
    """

    kind: str
    column: int
    base: np.ndarray
    donor: np.ndarray


def _lengths(operands: np.ndarray) -> np.ndarray:
    """Return each operand's number of digits, with its sign."""
    return np.where(operands < 0, -1, 1) * sum_length(abs(operands)[..., None])


def like_problems(
    operands: np.ndarray, position: int, groups: Groups | None = None
) -> tuple[np.ndarray, int]:
    """Return the problems of the commonest shape whose earlier digits no carry can change.

    They share their signs and lengths, so a token has one role in all of them. The place of the
    studied digit is returned with them: with `groups`, that of the last in its token.
    """
    shapes = np.column_stack([_lengths(operands), sum_length(operands)])
    distinct, counts = np.unique(shapes, axis=0, return_counts=True)
    shape = distinct[counts.argmax()]
    if groups:
        position = groups.token_end(shape[-1], position)
    operands, place = operands[(shapes == shape).all(1)], int(shape[-1]) - 1 - position
    if place < 1:
        return operands[:0], 0
    low, high = (raw_sum(operands, place) + bound for bound in carry_bounds(operands))
    return operands[low // 10 == high // 10], place


def _redrawn(problems: np.ndarray, place: int, rng: np.random.Generator) -> np.ndarray:
    """Draw new digits at one place, in the operands that reach it. None gets a leading zero."""
    unit, size = 10**place, abs(problems)
    leads = (size < 10 * unit) & (place > 0)
    change = (rng.integers(leads.astype(int), 10) - size // unit % 10) * unit
    return np.where(problems < 0, -1, 1) * (size + change * (size >= unit))


def minimal_pairs(operands: np.ndarray, place: int, count: int, seed: int) -> list[MinimalPairs]:
    """Draw up to `count` pairs of each kind, from the first of `like_problems`."""

    def drawn(
        kind: str, column: int, accept: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> MinimalPairs:
        rng, found = stream(seed, "minimal pairs", kind, column), []
        for problem in operands[:count]:
            base = np.tile(problem, (DRAWS, 1))
            for between in range(1, column + 1) if kind == "decides" else ():
                base = _redrawn(base, place - between, rng)
            donor = _redrawn(base, place - column, rng)
            good = accept(base, donor)
            for side in (base, donor):
                good &= (sum_length(side) == sum_length(problem)) & (side.sum(1) >= 0)
            found += [(base[i], donor[i]) for i in np.flatnonzero(good)[:1]]
        pairs = np.array(found, dtype=np.int64).reshape(-1, 2, operands.shape[1])
        return MinimalPairs(kind, column, pairs[:, 0], pairs[:, 1])

    def other_sum(base: np.ndarray, donor: np.ndarray) -> np.ndarray:
        return np.asarray(base.sum(1) != donor.sum(1))

    def same_sum(base: np.ndarray, donor: np.ndarray) -> np.ndarray:
        return np.asarray(~other_sum(base, donor) & (base[:, 0] != donor[:, 0]))

    def one_more(base: np.ndarray, donor: np.ndarray) -> np.ndarray:
        return np.asarray(carry(donor, place) == carry(base, place) + 1)

    columns = [column for column in COLUMNS if column <= place]
    kinds = [drawn("redrawn", column, other_sum) for column in columns]
    # About half of the next column's redrawn pairs decide already, so none are run twice.
    kinds += [_deciding(kind, place) for kind in kinds[:1]]
    kinds += [drawn("decides", column, one_more) for column in columns[1:]]
    kinds += [drawn("same sum", column, same_sum) for column in columns[:1]]
    return [kind for kind in kinds if len(kind.base)]


def _deciding(pairs: MinimalPairs, place: int) -> MinimalPairs:
    """Return the pairs whose carries are one apart, turned so that the donor has the greater."""
    step = carry(pairs.donor, place) - carry(pairs.base, place)
    rises, kept = (step > 0)[:, None], abs(step) == 1
    base, donor = np.where(rises, pairs.base, pairs.donor), np.where(rises, pairs.donor, pairs.base)
    return MinimalPairs("decides", pairs.column, base[kept], donor[kept])
