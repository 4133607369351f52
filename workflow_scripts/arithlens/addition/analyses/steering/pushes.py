"""Moving the last residual along a trajectory, and reading the model's own logits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.nodes import Nodes, stable_nodes
from arithlens.models.subject import Subject
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import mean_summary, means, resample, summary
from arithlens.stats.seeds import stream

# In units of the distance between the two centroids.
ALPHAS = np.arange(-30, 31) / 20
RANDOM_DIRECTIONS = 20


def logit_shift(
    subject: Subject, states: np.ndarray, direction: np.ndarray, tokens: Tensor
) -> np.ndarray:
    """Return the second token's logit minus the first's at state + alpha * direction.

    `tokens` is [rows, 2], and the result [rows, alphas].
    """
    start, step = (subject.unembedding.new_tensor(array) for array in (states, direction))
    logits = torch.stack(
        [subject.logits(start + alpha * step, tokens) for alpha in ALPHAS.tolist()], dim=1
    )
    return logits.diff()[..., 0].cpu().numpy()


def flip_point(shift: np.ndarray) -> float:
    """Return the size of the push that makes the digit not emitted win, or NaN if none does."""
    centre = len(ALPHAS) // 2
    margin = shift[centre::-1] if shift[centre] > 0 else -shift[centre:]
    crossed = np.flatnonzero(margin[1:] <= 0)
    if not len(crossed):
        return np.nan
    segment = [crossed[0] + 1, crossed[0]]
    return float(np.interp(0, margin[segment], ALPHAS[centre:][segment]))


def fixed_carry_direction(nodes: Nodes, digit: int, raw_sum: int) -> np.ndarray | None:
    """Return the mean step from `digit` to the next one at a fixed carry, if any carry has both.

    Such a step raises the raw sum. Those that touch the trajectory `raw_sum` are used only if there
    is no other, as with two operands.
    """
    steps = {
        start: nodes[(start + 1) % 10, carry] - node
        for (start, carry), node in nodes.items()
        if (start + carry) % 10 == digit and ((start + 1) % 10, carry) in nodes
    }
    apart = [step for start, step in steps.items() if raw_sum not in (start, (start + 1) % 10)]
    return np.mean(apart or list(steps.values()), axis=0) if steps else None


def steering_tables(
    subject: Subject,
    digit_tokens: Tensor,
    rows: pd.DataFrame,
    states: np.ndarray,
    raw_sum: int,
    carry: int,
    seed: int,
    fixed_carry: bool = False,
) -> dict[str, pd.DataFrame]:
    """Steer every row on the trajectory whose carry and emitted digit are those of either node.

    `digit_tokens` has each row's ten. `fixed_carry` is the null: a push as long between the same
    two digits, which changes the raw sum and not the carry.
    """
    nodes = stable_nodes(rows, states)
    if not {(raw_sum, carry), (raw_sum, carry + 1)} <= nodes.keys():
        return {"addition_steering_curves": pd.DataFrame(), "addition_steering": pd.DataFrame()}
    direction = nodes[raw_sum, carry + 1] - nodes[raw_sum, carry]
    distance = np.linalg.norm(direction)
    digits = [(raw_sum + carry) % 10, (raw_sum + carry + 1) % 10]
    if fixed_carry:
        if (control := fixed_carry_direction(nodes, digits[0], raw_sum)) is None:
            return {"addition_steering": pd.DataFrame()}
        direction = control * distance / np.linalg.norm(control)
    at_a_node = (rows.raw_sum % 10 == raw_sum) & rows.carry.isin([carry, carry + 1])
    eligible = at_a_node & rows.emitted.isin(digits)
    rows, states = rows[eligible].reset_index(drop=True), states[eligible]
    tokens = digit_tokens[np.flatnonzero(eligible).tolist()][:, digits]

    noise = stream(seed, "random directions").normal(size=(RANDOM_DIRECTIONS, len(direction)))
    noise *= distance / np.linalg.norm(noise, axis=1, keepdims=True)
    shifts = np.stack([logit_shift(subject, states, v, tokens) for v in (direction, *noise)])
    flips = np.apply_along_axis(flip_point, 2, shifts)

    def curves(group: pd.DataFrame) -> Iterator[Row]:
        draws = means(resample(group.problem), shifts[0, group.index])
        low, high = np.quantile(shifts[1:, group.index].mean(1), [0.025, 0.975], axis=0)
        for k, alpha in enumerate(ALPHAS):
            yield {
                "alpha": alpha,
                "n": len(group),
                **summary("shift", draws[:, k]),
                "random_low": low[k],
                "random_high": high[k],
            }

    weights, flipped = resample(rows.problem), ~np.isnan(flips[0])
    right = (rows.error == "none").to_numpy()
    stable = means(weights[:, flipped & right], flips[0, flipped & right])
    slipped = means(weights[:, flipped & ~right], flips[0, flipped & ~right])
    along, at_random = flips[0] <= 1, (flips[1:] <= 1).mean(0)
    overall = {
        "trajectory": raw_sum,
        "from_digit": digits[0],
        "to_digit": digits[1],
        "distance": distance,
        "n": len(rows),
        "n_errors": int((~right).sum()),
        "push": "carry fixed" if fixed_carry else "carry raised",
        **summary("stable_flip", stable),
        **summary("error_flip", slipped),
        **summary("flip_gap", stable - slipped),
        **mean_summary("flipped", rows.problem, along),
        **mean_summary("flipped_at_random", rows.problem, at_random),
        **mean_summary("over_random", rows.problem, along - at_random),
    }
    return {
        "addition_steering_curves": tabulate(rows, ["digit", "emitted", "carry"], curves),
        "addition_steering": pd.DataFrame([overall]),
    }
