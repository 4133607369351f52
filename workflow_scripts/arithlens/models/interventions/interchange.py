"""Interchanges at one layer and position, for training a subspace and for scoring one.

All that comes before that layer and position is computed once. It is kept on disk, a file for each
batch, so that memory does not grow with the pairs.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from arithlens.models.batching import by_length
from arithlens.models.cache import Prefix
from arithlens.models.interventions.patches import Patches
from arithlens.models.interventions.sweeps import Contrast
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject
from arithlens.models.text import shared_prefix
from arithlens.stats.seeds import stream


class Training(NamedTuple):
    rank: int = 1
    steps: int = 200
    batch: int = 32
    learning_rate: float = 0.02
    seed: int = 0


class Interchangeable(ABC):
    """Pairs whose base can be run with the donor's part in a subspace of one residual.

    `states` [pairs, 2, width] has each base's and donor's residual there. `targets` are the logits
    that should then be highest, and `donor_tops` those that are highest in each donor.
    """

    subject: Subject
    states: Tensor
    targets: Tensor
    donor_tops: Tensor
    batches: list[list[int]]

    @abstractmethod
    def logits(self, number: int, directions: Tensor) -> Tensor:
        """Return a batch's last logits, with each donor's part in orthonormal `directions`."""

    def change(self, number: int, directions: Tensor) -> Tensor:
        """Return what the interchange adds to each base of a batch: [pairs, 1, width]."""
        return self.states[self.batches[number]].diff(dim=1) @ directions.T @ directions

    def tops(self, directions: Tensor) -> Tensor:
        """Return the token that each pair gives under the interchange."""
        tops = torch.empty_like(self.targets)
        with torch.no_grad():
            for number, indices in enumerate(self.batches):
                tops[indices] = self.logits(number, directions).argmax(-1)
        return tops

    def train(self, targets: Tensor, training: Training) -> Tensor:
        """Return orthonormal directions [rank, width] whose interchange best gives `targets`."""
        rng, width = stream("subspace", training.seed), self.subject.width
        start = rng.normal(size=(width, training.rank)) / width**0.5
        weights = self.states.new_tensor(start).requires_grad_()
        optimiser = torch.optim.Adam([weights])
        sizes = np.array(list(map(len, self.batches)))
        passes = -(-training.steps // len(sizes))
        order = np.concatenate([rng.permutation(len(sizes)) for _ in range(passes)])
        for step, number in enumerate(order[: training.steps].tolist()):
            optimiser.param_groups[0]["lr"] = training.learning_rate * (1 - step / training.steps)
            optimiser.zero_grad()
            with torch.enable_grad():
                logits = self.logits(number, torch.linalg.qr(weights).Q.T)
                loss = nn.functional.cross_entropy(logits, targets[self.batches[number]])
                # A small batch of a rare length counts for no more than its pairs.
                (loss * (sizes[number] / sizes.mean())).backward()
            optimiser.step()
        return torch.linalg.qr(weights.detach()).Q.T


class Interchanges(Interchangeable):
    """Some `pairs` of prompts, ready to be run from the residual after `layer` at `position`."""

    def __init__(
        self,
        subject: Subject,
        pairs: Sequence[Contrast],
        layer: int,
        position: int,
        batch: int,
        folder: Path,
    ) -> None:
        self.subject, self._layer, self._position, self._folder = subject, layer, position, folder
        self.states = subject.unembedding.new_empty(len(pairs), 2, subject.width)
        self.targets = subject.tensor([pair.answers[1] for pair in pairs])
        self.donor_tops = torch.empty_like(self.targets)
        self.batches = []
        folder.mkdir(parents=True)
        # Batches stay as they are, so they must not follow the order in which pairs were written.
        order = stream("interchanges").permutation(len(pairs)).tolist()
        kinds = [
            (len(pairs[i].base), len(pairs[i].donor), subject.layout(pairs[i].base)) for i in order
        ]

        def store(rows: list[int]) -> None:
            self._store([order[row] for row in rows], pairs)

        list(by_length([1] * len(pairs), batch, store, kinds))

    def _store(self, indices: list[int], pairs: Sequence[Contrast]) -> None:
        release_freed_memory()
        subject, key, some = self.subject, ("resid", self._layer), [pairs[i] for i in indices]
        ids, donors = (
            subject.tensor([getattr(p, side) for p in some]) for side in ("base", "donor")
        )
        at, donor_at = (self._position % side.shape[1] for side in (ids, donors))
        fork = min(at, donor_at, *(shared_prefix(pair.base, pair.donor) for pair in some))
        cache = subject.prefix(ids[:, :fork])
        donor = subject.run(donors[:, fork:], cache, read=[key], last=donors.shape[1] - donor_at)
        base = subject.run(
            ids[:, fork:], cache, read=[key], last=ids.shape[1] - at, keep_cache=True
        )
        assert base.cache is not None
        self.states[indices] = torch.stack([base.states[key][:, 0], donor.states[key][:, 0]], 1)
        self.donor_tops[indices] = subject.logits(donor.final[:, -1]).argmax(-1)

        kept = {"ids": ids[:, at:], "start": base.states[key]}
        for layer, (keys, values) in base.cache.before(at).past.items():
            if layer > self._layer and at:
                kept |= {f"keys {layer}": keys, f"values {layer}": values}
        contiguous = {name: tensor.contiguous() for name, tensor in kept.items()}
        save_file(contiguous, self._folder / str(len(self.batches)))
        self.batches.append(indices)

    def logits(self, number: int, directions: Tensor) -> Tensor:
        subject, indices = self.subject, self.batches[number]
        kept = load_file(self._folder / str(number), str(subject.device))
        ids, start = kept.pop("ids"), kept.pop("start")
        layers = [int(name.split()[1]) for name in kept if name.startswith("keys")]
        past = {layer: (kept[f"keys {layer}"], kept[f"values {layer}"]) for layer in layers}
        cache = Prefix(past, past[layers[0]][0].shape[2] if layers else 0)

        start = torch.cat([start[:, :1] + self.change(number, directions), start[:, 1:]], dim=1)
        runs = torch.arange(len(indices), device=subject.device)
        final = subject.patched(ids, cache, Patches(runs, runs * 0 + self._layer + 1, start))
        return subject.logits(final[:, -1])
