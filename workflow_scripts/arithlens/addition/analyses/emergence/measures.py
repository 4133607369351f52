"""What is measured in each adder: its accuracy, its fibres, and where its carry arrives."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from torch import Tensor, nn

from arithlens.addition.analyses.emergence.training import answers
from arithlens.addition.probing.probe import fit_linear
from arithlens.addition.shape_variance import variance_table
from arithlens.arithmetic.columns import column_table
from arithlens.diagnosis.scoring import interior
from arithlens.models.training.networks import Adder
from arithlens.spec.declarations import with_intervals
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import mean_summary, resample, summary
from arithlens.stats.patch_effects import recovered_share
from arithlens.stats.seeds import stream

SHAPE = with_intervals(["over_clock", "unique"])
# The share of the variance that claim A61 asks of the carry.
LEAST_UNIQUE = 0.01


@contextmanager
def _residuals(
    network: Adder, patch: tuple[int, np.ndarray, Tensor] | None = None
) -> Iterator[dict[int, Tensor]]:
    """Keep each layer's residual [problems, answer digits, width] during a pass of `answers`.

    `patch` has a layer, each problem's token, and the residuals from which that token's is taken.
    """
    kept: dict[int, Tensor] = {}
    layers = {block: layer for layer, block in enumerate(network.blocks)}

    def hook(block: nn.Module, _: object, states: Tensor) -> Tensor:
        # The pass first runs each symbol alone, to look up the operands' keys and values.
        if states.shape[1] > 1:
            if patch and patch[0] == layers[block]:
                at = np.arange(len(states)), patch[1]
                states[at] = patch[2][at]
            kept[layers[block]] = states
        return states

    handles = [block.register_forward_hook(hook) for block in network.blocks]
    try:
        yield kept
    finally:
        for handle in handles:
            handle.remove()


def last_states(
    network: Adder, operands: np.ndarray, digits: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a row per answer digit, and its residual after the last layer.

    `right` says whether the digit is, and `reached` whether all digits before it are.
    """
    with _residuals(network) as states:
        logits, answer = answers(network, operands, digits)
    wrong = (logits.argmax(-1) != answer).cpu().numpy()
    rows = column_table(operands, digits + 1)
    rows = rows.assign(right=~wrong.ravel(), reached=(wrong.cumsum(1) == wrong).ravel())
    return rows, states[len(states) - 1].flatten(0, 1).cpu().numpy()


def fibres(rows: pd.DataFrame, states: np.ndarray, seed: int) -> Row:
    """Return the statistics of claims A60 and A61, and whether they show fibres."""
    table = variance_table(rows, [(0, states)], seed)
    if table.empty:
        return dict.fromkeys([*SHAPE, "has_fibres"], np.nan)
    found = table.set_index("account").loc["fibres"]
    has_fibres = found["unique"] >= LEAST_UNIQUE and found["over_clock"] > 0
    return {name: found[name] for name in SHAPE} | {"has_fibres": float(has_fibres)}


def carry_probe(rows: pd.DataFrame, states: np.ndarray) -> Row:
    """Return a linear probe's accuracy on a held-out third, and the commonest carry's share."""
    held_out, carry = (rows.problem % 3 == 0).to_numpy(), rows.carry.to_numpy()
    if held_out.all() or not held_out.any():
        return dict.fromkeys([*with_intervals(["probe"]), "probe_chance"], np.nan)
    training = states[~held_out], carry[~held_out]
    right = fit_linear(training, training).predict(states[held_out]) == carry[held_out]
    chance = np.bincount(carry[held_out]).max() / held_out.sum()
    return {**mean_summary("probe", rows.problem[held_out], right), "probe_chance": chance}


def carry_pairs(
    operands: np.ndarray, digits: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return problems, their twins with one more carry into a place, and those places.

    A twin differs in the next column on the right alone, and its answer not before that place.
    """
    rng = stream(seed, "carry pairs")
    place = rng.integers(1, digits, len(operands))
    unit = 10 ** (place[:, None] - 1)
    twins = operands + (rng.integers(10, size=operands.shape) - operands // unit % 10) * unit
    before, after = (side.sum(1) // 10**place for side in (operands, twins))
    kept = (after == before + 1) & (after % 10 > 0)
    return operands[kept], twins[kept], place[kept]


def carry_arrival(network: Adder, operands: np.ndarray, digits: int, seed: int) -> Row:
    """Patch the last token's residual from a twin with one more carry, after each layer.

    `arrives_half` is the first layer whose patch moves the logit gap half way to the twin's, and
    `late_share` is the part of the way that layer 0's leaves.
    """
    bases, twins, place = carry_pairs(operands, digits, seed)
    pair, token, digit = np.arange(len(bases)), digits - place, bases.sum(1) // 10**place % 10

    def gap(problems: np.ndarray) -> np.ndarray:
        logits = answers(network, problems, digits)[0].cpu().numpy()
        return np.asarray(logits[pair, token, digit + 1] - logits[pair, token, digit])

    plain, shares = gap(bases), []
    with _residuals(network) as donated:
        whole = gap(twins) - plain
    for layer, states in donated.items():
        with _residuals(network, (layer, token, states)):
            shares.append(recovered_share(resample(pair), gap(bases) - plain, whole))
    half = next((layer for layer, share in enumerate(shares) if share[0] >= 0.5), np.nan)
    return {"pairs": len(pair), "arrives_half": half, **summary("late_share", 1 - shares[0])}


def measure(network: Adder, operands: np.ndarray, digits: int, seed: int) -> Row:
    """Return an adder's measures. Its states count up to each first wrong digit, as in A60."""
    rows, states = last_states(network, operands, digits)
    inner = interior(rows[rows.reached])
    states, inner = states[inner.index], inner.reset_index(drop=True)
    return {
        "n": len(operands),
        "interior_rows": len(inner),
        **mean_summary("accuracy", rows.problem, rows.right),
        **fibres(inner, states, seed),
        **carry_probe(inner, states),
        **carry_arrival(network, operands, digits, seed),
    }
