"""What is patched: pairs of prompts, and the sites at which one gets the other's activation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from torch import Tensor

from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens, shared_prefix

LAST = (-1,)
# The components that have many units in a layer. Each is also the column that numbers them.
UNITS = ("head", "neuron")
# A run that keeps every layer at every position takes about this many times the memory.
KEPT_TOKENS = 8


@dataclass(frozen=True)
class Contrast:
    """Two prompts, and the base's and the donor's answer, whose logits are compared.

    With a `continuation`, what is read is that text's log probability after the prompt instead.
    """

    base: Tokens
    donor: Tokens
    answers: tuple[int, int]
    continuation: Tokens = ()


@dataclass(frozen=True)
class Mean:
    """Mean activations [tokens kept, width] by component and layer, and their prompts' prefix."""

    states: Mapping[tuple[str, int], Tensor]
    prefix: Tokens


@dataclass(frozen=True)
class Sweep:
    """Every unit of the `components` at the `layers` and `positions`.

    `positions` is None for all, and a negative one counts from the end. `listed` has the sites
    instead: a `component`, `layer`, `head` and `neuron`, and perhaps a `position` of its own.
    `bases` has orthonormal rows for each layer, if only a subspace is patched.
    """

    components: Sequence[str]
    positions: Sequence[int] | None
    layers: Sequence[int]
    bases: Mapping[int, Tensor] | None = None
    mean: Mean | None = None
    listed: pd.DataFrame | None = None

    @property
    def read(self) -> list[tuple[str, int]]:
        return [(component, layer) for component in self.components for layer in self.layers]

    @property
    def depth(self) -> int | None:
        """How many last tokens hold all the sites, or None if some count from the start."""
        return None if self.positions is None or max(self.positions) >= 0 else -min(self.positions)

    def batch_tokens(self, subject: Subject) -> int:
        return subject.batch_tokens // min(self.depth or KEPT_TOKENS, KEPT_TOKENS)

    def sites(self, subject: Subject, length: int) -> pd.DataFrame:
        """Return a row for each site in a prompt of `length` tokens. Positions count from 0."""
        positions = np.arange(length) if self.positions is None else np.array(self.positions)
        positions = np.unique(positions % length)
        if self.listed is None:
            table = pd.concat(
                self._every_unit(subject, name, positions) for name in self.components
            )
        elif "position" in self.listed:
            table = self.listed.assign(position=self.listed.position % length).drop_duplicates()
        else:
            table = self.listed.merge(pd.DataFrame({"position": positions}), "cross")
        table["component"] = pd.Categorical(table.component, self.components)
        return table[["component", "layer", "position", *UNITS]].reset_index(drop=True)

    def _every_unit(self, subject: Subject, component: str, positions: np.ndarray) -> pd.DataFrame:
        units = range(subject.units(component))
        grid = np.meshgrid(self.layers, positions, units, indexing="ij")
        layer, position, unit = (axis.ravel() for axis in grid)
        numbers = {name: unit if name == component else 0 for name in UNITS}
        return pd.DataFrame(
            {"component": component, "layer": layer, "position": position} | numbers
        )


def mean_over(subject: Subject, prompts: Sequence[Tokens], sweep: Sweep) -> Mean:
    totals: dict[tuple[str, int], Tensor] = {}

    def sums(batch: list[int]) -> dict[tuple[str, int], Tensor]:
        ids = subject.tensor([prompts[index] for index in batch])
        states = subject.run(ids, read=sweep.read, last=sweep.depth).states
        return {key: state.sum(0) for key, state in states.items()}

    for part in by_length([len(prompt) for prompt in prompts], sweep.batch_tokens(subject), sums):
        totals = {key: totals.get(key, 0) + total for key, total in part.items()}
    means = {key: total / len(prompts) for key, total in totals.items()}
    return Mean(means, prompts[0][: shared_prefix(*prompts)])
