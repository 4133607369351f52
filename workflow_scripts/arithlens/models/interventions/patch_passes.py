"""Every patch of some pairs of prompts, in as few tokens as causality allows.

A pair's two plain runs share the tokens before their first difference, and serve all of its
patches. Nothing before that difference needs a pass. A patched pass starts at its own position,
from the base's cache, and each patch joins it at its own layer.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.models.batching import CACHED_TOKENS, by_length, in_batches
from arithlens.models.interventions.patches import Patches
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Pass, Subject
from arithlens.models.text import Tokens, shared_prefix

# A plain run that keeps every layer at every position takes about this many times the memory.
KEPT_TOKENS = 8


@dataclass(frozen=True)
class Contrast:
    """Two prompts, and the base's and the donor's answer."""

    base: Tokens
    donor: Tokens
    answers: tuple[int, int]


@dataclass(frozen=True)
class Mean:
    """[layers, tokens kept, width], and the tokens that open all the prompts that it is over."""

    states: Tensor
    opening: Tokens


@dataclass(frozen=True)
class Sweep:
    """What to patch. `bases` has orthonormal rows for each layer, if only a subspace is.

    With `every_position`, `only` may name the positions to patch, each with some of the `layers`.
    """

    component: str
    every_position: bool
    layers: Sequence[int]
    bases: Mapping[int, Tensor] | None = None
    mean: Mean | None = None
    only: Mapping[int, Collection[int]] | None = None

    def wants(self, position: int) -> list[bool]:
        """For each of the layers, whether it is patched at that position."""
        return [self.only is None or layer in self.only.get(position, ()) for layer in self.layers]


def mean_over(subject: Subject, prompts: Sequence[Tokens], sweep: Sweep) -> Mean:
    read = [(sweep.component, layer) for layer in sweep.layers]

    def total(batch: list[int]) -> Tensor:
        ids = subject.tensor([prompts[index] for index in batch])
        result = subject.run(ids, read=read, last=None if sweep.every_position else 1)
        return result.stacked(sweep.component).sum(0)

    tokens = subject.batch_tokens // (KEPT_TOKENS if sweep.every_position else 1)
    totals = by_length([len(prompt) for prompt in prompts], tokens, total)
    return Mean(sum(totals, next(totals)) / len(prompts), prompts[0][: shared_prefix(*prompts)])


def _changes(sweep: Sweep, own: Tensor, other: Tensor, heads: int) -> Tensor:
    """[runs, layers, tokens, heads, head width]: each head's slice as it is when patched."""
    own, other = (states.unflatten(-1, (heads, -1)) for states in (own, other.expand_as(own)))
    if sweep.bases is None:
        return other
    moved = [
        (other[:, index] - own[:, index]) @ sweep.bases[layer].T @ sweep.bases[layer]
        for index, layer in enumerate(sweep.layers)
    ]
    return own + torch.stack(moved, dim=1)


class _Batch:
    """Pairs whose bases have one length and layout, and whose donors have one length."""

    def __init__(self, subject: Subject, pairs: Sequence[Contrast], sweep: Sweep) -> None:
        self.subject, self.sweep = subject, sweep
        self.heads = subject.heads if sweep.component == "head" else 1
        self.ids, donors, self.answers = (
            subject.tensor([getattr(pair, part) for pair in pairs])
            for part in ("base", "donor", "answers")
        )
        length = self.ids.shape[1]
        # Before these positions, the activation that would be put in is the one that is there.
        firsts = [
            shared_prefix(pair.base, sweep.mean.opening if sweep.mean else pair.donor)
            for pair in pairs
        ]
        if not sweep.every_position:
            firsts = [length if not sweep.mean and p.base == p.donor else length - 1 for p in pairs]
        self.firsts = subject.tensor(firsts)
        fork = min(
            length - 1,
            donors.shape[1] - 1,
            *firsts,
            *(shared_prefix(p.base, p.donor) for p in pairs),
        )
        self.start = fork if sweep.every_position else length - 1

        cache, kept = subject.prefix(self.ids[:, :fork]), length - self.start
        read = [(sweep.component, layer) for layer in sweep.layers]
        inputs = [("input", layer) for layer in range(subject.layers)]
        base = subject.run(
            self.ids[:, fork:], cache, read=[*read, *inputs], last=kept, keep_cache=True
        )
        is_own_donor = all(pair.base == pair.donor for pair in pairs)
        donor = base if is_own_donor else subject.run(donors[:, fork:], cache, read=read, last=kept)
        assert base.cache is not None
        self.cache, self.inputs, self.own = (
            base.cache,
            base.stacked("input"),
            base.stacked(sweep.component),
        )
        other = sweep.mean.states[:, -kept:] if sweep.mean else donor.stacked(sweep.component)
        self.new = _changes(sweep, self.own, other, self.heads)
        self.base_diff, self.donor_diff = self._difference(base), self._difference(donor)

    def _difference(self, plain: Pass) -> Tensor:
        return self.subject.logit_difference(plain.final[:, -1], self.answers)

    def at(self, position: int) -> Tensor:
        """[runs, layers, heads]: the logit difference under each patch at one position."""
        subject, token = self.subject, position - self.start
        result = self.base_diff[:, None, None].repeat(1, len(self.sweep.layers), self.heads)
        wanted = subject.tensor(self.sweep.wants(position)).bool()
        needed = ((self.firsts <= position)[:, None] & wanted)[..., None].expand_as(result)
        cells, layers = needed.transpose(0, 1).nonzero(), subject.tensor(self.sweep.layers)
        ids, cache = self.ids[:, position:], self.cache.before(position)

        def work(batch: list[int]) -> None:
            index, run, head = cells[batch].T
            values = self.own[run, index, token].unflatten(-1, (self.heads, -1))
            values[torch.arange(len(batch), device=subject.device), head] = self.new[
                run, index, token, head
            ]
            patches = Patches(self.sweep.component, run, layers[index], values.flatten(1))
            final = subject.patched(ids, cache, self.inputs[:, :, token:], patches)
            result[run, index, head] = subject.logit_difference(final, self.answers[run])

        size = subject.batch_tokens // max(ids.shape[1], self.ids.shape[1] // CACHED_TOKENS)
        list(in_batches(range(len(cells)), size, work))
        return result


def sweep_patches(
    subject: Subject, pairs: Sequence[Contrast], sweep: Sweep
) -> Iterator[pd.DataFrame]:
    """Batches of rows: example, layer, position, head, and the patched and plain differences."""

    def work(examples: list[int]) -> pd.DataFrame:
        release_freed_memory()
        batch = _Batch(subject, [pairs[index] for index in examples], sweep)
        length = batch.ids.shape[1]
        positions = np.arange(0 if sweep.every_position else length - 1, length)
        patched = torch.stack([batch.at(position) for position in positions.tolist()], dim=2)
        run, layer, position, head = np.indices(patched.shape).reshape(4, -1)
        table = pd.DataFrame(
            {
                "example": np.array(examples)[run],
                "layer": np.array(sweep.layers)[layer],
                "position": positions[position],
                "head": head,
                "logit_diff": patched.flatten().cpu().numpy(),
                "base_diff": batch.base_diff.cpu().numpy()[run],
                "donor_diff": batch.donor_diff.cpu().numpy()[run],
            }
        )
        return table[np.array([sweep.wants(at) for at in positions.tolist()])[position, layer]]

    tokens = subject.batch_tokens // (KEPT_TOKENS if sweep.every_position else 1)
    kinds = [(len(pair.donor), subject.layout(pair.base)) for pair in pairs]
    return by_length([len(pair.base) for pair in pairs], tokens, work, kinds)
