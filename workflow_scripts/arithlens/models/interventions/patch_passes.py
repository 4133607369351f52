"""The forward passes of activation patching, run on as few tokens as causal attention allows.

A pair's two unpatched runs share the tokens before their first difference, and serve all of its
patches. No position before that difference needs a pass. A patched pass starts at the patched
position, from the base's cache, and each patch joins the batch at the layer that it changes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.models.batching import by_length, in_batches
from arithlens.models.budgets import as_run_tokens
from arithlens.models.interventions.patches import Edit, Patches
from arithlens.models.interventions.sweeps import Contrast, Sweep
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject
from arithlens.models.text import shared_prefix


class Writes(NamedTuple):
    """Each entry puts the donor's `unit` at a `position` into a `row`, which continues a `run`."""

    row: Tensor
    run: Tensor
    component: Tensor
    layer: Tensor
    position: Tensor
    unit: Tensor

    def where(self, kept: Tensor) -> "Writes":
        return Writes(*(column[kept] for column in self))

    def renumbered(self) -> "Writes":
        """Return the writes with a row each, counted from 0."""
        return self._replace(row=torch.arange(len(self.row), device=self.row.device))


class Batch:
    """The unpatched runs of pairs whose bases, donors and continuations each have one length.

    States are kept from the position `start` on, with donors lined up at their last token.
    """

    def __init__(self, subject: Subject, pairs: Sequence[Contrast], sweep: Sweep) -> None:
        self.subject, self.sweep = subject, sweep
        length, donor_length = len(pairs[0].base), len(pairs[0].donor)
        self.sites = sweep.sites(subject, length)
        self.ids = subject.tensor([pair.base + pair.continuation[:-1] for pair in pairs])
        donors = subject.tensor([pair.donor + pair.continuation[:-1] for pair in pairs])
        self.answers = subject.tensor([pair.answers for pair in pairs])
        self.continuations = subject.tensor([pair.continuation for pair in pairs])

        # Before these positions, the activation that would be put in is the one that is there.
        shared = [shared_prefix(pair.base, pair.donor) for pair in pairs]
        firsts = shared if donor_length == length else [0] * len(pairs)
        if sweep.mean:
            prefix = sweep.mean.prefix if sweep.depth is None else ()
            firsts = [shared_prefix(pair.base, prefix) for pair in pairs]
        self.firsts = subject.tensor(firsts)
        self.start = min(max(min(firsts), int(self.sites.position.min())), length - 1)
        fork = min(self.start, self.start + donor_length - length, *shared)

        cache, kept = subject.prefix(self.ids[:, :fork]), self.ids.shape[1] - self.start
        inputs = [("input", layer) for layer in range(subject.layers)]
        base = subject.run(
            self.ids[:, fork:], cache, read=[*sweep.read, *inputs], last=kept, keep_cache=True
        )
        donor = base
        if any(pair.base != pair.donor for pair in pairs):
            donor = subject.run(donors[:, fork:], cache, read=sweep.read, last=kept)
        assert base.cache is not None
        self.cache, self.inputs = base.cache, base.stacked("input")
        self.unpatched, self.donated = base.states, donor.states
        if sweep.mean:
            self.donated = {
                key: mean[self.start - length :].expand(len(pairs), -1, -1)
                for key, mean in sweep.mean.states.items()
            }
        self.runs = torch.arange(len(pairs), device=subject.device)
        self.base_diff = self.score(base.final, self.runs)
        self.donor_diff = self.score(donor.final, self.runs)

    def score(self, final: Tensor, runs: Tensor) -> Tensor:
        """Return the logit difference, or the continuation's log probability, of each row."""
        if not (tokens := self.continuations.shape[1]):
            return self.subject.logit_difference(final[:, -1], self.answers[runs])
        chances = self.subject.logits(final[:, -tokens:]).log_softmax(-1)
        return chances.gather(-1, self.continuations[runs, :, None]).sum((1, 2))

    def rerun(
        self,
        position: int,
        run: Tensor,
        layer: Tensor,
        edits: Mapping[tuple[str, int], Edit],
        until: int | None = None,
    ) -> Tensor:
        """Run rows from `position` on, each from its `layer` of its base `run`."""
        patches = Patches(run, layer, self.inputs[run, layer, position - self.start :], edits)
        ids, cache = self.ids[:, position:], self.cache.before(position)
        return self.subject.patched(ids, cache, patches, until)

    def towards(self, layer: int, states: Tensor, donated: Tensor) -> Tensor:
        """Return the `states` with the donor's part in the sweep's subspace, or else its own."""
        if self.sweep.bases is None:
            return donated
        return states + (donated - states) @ self.sweep.bases[layer].T @ self.sweep.bases[layer]

    def writes(self) -> Writes:
        """Return every site of every run as its own row, less those that would change nothing."""
        sites = self.sites
        columns = (
            sites.component.cat.codes,
            sites.layer,
            sites.position,
            sites["head"] + sites.neuron,
        )
        component, layer, position, unit = (self.subject.tensor(c.to_numpy(int)) for c in columns)
        run, site = (self.firsts[:, None] <= position).nonzero().T
        row = run * len(sites) + site
        return Writes(row, run, component[site], layer[site], position[site], unit[site])

    def writes_to(self, component: str, layer: int, writes: Writes) -> Writes:
        """Return those of the `writes` that go to one layer's `component`."""
        is_kind = writes.component == self.sweep.components.index(component)
        return writes.where(is_kind & (writes.layer == layer))

    def edits(self, writes: Writes, position: int) -> dict[tuple[str, int], Edit]:
        def write(key: tuple[str, int], some: Writes, states: Tensor) -> Tensor:
            shape = self.subject.units(key[0]), -1
            units, at = states.unflatten(-1, shape), (some.row, some.position - position, some.unit)
            donated = self.donated[key].unflatten(-1, shape)
            donated = donated[some.run, some.position - self.start, some.unit]
            units[at] = self.towards(key[1], units[at], donated)
            return states

        edits: dict[tuple[str, int], Edit] = {}
        codes = writes.component * self.subject.layers + writes.layer
        for code in codes.unique().tolist():
            key = self.sweep.components[code // self.subject.layers], code % self.subject.layers
            edits[key] = partial(write, key, writes.where(codes == code))
        return edits

    def patched(self, writes: Writes, position: int) -> Tensor:
        """Return the final residuals of rows that each get one write, at `position`."""
        return self.rerun(position, writes.run, writes.layer, self.edits(writes, position))

    def each_alone(self, run: "Callable[[Batch, Writes, int], Tensor]" = patched) -> Tensor:
        """Return the score under each site's patch: [runs, sites]."""
        scores, writes = self.base_diff.repeat_interleave(len(self.sites)), self.writes()

        def work(position: int, alike: Writes, batch: list[int]) -> None:
            some = alike.where(self.subject.tensor(batch))
            scores[some.row] = self.score(run(self, some.renumbered(), position), some.run)

        cached = int(as_run_tokens(self.ids.shape[1], self.cache.token_bytes))
        for position in writes.position.unique().tolist():
            alike = writes.where(writes.position == position)
            alike = alike.where(alike.layer.argsort(stable=True))
            size = self.subject.batch_tokens // max(self.ids.shape[1] - position, cached)
            list(in_batches(range(len(alike.row)), size, partial(work, position, alike)))
        return scores.view(len(self.runs), -1)

    def all_together(self) -> Tensor:
        """Return the score with every site patched at once: [runs, 1]."""
        if not len((writes := self.writes()).row):
            return self.base_diff[:, None]
        position, layer = int(writes.position.min()), writes.layer.min().expand(len(self.runs))
        edits = self.edits(writes._replace(row=writes.run), position)
        return self.score(self.rerun(position, self.runs, layer, edits), self.runs)[:, None]


def sweep_patches(
    subject: Subject,
    pairs: Sequence[Contrast],
    sweep: Sweep,
    method: Callable[[Batch], Tensor] = Batch.each_alone,
) -> Iterator[pd.DataFrame]:
    """Yield tables of the patched and unpatched logit differences at each example and site.

    `method` gives a batch's scores at its sites. If it patches them all together, no site is named.
    """

    def work(examples: list[int]) -> pd.DataFrame:
        release_freed_memory()
        batch = Batch(subject, [pairs[index] for index in examples], sweep)
        scores = method(batch).cpu().numpy()
        run, site = np.indices(scores.shape).reshape(2, -1)
        named = 0 if method is Batch.all_together else None
        sites = batch.sites.iloc[site, :named].reset_index(drop=True)
        sites.insert(0, "example", np.array(examples)[run])
        return sites.assign(
            logit_diff=scores.ravel(),
            base_diff=batch.base_diff.cpu().numpy()[run],
            donor_diff=batch.donor_diff.cpu().numpy()[run],
        )

    kinds = [(len(p.donor), len(p.continuation), subject.layout(p.base)) for p in pairs]
    lengths, kept = [len(pair.base) for pair in pairs], subject.parts.by_batch(list(pairs), work)
    return by_length(lengths, sweep.batch_tokens(subject), kept, kinds)
