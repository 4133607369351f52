"""A lens fitted to the model: each layer's residual is mapped to the last one before it is read."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens

# The ridge penalties tried, as shares of the states' mean variance.
PENALTIES = [10.0**power for power in range(-6, 2)]
# One prompt in this many is held out to choose among them.
HELD_OUT = 4


@dataclass(frozen=True)
class FittedLens:
    """`weights` [layers, width, width] and `biases` [layers, width] give what later blocks add.

    So the penalty shrinks towards the plain lens, and what clean runs never show passes unchanged.
    """

    weights: Tensor
    biases: Tensor

    def forecast(self, residuals: Tensor) -> Tensor:
        """Predict the last residual from each layer's: [examples, layers, width]."""
        return residuals + torch.einsum("nlw,lwv->nlv", residuals, self.weights) + self.biases


def _ridges(x: Tensor, y: Tensor, penalties: Sequence[float]) -> list[tuple[Tensor, Tensor]]:
    """Return the ridge weights and bias for each penalty, from one eigendecomposition."""
    centred = x - x.mean(0)
    variances, axes = torch.linalg.eigh((centred.T @ centred).double())
    cross = axes.T @ (centred.T @ (y - y.mean(0))).double()
    scale = variances.mean().clamp(min=torch.finfo(x.dtype).tiny)
    weights = [
        (axes / (variances.clamp(min=0) + penalty * scale) @ cross).to(x.dtype)
        for penalty in penalties
    ]
    return [(matrix, y.mean(0) - x.mean(0) @ matrix) for matrix in weights]


def fit_states(states: Tensor, held: Tensor) -> FittedLens:
    """Fit a lens to residuals [rows, layers, width]. The `held` rows choose the penalties."""
    fits = []
    for x in states.unbind(1):
        y = states[:, -1] - x
        errors = [
            float((x[held] @ weights + bias - y[held]).square().sum())
            for weights, bias in _ridges(x[~held], y[~held], PENALTIES)
        ]
        fits += _ridges(x, y, [PENALTIES[errors.index(min(errors))]])
    weights, biases = zip(*fits, strict=True)
    return FittedLens(torch.stack(weights), torch.stack(biases))


def fit_lens(subject: Subject, prompts: Sequence[Tokens]) -> FittedLens:
    """Fit a lens by ridge regression on every position of two or more clean `prompts`."""
    read = [("resid", layer) for layer in range(subject.layers)]

    def work(batch: list[int]) -> tuple[Tensor, Tensor]:
        ids = subject.tensor([prompts[index] for index in batch])
        states = subject.run(ids, read=read).stacked("resid").transpose(1, 2).flatten(0, 1)
        return states, (subject.tensor(batch) % HELD_OUT == 0).repeat_interleave(ids.shape[1])

    batches = by_length([len(prompt) for prompt in prompts], subject.batch_tokens, work)
    states, held = map(torch.cat, zip(*batches, strict=True))
    return fit_states(states, held)
