"""Interchanges of the carry between the digits of stored passes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.carry.passes import Passes, batches_of
from arithlens.addition.carry.rows import carry_direction, with_donors
from arithlens.models.interventions.interchange import Interchangeable, Training
from arithlens.stats.seeds import stream

# The first layer whose interchange is this near the best is chosen.
TOLERANCE = 0.05


def target_digit(base: pd.DataFrame, donor: pd.DataFrame) -> np.ndarray:
    """Return the digit that each base's raw sum and its donor's carry give."""
    return np.asarray((base.raw_sum.to_numpy() + donor.carry.to_numpy()) % 10)


def changes_the_carry(base: pd.DataFrame, donor: pd.DataFrame) -> pd.Series:
    """Accept a donor if the interchange should give neither sum's own digit."""
    return (base.carry != donor.carry) & (donor.digit != target_digit(base, donor))


def usable(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the digits that the model gets right, and whose carry it has to work out."""
    return rows[rows.is_open & (rows.emitted == rows.digit)]


class CarryInterchanges(Interchangeable):
    """Pairs of digits, with the `residuals` of both after `layer`, by the rows' labels."""

    def __init__(
        self,
        passes: Passes,
        base: pd.DataFrame,
        donor: pd.DataFrame,
        layer: int,
        residuals: Tensor,
    ) -> None:
        self.subject, self.base, self.donor = passes.subject, base, donor
        self._passes, self._layer = passes, layer
        self.states = residuals[self.subject.tensor(np.c_[base.index, donor.index].tolist())]
        self.targets = self.subject.tensor(target_digit(base, donor).tolist())
        self.donor_tops = self.subject.tensor(donor.digit.tolist())
        self.batches = batches_of(base.token, Training().batch)

    def logits(self, number: int, directions: Tensor) -> Tensor:
        batch = self.batches[number]
        rows = self.base.iloc[batch]
        start = self.states[batch, :1] + self.change(number, directions)
        inputs = replace(self._passes.inputs(rows, int(rows.token.iloc[0])), start=start)
        return self._passes.digit_logits(self._passes.final(inputs, layer=self._layer + 1)[:, 0])


def choose_layer(passes: Passes, seed: int) -> int:
    """Return the first layer after which the difference of means moves the carry about the best."""
    rows = usable(passes.rows).reset_index(drop=True)
    base, donor = with_donors(rows, ["place"], changes_the_carry, stream(seed, "carry layer"))
    if base.empty:
        return passes.layer
    accuracy, keys = {}, [("resid", layer) for layer in passes.layers]
    for (_, layer), states in passes.activations(rows, keys).items():
        direction = states.new_tensor(carry_direction(rows, states.cpu().numpy()))
        pairs = CarryInterchanges(passes, base, donor, layer, states)
        accuracy[layer] = float(
            (pairs.tops(direction[None]) == pairs.targets).to(torch.float).mean()
        )
    print("Interchanges that pass, by layer:", {k: round(v, 2) for k, v in accuracy.items()})
    return min(layer for layer in accuracy if accuracy[layer] >= max(accuracy.values()) - TOLERANCE)
