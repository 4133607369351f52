"""Giving one problem another's coordinates in a subspace, and reading the model's own digit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.shape_designs import (
    BASELINES,
    CLOCK_RANK,
    CONTEXT,
    Design,
    spread,
)
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import problems_of
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import resample, share_summary, summaries, unit_means
from arithlens.stats.patch_effects import recovered_share
from arithlens.stats.seeds import stream

# A layer holds the arithmetic once a hypothesis explains this share of the most that any does.
ONSET = 0.25
# With fewer, resampling gives intervals that are far too narrow.
FEWEST_PAIRS = 10
WHOLE = "whole"


def swapped_layers(variance: pd.DataFrame, depth: int, count: int) -> list[int]:
    """Choose layers evenly from the first that holds the arithmetic to the last but one.

    After the last block nothing is left to compute, and a swap there can hardly fail.
    """
    best = variance.groupby("layer").explained.max().fillna(0).clip(lower=0)
    onset, inner = (best >= ONSET * best.max()).idxmax(), best.index[best.index < depth - 1]
    layers = inner[inner >= onset] if (inner >= onset).any() else inner[-1:]
    steps = np.linspace(0, len(layers) - 1, min(count, len(layers)))
    return [int(layer) for layer in layers[steps.round().astype(int)]]


def matched_pairs(rows: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Return up to `count` pairs of rows, one after the other, of one context and two digits.

    A pair's prompts have as many `tokens`. No problem is in two pairs, so pairs are independent.
    """
    rows = rows.iloc[stream(seed, "swap pairs").permutation(len(rows))].reset_index(drop=True)
    contexts = rows.groupby([*CONTEXT, "tokens"]).ngroup().tolist()
    problems, digits = rows.problem.tolist(), rows.digit.tolist()
    waiting: dict[int, int] = {}
    used: set[int] = set()
    chosen: list[int] = []
    for row, context in enumerate(contexts):
        if problems[row] in used or len(chosen) == 2 * count:
            continue
        other = waiting.get(context)
        if other is None or problems[other] in used:
            waiting[context] = row
        elif digits[other] != digits[row]:
            chosen += [other, row]
            used |= {problems[other], problems[row]}
    return rows.iloc[chosen].reset_index(drop=True)


@dataclass(frozen=True)
class Subspaces:
    """One layer's subspaces. `bases` are orthonormal [rank, width], in each dimension's `unit`."""

    unit: np.ndarray
    bases: dict[str, np.ndarray]
    # Multiplying white noise by this gives noise with the covariance of the states.
    colour: np.ndarray

    @classmethod
    def of(cls, design: Design, states: np.ndarray) -> "Subspaces":
        states = design.beyond_context(states)
        unit = spread(states[design.seen])
        states = states / unit
        bases = {hypothesis: design.directions((hypothesis,), states) for hypothesis in BASELINES}
        return cls(unit, bases, np.linalg.qr(states[design.seen]).R)

    def changes(
        self, difference: np.ndarray, rng: np.random.Generator
    ) -> dict[tuple[str, str], np.ndarray]:
        """Return the part of `difference` [width] in each subspace, and in its controls."""
        most = max(map(len, self.bases.values()))
        white, coloured = (
            np.linalg.qr(draws.T)[0].T
            for draws in (
                rng.normal(size=(most, len(self.unit))),
                rng.normal(size=(most, len(self.colour))) @ self.colour,
            )
        )
        changes = {(WHOLE, "recovered"): difference}
        for hypothesis, basis in self.bases.items():
            for kind, axes in {
                "recovered": basis,
                "at_rank": basis[:CLOCK_RANK],
                "random": white[: len(basis)],
                "random_alike": coloured[: len(basis)],
            }.items():
                changes[hypothesis, kind] = axes @ (difference / self.unit) @ axes * self.unit
        return changes


def swap_outcomes(
    subject: Subject,
    digit_tokens: Tensor,
    prompts: Sequence[Tokens],
    digits: np.ndarray,
    subspaces: Mapping[int, Subspaces],
    seed: int,
) -> pd.DataFrame:
    """Return a row per prompt, layer and swap. Prompts 2k and 2k + 1 are each other's donors.

    `digit_tokens` has each prompt's ten. `gain` is the rise in the logit of the donor's digit over
    that of the prompt's own, and `gap` the rise from the prompt's plain run to the donor's. `moved`
    is whether the donor's digit leads the ten.
    """

    def work(pairs: list[int]) -> pd.DataFrame:
        at = np.array([2 * pair + side for pair in pairs for side in (0, 1)])
        ids, order = subject.tensor([prompts[index] for index in at]), np.arange(len(at))
        cache, last, donors = subject.prefix(ids[:, :-1]), ids[:, -1:], order ^ 1
        plain = subject.run(last, cache, read=[("resid", layer) for layer in subspaces])
        original, wanted = digits[at], digits[at][donors]

        def read(final: Tensor) -> tuple[np.ndarray, np.ndarray]:
            logits = subject.logits(final, digit_tokens[at.tolist()]).cpu().numpy()
            return logits[order, :, wanted] - logits[order, :, original], logits.argmax(-1)

        before, parts = read(plain.final)[0], []
        for layer, spaces in subspaces.items():
            states = plain.states["resid", layer]
            differences = (states[donors] - states)[:, 0].cpu().numpy()
            changes = [
                spaces.changes(difference, stream(seed, "random subspaces", layer, index))
                for index, difference in zip(at, differences, strict=True)
            ]
            steps = torch.tensor(np.array([[*each.values()] for each in changes])).to(states)
            after, top = read(subject.resume(last, cache, layer, states + steps))
            common = {"pair": at // 2, "layer": layer, "gap": -(before + before[donors])[:, 0]}
            parts += [
                pd.DataFrame(common).assign(
                    subspace=subspace,
                    kind=kind,
                    gain=after[:, k] - before[:, 0],
                    moved=top[:, k] == wanted,
                )
                for k, (subspace, kind) in enumerate(changes[0])
            ]
        return pd.concat(parts)

    swaps = 1 + 4 * len(BASELINES)
    lengths = [2 * (len(prompt) + swaps) for prompt in prompts[::2]]
    kinds = [len(prompt) for prompt in prompts[::2]]
    kept = subject.parts.by_batch(list(prompts[::2]), work)
    return pd.concat(by_length(lengths, subject.batch_tokens, kept, kinds), ignore_index=True)


def swap_rows(outcomes: pd.DataFrame, spaces: Subspaces) -> Iterator[Row]:
    """Yield a row per subspace, from one layer's outcomes. Pairs are pooled as in patching."""
    swaps = dict(list(outcomes.groupby(["subspace", "kind"])))

    def share(subspace: str, kind: str) -> np.ndarray:
        swap = swaps[subspace, kind]
        return recovered_share(resample(swap.pair), swap.gain, swap.gap)

    ranks = {name: len(basis) for name, basis in spaces.bases.items()} | {WHOLE: len(spaces.unit)}
    for subspace, rank in ranks.items():
        swap, recovered = swaps[subspace, "recovered"], share(subspace, "recovered")
        draws = {"recovered": recovered, "moved": unit_means(swap.pair, swap.moved)}
        if subspace != WHOLE:
            draws |= {kind: share(subspace, kind) for kind in ("at_rank", "random", "random_alike")}
            draws |= {
                "over_random": recovered - draws["random"],
                "over_random_alike": recovered - draws["random_alike"],
                "over_clock": recovered - share("clock", "recovered"),
                "over_clock_at_rank": draws["at_rank"] - share("clock", "recovered"),
            }
        pairs = swap.pair.nunique()
        row = {"subspace": subspace, "rank": rank, "n": pairs, **summaries(draws)}
        moved = share_summary("moved", draws["moved"], pairs)
        yield {**row, **moved, **draw_columns(draws, " ".join(draws))}


def swap_table(
    subject: Subject,
    form: SumFormat,
    rows: pd.DataFrame,
    subspaces: dict[int, Subspaces],
    count: int,
    seed: int,
) -> pd.DataFrame:
    """Swap subspaces between `count` pairs of the `rows`. The table is empty if too few match."""
    prompts = form.encode(list(map(form.before, problems_of(rows.expression), rows.place)))
    pairs = matched_pairs(rows.assign(ids=prompts, tokens=list(map(len, prompts))), count, seed)
    if len(pairs) < 2 * FEWEST_PAIRS:
        print(f"Only {len(pairs) // 2} pairs match. Raise the task's problems, or swaps.pairs.")
        return pd.DataFrame()
    tokens, digits = subject.tensor(form.endings(pairs.lead)), pairs.digit.to_numpy()
    outcomes = swap_outcomes(subject, tokens, pairs.ids.tolist(), digits, subspaces, seed)
    return tabulate(outcomes, ["layer"], lambda at: swap_rows(at, subspaces[at.layer.iloc[0]]))
