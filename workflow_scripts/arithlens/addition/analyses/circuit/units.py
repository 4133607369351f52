"""The heads and neurons that bring the carry to a digit, and what remains without the others.

A unit's baseline is its mean for the operands' two digits in that column, plus an offset for the
place. That keeps what the model knows of the column, and removes what it knows of the carry. A mean
for the raw sum alone would blur the heads that each fetch one operand's digit, and lose the column.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.carry.passes import Key, Passes
from arithlens.addition.carry.rows import column_digits
from arithlens.arithmetic.problems import MAX_DIGITS, operands_of
from arithlens.models.interventions.patches import Edit
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import mean_summary, summary, unit_means
from arithlens.stats.seeds import stream

COMPONENTS = ("head", "neuron")
# A circuit's heads, and the shares of the stored layers' neurons that are tried with them.
HEADS, NEURON_SHARES = 3, (0.001, 0.005, 0.02, 0.1, 1.0)
SHOWN_NEURONS, STEPS_PER_DIGIT = 12, 2


def with_column(rows: pd.DataFrame) -> pd.DataFrame:
    """Add `column`: the two operands' digits at each row's place, read as one number."""
    digits = column_digits(operands_of(rows.expression), rows.place.to_numpy(), 0)
    return rows.assign(column=digits @ [10, 1])


def _indicators(rows: pd.DataFrame) -> np.ndarray:
    return np.hstack([np.eye(100)[with_column(rows).column], np.eye(MAX_DIGITS)[rows.place]])


@dataclass(frozen=True)
class Baselines:
    """Each activation's `effects` [columns and places, width], fitted to the ones `seen`."""

    seen: np.ndarray
    effects: Mapping[Key, Tensor]

    @classmethod
    def fit(cls, passes: Passes, rows: pd.DataFrame) -> "Baselines":
        keys = [("input", passes.layer), *((c, i) for c in COMPONENTS for i in passes.layers)]
        design, states = _indicators(rows), passes.activations(rows, keys)
        solver = np.linalg.pinv(design, 1e-8)
        effects = {key: found.new_tensor(solver) @ found for key, found in states.items()}
        return cls(np.asarray(design.any(0)), effects)

    def covered(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[~_indicators(rows)[:, ~self.seen].any(1)]

    def at(self, key: Key, rows: pd.DataFrame) -> Tensor:
        """Return the rows' baselines: [rows, 1, width]."""
        return (self.effects[key].new_tensor(_indicators(rows)) @ self.effects[key])[:, None]


def rank_units(passes: Passes, rows: pd.DataFrame, baselines: Baselines) -> pd.DataFrame:
    """Return every unit, strongest first, by its `effect` on the logit gap towards the true carry.

    That is its distance from its baseline times the gap's gradient, averaged over the rows.
    """
    subject, keys = passes.subject, [(c, layer) for c in COMPONENTS for layer in passes.layers]
    totals: dict[Key, Tensor] = {}
    for batch, inputs in passes.batches(rows):
        some, seen = rows.iloc[batch], dict[Key, Tensor]()

        def keep(key: Key, seen: dict[Key, Tensor], states: Tensor) -> Tensor:
            return seen.setdefault(key, states.requires_grad_())

        with torch.enable_grad():
            final = passes.final(inputs, {key: partial(keep, key, seen) for key in keys})
            digits = subject.tensor(((some.below.to_numpy()[:, None] + [0, 1]) % 10).tolist())
            gaps = passes.digit_logits(final[:, 0]).gather(1, digits).diff()[:, 0]
            towards = gaps @ gaps.new_tensor(2.0 * some.carry.to_numpy() - 1)
            slopes = torch.autograd.grad(towards, list(seen.values()))
        for (key, states), slope in zip(seen.items(), slopes, strict=True):
            effects = (slope * (states.detach() - baselines.at(key, some))).sum((0, 1))
            totals[key] = totals.get(key, 0) + effects.view(subject.units(key[0]), -1).sum(1)
    table = pd.concat(
        pd.DataFrame({"component": component, "layer": layer, "effect": total.cpu() / len(rows)})
        for (component, layer), total in totals.items()
    )
    table = table.reset_index(names="unit").sort_values("effect", ascending=False, kind="stable")
    return table.assign(rank=table.groupby("component").cumcount() + 1)


def _unless_kept(is_kept: Tensor, baseline: Tensor, states: Tensor) -> Tensor:
    return torch.where(is_kept, states, baseline)


def _only(
    passes: Passes, rows: pd.DataFrame, baselines: Baselines, kept: pd.DataFrame
) -> np.ndarray:
    """Return the digits' logits with the first input and all but the `kept` units at baseline."""
    subject, masks = passes.subject, {}
    for key in (key for key in baselines.effects if key[0] in COMPONENTS):
        units = kept.unit[(kept.component == key[0]) & (kept.layer == key[1])]
        mask = np.isin(np.arange(subject.units(key[0])), units)
        repeats = baselines.effects[key].shape[1] // len(mask)
        masks[key] = torch.as_tensor(mask.repeat(repeats), device=subject.device)

    def edits(batch: list[int]) -> dict[Key, Edit]:
        means = partial(baselines.at, rows=rows.iloc[batch])
        return {key: partial(_unless_kept, mask, means(key)) for key, mask in masks.items()}

    return passes.logits(rows, edits, lambda b: baselines.at(("input", passes.layer), rows.iloc[b]))


def kept_behaviour(
    passes: Passes, rows: pd.DataFrame, baselines: Baselines, units: pd.DataFrame, seed: int
) -> Iterator[Row]:
    """Yield how often each circuit writes the intact model's digit, right or wrong.

    `kept` puts that on a scale from no unit at all, which is 0, to the intact model, which is 1.
    """
    intact = passes.logits(rows, lambda _: {}).argmax(1)

    def agrees(kept: pd.DataFrame) -> np.ndarray:
        return np.asarray(_only(passes, rows, baselines, kept).argmax(1) == intact)

    floor = unit_means(rows.problem, agrees(units[:0]))
    shuffled = units.iloc[stream(seed, "random circuit").permutation(len(units))]
    for chosen, order in (("strongest", units), ("random", shuffled)):
        heads, neurons = (order[order.component == component] for component in COMPONENTS)
        for share in NEURON_SHARES:
            count = max(1, round(share * len(neurons)))
            same = agrees(pd.concat([heads[:HEADS], neurons[:count]]))
            with np.errstate(divide="ignore", invalid="ignore"):
                kept = (unit_means(rows.problem, same) - floor) / (1 - floor)
            yield {
                "chosen": chosen,
                "heads": min(HEADS, len(heads)),
                "neurons": count,
                "neuron_share": share,
                "n": len(rows),
                "floor": floor[0],
                **mean_summary("agreement", rows.problem, same),
                **summary("kept", kept),
            }


def neuron_curves(passes: Passes, rows: pd.DataFrame, units: pd.DataFrame) -> Iterator[Row]:
    """Yield the strongest neurons' mean activation along the raw sum plus the potential, mod 10."""
    top = units[units.component == "neuron"][:SHOWN_NEURONS]
    states = passes.activations(rows, {("neuron", int(layer)) for layer in top.layer})
    step = ((rows.raw_sum + rows.potential + 1e-9) % 10 * STEPS_PER_DIGIT).astype(int).to_numpy()
    for layer, unit, rank, effect in top[["layer", "unit", "rank", "effect"]].itertuples(False):
        values = pd.Series(states["neuron", layer][:, unit].cpu().numpy())
        for index, group in ((values - values.mean()) / values.std()).groupby(step):
            total = (int(str(index)) + 0.5) / STEPS_PER_DIGIT
            place = {"rank": rank, "layer": layer, "neuron": unit, "total": total}
            yield place | {"n": len(group), "effect": effect, "activation": group.mean()}
