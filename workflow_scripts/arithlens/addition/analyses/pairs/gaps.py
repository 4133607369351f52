"""The logit gap between a digit with and without one more carry, and what moves it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.addition.analyses.pairs.drawing import MinimalPairs
from arithlens.arithmetic.columns import carry, carry_bounds, carry_potential, raw_sum
from arithlens.stats.intervals import RESAMPLES, gain_summary, share_summary, summaries
from arithlens.stats.patch_effects import FEWEST_PAIRS
from arithlens.stats.seeds import stream

# Problems [count, operands] -> the ten digits' logits [count, 10] at the studied digit.
Reader = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Gaps:
    """For each pair, the `digits` without and with one more carry, and each problem's logit gap."""

    pairs: MinimalPairs
    digits: np.ndarray
    base: np.ndarray
    donor: np.ndarray

    @property
    def change(self) -> np.ndarray:
        return np.asarray(self.donor - self.base)


def contested_digits(pairs: MinimalPairs, place: int) -> np.ndarray:
    """Return the [pairs, 2] digits either side of the threshold that a pair crosses or nears."""
    if pairs.kind == "decides":
        lower = carry(pairs.base, place)
    else:
        middle = (carry_potential(pairs.base, place) + carry_potential(pairs.donor, place)) / 2
        least, greatest = carry_bounds(pairs.base)
        lower = (np.round(middle).astype(int) - 1).clip(least, greatest - 1)
    return np.asarray(((raw_sum(pairs.base, place) + lower)[:, None] + [0, 1]) % 10)


def measure_gaps(kinds: Sequence[MinimalPairs], place: int, read: Reader) -> list[Gaps]:
    """Measure the logit gaps of every pair. A problem that is in several pairs is read once."""
    sides = [side for pairs in kinds for side in (pairs.base, pairs.donor)]
    distinct, index = np.unique(np.vstack(sides), axis=0, return_inverse=True)
    logits = iter(np.split(read(distinct)[index], np.cumsum([len(side) for side in sides])))
    measured = []
    for pairs in kinds:
        digits = contested_digits(pairs, place)
        base, donor = (np.diff(np.take_along_axis(next(logits), digits, 1))[:, 0] for _ in range(2))
        measured.append(Gaps(pairs, digits, base, donor))
    return measured


def _draws(gaps: Gaps, place: int) -> dict[str, np.ndarray]:
    pairs, count = gaps.pairs, len(gaps.base)
    # Each kind has its own resamples, since its pairs are not those of the next column.
    rng = stream("bootstrap", pairs.kind, pairs.column, count)
    weights = np.vstack([np.ones(count), rng.multinomial(count, [1 / count] * count, RESAMPLES)])
    weights /= count
    if count < FEWEST_PAIRS:
        weights[1:] = np.nan
    draws = {"absolute_change": weights @ abs(gaps.change)}
    if pairs.kind == "decides":
        return draws | {
            "change": weights @ gaps.change,
            "flipped": weights @ ((gaps.donor > 0).astype(int) - (gaps.base > 0)),
            "both_right": weights @ ((gaps.donor > 0) & (gaps.base < 0)),
        }
    # The null's sum does not change, so its step is that of the first operand's digit.
    counted = slice(1 if pairs.kind == "same sum" else None)
    before, after = (
        raw_sum(side[:, counted], place - pairs.column) for side in (pairs.base, pairs.donor)
    )
    step = after - before
    return draws | {"slope": weights @ (step * gaps.change) / (weights @ step**2)}


def pairs_table(measured: Sequence[Gaps], place: int) -> pd.DataFrame:
    """Summarise each kind of pair.

    `weight` and `share` are a row's `slope` and `change` over those of the next column.
    """
    found = {(each.pairs.kind, each.pairs.column): _draws(each, place) for each in measured}
    table = []
    for gaps, ((kind, column), draws) in zip(measured, found.items(), strict=True):
        ratios = {}
        for name, of, against in (("weight", "slope", "redrawn"), ("share", "change", "decides")):
            if of in draws and (against, 1) in found:
                ratios[name] = _ratio(draws[of], found[against, 1][of])
        table.append({"kind": kind, "column": column, "n": len(gaps.base)})
        table[-1] |= summaries(draws | ratios)
        for name, summarise in (("flipped", gain_summary), ("both_right", share_summary)):
            if name in draws:
                table[-1] |= summarise(name, draws[name], len(gaps.base))
    return pd.DataFrame(table)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Return `top` over `bottom`, or NaN unless the effect in `bottom` is shown to exist."""
    return top / bottom if np.quantile(bottom, 0.025) > 0 else np.full_like(top, np.nan)
