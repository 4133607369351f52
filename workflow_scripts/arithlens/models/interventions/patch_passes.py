"""The forward passes of activation patching, run on as few tokens as causal attention allows.

A pair's two unpatched runs share the tokens before their first difference, and serve all of its
patches. No position before that difference needs a pass. A patched pass starts at the patched
position, from the base's cache, and each patch joins the batch at the layer that it changes.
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

# A run that keeps every layer at every position takes about this many times the memory.
KEPT_TOKENS = 8


@dataclass(frozen=True)
class Contrast:
    """Two prompts, and the base's and the donor's answer."""

    base: Tokens
    donor: Tokens
    answers: tuple[int, int]


@dataclass(frozen=True)
class Mean:
    """Mean activations [layers, tokens kept, width], and the shared prefix of their prompts."""

    states: Tensor
    prefix: Tokens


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
        """Return, for each of the layers, whether it is patched at `position`."""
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


def _replacements(sweep: Sweep, base: Tensor, donor: Tensor, heads: int) -> Tensor:
    """Return the value that each patch writes, as [runs, layers, tokens, heads, head width]."""
    base, donor = (states.unflatten(-1, (heads, -1)) for states in (base, donor.expand_as(base)))
    if sweep.bases is None:
        return donor
    moved = [
        (donor[:, index] - base[:, index]) @ sweep.bases[layer].T @ sweep.bases[layer]
        for index, layer in enumerate(sweep.layers)
    ]
    return base + torch.stack(moved, dim=1)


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
            shared_prefix(pair.base, sweep.mean.prefix if sweep.mean else pair.donor)
            for pair in pairs
        ]
        if not sweep.every_position:
            firsts = [length if not sweep.mean and p.base == p.donor else length - 1 for p in pairs]
        self.firsts = subject.tensor(firsts)
        shared = [shared_prefix(pair.base, pair.donor) for pair in pairs]
        fork = min(length - 1, donors.shape[1] - 1, *firsts, *shared)
        self.start = fork if sweep.every_position else length - 1

        cache, kept = subject.prefix(self.ids[:, :fork]), length - self.start
        read = [(sweep.component, layer) for layer in sweep.layers]
        inputs = [("input", layer) for layer in range(subject.layers)]
        base = subject.run(
            self.ids[:, fork:], cache, read=[*read, *inputs], last=kept, keep_cache=True
        )
        same_prompts = all(pair.base == pair.donor for pair in pairs)
        donor = base if same_prompts else subject.run(donors[:, fork:], cache, read=read, last=kept)
        assert base.cache is not None
        self.cache, self.inputs = base.cache, base.stacked("input")
        self.unpatched = base.stacked(sweep.component)
        donated = sweep.mean.states[:, -kept:] if sweep.mean else donor.stacked(sweep.component)
        self.replacements = _replacements(sweep, self.unpatched, donated, self.heads)
        self.base_diff, self.donor_diff = self._difference(base), self._difference(donor)

    def _difference(self, unpatched: Pass) -> Tensor:
        return self.subject.logit_difference(unpatched.final[:, -1], self.answers)

    def at(self, position: int) -> Tensor:
        """Return the logit difference under each patch at `position`: [runs, layers, heads]."""
        subject, token = self.subject, position - self.start
        result = self.base_diff[:, None, None].repeat(1, len(self.sweep.layers), self.heads)
        wanted = subject.tensor(self.sweep.wants(position)).bool()
        needed = ((self.firsts <= position)[:, None] & wanted)[..., None].expand_as(result)
        sites, layers = needed.transpose(0, 1).nonzero(), subject.tensor(self.sweep.layers)
        ids, cache = self.ids[:, position:], self.cache.before(position)

        def work(batch: list[int]) -> None:
            index, run, head = sites[batch].T
            values = self.unpatched[run, index, token].unflatten(-1, (self.heads, -1))
            rows = torch.arange(len(batch), device=subject.device)
            values[rows, head] = self.replacements[run, index, token, head]
            patches = Patches(self.sweep.component, run, layers[index], values.flatten(1))
            final = subject.patched(ids, cache, self.inputs[:, :, token:], patches)
            result[run, index, head] = subject.logit_difference(final, self.answers[run])

        size = subject.batch_tokens // max(ids.shape[1], self.ids.shape[1] // CACHED_TOKENS)
        list(in_batches(range(len(sites)), size, work))
        return result


def sweep_patches(
    subject: Subject, pairs: Sequence[Contrast], sweep: Sweep
) -> Iterator[pd.DataFrame]:
    """Yield tables of the patched and unpatched logit differences at each example and site."""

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
