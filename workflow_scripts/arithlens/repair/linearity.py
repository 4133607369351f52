"""The linearity-scale test: a first-order prediction of a patch's effect beside its real effect.

Only the last position is patched and attention is causal, so the prompt is run once and each
patched pass is one token long, starting at the patched layer.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.models.batching import in_batches
from arithlens.models.budgets import as_run_tokens
from arithlens.models.subject import Subject
from arithlens.repair.measuring.comparison import Comparison, compare, pairs_from_text

ALPHAS = (0.25, 0.5, 0.75, 1.0)
# The most pairs whose patches are run side by side. Attention among them grows with the square.
WIDEST_GROUP = 16


def _groups(pairs: Tensor, run: Tensor) -> Tensor:
    """Reshape `pairs` to [groups, size], as wide as can be with one clean run in each group."""
    common = math.gcd(*run[pairs].bincount().tolist())
    return pairs.view(-1, max(size for size in range(1, WIDEST_GROUP + 1) if common % size == 0))


def linearity_table(
    subject: Subject, comparison: Comparison, alphas: Sequence[float]
) -> pd.DataFrame:
    clean, run = comparison.clean[:, 1:], comparison.run
    target, foil = comparison.target, comparison.foil
    steps = clean.new_tensor(alphas)
    error = comparison.corrupted[:, 1:] - clean[run]
    if subject.model_dtype != subject.dtype:
        # Half precision rounds a logit by more than the test's residual, which would grow by that.
        subject = subject.unrounded()
        clean = subject.residuals(comparison.last, comparison.cache)[:, 1:]
    gradient = subject.gradients(comparison.last, comparison.cache, target)
    if foil is not None:
        gradient -= subject.gradients(comparison.last, comparison.cache, foil)

    def logit(final: Tensor, rows: Tensor) -> Tensor:
        """Return the logit under test, [rows, alternatives], from their final residuals."""
        normed = subject.norm(final)
        value = subject.centred_logit(normed, target[rows, None])
        return value if foil is None else value - subject.centred_logit(normed, foil[rows, None])

    predicted = (gradient[run] * error).sum(-1, keepdim=True) * steps
    baseline = logit(clean[:, -1:], subject.tensor(range(len(clean))))
    actual = torch.zeros_like(predicted)

    groups = _groups(error.flatten(1).any(1).nonzero()[:, 0], run)

    def patch(batch: list[int]) -> None:
        pairs, rows = groups[batch], run[groups[batch, 0]]
        last, cache = comparison.last[rows], comparison.cache.select(rows)
        for layer in range(subject.layers):
            shifts = steps[:, None] * error[pairs, layer, None]
            states = clean[rows, layer, None] + shifts.flatten(1, 2)
            change = logit(subject.resume(last, cache, layer, states), rows) - baseline[rows]
            actual[pairs, layer] = change.view(*pairs.shape, -1)

    patches = groups.shape[1] * len(steps)
    cached = (comparison.cache.length + 1) * (1 if subject.packs else patches)
    tokens = max(patches, int(as_run_tokens(cached, comparison.cache.token_bytes)))
    size = subject.batch_tokens // tokens
    list(in_batches(range(len(groups)), size, patch))

    example, layer, step = np.indices(predicted.shape).reshape(3, -1)
    return pd.DataFrame(
        {
            "example": comparison.examples[example],
            "layer": layer,
            "alpha": np.asarray(alphas, dtype=float)[step],
            "predicted": predicted.flatten().cpu().numpy(),
            "actual": actual.flatten().cpu().numpy(),
            "error_length": error.norm(dim=-1).cpu().numpy()[example, layer],
        }
    )


def linearity_test(
    subject: Subject,
    clean: Sequence[str],
    corrupted: Sequence[str],
    targets: Sequence[str] | None = None,
    alphas: Sequence[float] = ALPHAS,
) -> pd.DataFrame:
    """Return the `predicted` and `actual` logit change, by example, layer and step size.

    `clean` and `corrupted` are lists of strings. For each of `alphas`, the last position's residual
    after the layer moves that far from the clean run's to the corrupted run's; `predicted` is first
    order in that move. The logit is the mean-centred one of each of `targets`: one token as text,
    such as " Paris", or by default the clean run's top token.
    """
    pairs = pairs_from_text(subject, clean, corrupted, targets)
    batches = compare(subject, pairs, lambda batch: linearity_table(subject, batch, alphas))
    table = pd.concat(batches).drop(columns="error_length")
    return table.sort_values("example", kind="stable", ignore_index=True)
