"""What each head brings of the carry, where it looks, and how it weighs the digits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.analyses.circuit.units import with_column
from arithlens.addition.carry.interchanges import usable
from arithlens.addition.carry.passes import Passes
from arithlens.addition.carry.rows import carry_direction, column_digits, logit_gap, with_donors
from arithlens.arithmetic.problems import operands_of
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import mean_summary, resample, summary
from arithlens.stats.patch_effects import recovered_share
from arithlens.stats.regression import coefficients
from arithlens.stats.seeds import stream

# A digit's own column, and the two to its right.
COLUMNS = (0, 1, 2)
# Attention needs whole passes, so it is read in only this many sums.
ATTENDED_SUMS = 40


@dataclass(frozen=True)
class Head:
    """A head, and the `direction` in its output that follows the carry.

    The direction is among all the layer's heads, and `signal` is each row's value along it.
    """

    passes: Passes
    layer: int
    number: int
    direction: Tensor
    signal: pd.Series

    def gaps_with(self, rows: pd.DataFrame, change: np.ndarray) -> np.ndarray:
        """Return the rows' logit gaps once `change` is added to the signal."""
        shifts = self.direction.new_tensor(change)[:, None, None] * self.direction
        logits = self.passes.logits(rows, lambda b: {("head", self.layer): shifts[b].add})
        return logit_gap(logits, rows.below.to_numpy())


def fit_heads(passes: Passes, rows: pd.DataFrame, chosen: Sequence[Sequence[int]]) -> list[Head]:
    """Return each chosen (layer, head), with its direction fitted to the training rows."""
    outputs = passes.activations(rows, {("head", layer) for layer, _ in chosen})
    training, heads = rows.is_training.to_numpy(), []
    for layer, number in chosen:
        states = outputs["head", layer].cpu().numpy()
        is_own = np.arange(states.shape[1]) // passes.subject.head_width == number
        direction = carry_direction(rows[training], states[training] * is_own)
        signal = pd.Series(states @ direction, rows.index, float)
        heads.append(
            Head(passes, layer, number, outputs["head", layer].new_tensor(direction), signal)
        )
    return heads


def patch_heads(
    passes: Passes, rows: pd.DataFrame, units: pd.DataFrame, count: int, seed: int
) -> pd.DataFrame:
    """Patch each head between right digits of one place and column, but of another carry."""
    rng, heads, rows = stream(seed, "head pairs"), passes.subject.heads, with_column(usable(rows))
    rows = rows.iloc[rng.permutation(len(rows))]
    pairs = with_donors(rows, ["place", "column"], lambda a, b: a.carry != b.carry, rng)
    base, donor = (side[:count] for side in pairs)
    if base.empty:
        return pd.DataFrame()
    donated = passes.activations(donor, [("head", layer) for layer in passes.layers])
    patched, own = np.empty((len(base), len(passes.layers), heads)), torch.arange(heads)

    def write(given: Tensor, states: Tensor) -> Tensor:
        by_head = states.view(len(given), heads, heads, -1)
        by_head[:, own, own] = given.unflatten(1, (heads, -1))
        return states

    for batch, inputs in passes.batches(base, size=max(1, 256 // heads)):
        below = base.below.to_numpy()[batch].repeat(heads)
        for index, (key, given) in enumerate(sorted(donated.items())):
            final = passes.final(inputs, {key: partial(write, given[batch])}, repeats=heads)
            gaps = logit_gap(passes.digit_logits(final[:, 0]).cpu().numpy(), below)
            patched[batch, index] = gaps.reshape(-1, heads)
    change = patched.reshape(len(base), -1) - base.gap.to_numpy()[:, None]
    gap = (donor.gap.to_numpy() - base.gap.to_numpy())[:, None]
    draws = recovered_share(resample(base.problem), change, gap)
    table = units[units.component == "head"].sort_values(["layer", "unit"], ignore_index=True)
    table = table[["rank", "layer", "unit"]].rename(columns={"unit": "head"}).assign(n=len(base))
    return table.join(pd.DataFrame(summary("recovered", d) for d in draws.T)).sort_values("rank")


def digit_weights(head: Head, rows: pd.DataFrame) -> Iterator[Row]:
    """Yield each digit's weight in the head's signal, and the attention that it gets, by place.

    Weights are in units of the mean of the next column's two. A potential has 0, 1 and 0.1.
    """
    rows = rows.assign(signal=head.signal)
    attention = _attention(head, rows[rows.problem.isin(rows.problem.unique()[:ATTENDED_SUMS])])
    for place, group in rows.groupby("place"):
        operands, places = operands_of(group.expression), group.place.to_numpy()
        digits = np.hstack([column_digits(operands, places, column) for column in COLUMNS])
        fits = coefficients(resample(group.problem), np.c_[digits, places * 0 + 1], group.signal)
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = fits[:, :-1] / fits[:, 2:4].mean(1, keepdims=True)
        for (column, operand), draws in zip(np.ndindex(len(COLUMNS), 2), weights.T, strict=True):
            if column <= places[0]:
                seen = attention.query(f"place == {place} and column == {column}")
                seen = seen[seen.operand == operand]
                yield {
                    "place": place,
                    "column": column,
                    "operand": operand + 1,
                    "n": len(group),
                } | (summary("weight", draws) | mean_summary("attention", seen.problem, seen.share))


def _attention(head: Head, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the share of each row's attention that goes to each digit, wherever it is stated."""
    passes, found = head.passes, []
    subject, form = passes.subject, passes.form
    for problem, digits in rows.groupby("problem"):
        operands = operands_of(digits.expression[:1])[0].tolist()
        [ids] = form.encode([form.render(operands) + form.answer(operands)[:-1]])
        weights = subject.attention_weights(subject.tensor([ids]), [head.layer])[0, 0, head.number]
        [prompt] = form.encode([form.render(operands)])
        for operand, at in np.ndindex(2, len(str(operands[0]))):
            # The digit's tokens are those that change with it.
            other, digit = list(operands), operands[operand] // 10**at % 10
            other[operand] += (digit % 9 + 1 - digit) * 10**at
            tokens = np.flatnonzero(np.not_equal(prompt, form.encode([form.render(other)])[0]))
            shares = weights[digits.token.tolist()][:, tokens].sum(1).tolist()
            found += [
                (problem, place, place - at, operand, share)
                for place, share in zip(digits.place, shares, strict=True)
            ]
    return pd.DataFrame(found, columns=["problem", "place", "column", "operand", "share"])
