"""Next-token losses."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# A target that carries no loss.
IGNORED = -100
# The logits of this many tokens stay in a CPU's cache, where those of a whole batch would not.
TOKENS_IN_CACHE = 50


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORED)


def _blocks(states: Tensor, targets: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    size = TOKENS_IN_CACHE if states.device.type == "cpu" else len(states)
    return zip(states.split(size), targets.split(size), strict=True)


def validation_cross_entropy(states: Tensor, weight: Tensor, targets: Tensor) -> float:
    """Return the value of `head_cross_entropy`, without the work of its gradient."""
    counted = targets != IGNORED
    total = sum(
        functional.cross_entropy(part @ weight.T, wanted, reduction="sum")
        for part, wanted in _blocks(states[counted], targets[counted])
    )
    return float(total / counted.sum())


class _HeadLoss(torch.autograd.Function):
    """Takes each block's gradient while its logits are at hand, so that none need be kept."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        losses, grad_states, grad_weight = [], [], torch.zeros_like(weight)
        for part, wanted in _blocks(states, targets[:, None]):
            logits = part @ weight.T
            probs = logits.softmax(1)
            # Using the top token keeps the loss finite where the target's probability underflows.
            losses.append(logits.amax(1) - probs.amax(1).log() - logits.gather(1, wanted)[:, 0])
            grad_logits = probs.scatter_(1, wanted, probs.gather(1, wanted) - 1)
            grad_states.append(grad_logits @ weight)
            grad_weight.addmm_(grad_logits.T, part)
        ctx.save_for_backward(torch.cat(grad_states), grad_weight)
        return torch.cat(losses).sum()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        grad_states, grad_weight = ctx.saved_tensors
        return grad * grad_states, grad * grad_weight, None


def head_cross_entropy(states: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
    """Compute `cross_entropy(states @ weight.T, targets)` in blocks, for a large vocabulary."""
    counted = targets != IGNORED
    return _HeadLoss.apply(states[counted], weight, targets[counted]) / counted.sum()


class _RowLogits(torch.autograd.Function):
    """Computes each state's logits at its `rows` of the weights, a column at a time.

    On a CPU that is five times as fast as gathering [tokens, rows, width], which overflows a cache.
    """

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(states, weight, rows)
        logits = [(weight.index_select(0, ids) * states).sum(1) for ids in rows.T.contiguous()]
        return torch.stack(logits, 1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        states, weight, rows = ctx.saved_tensors
        grad_weight = torch.zeros_like(weight)
        for ids, scale in zip(rows.T.contiguous(), grad.T, strict=True):
            grad_weight.index_add_(0, ids, states * scale[:, None])
        grad_states = functional.embedding_bag(rows, weight, mode="sum", per_sample_weights=grad)
        return grad_states, grad_weight, None


def sampled_cross_entropy(
    states: Tensor, weight: Tensor, targets: Tensor, sample: Tensor, reach: int
) -> Tensor:
    """Estimate `head_cross_entropy` by sampled softmax, where likely mistakes are nearby rows.

    The `reach` rows on either side of a target count exactly, and the distinct random rows
    `sample` stand for all the others.
    """
    counted = targets != IGNORED
    states, targets = states[counted], targets[counted, None]
    near = targets + torch.arange(-reach, reach + 1, device=targets.device)
    rows = near.clamp(0, len(weight) - 1)
    exact = _RowLogits.apply(states, weight, rows)
    far = states @ weight[sample].T + math.log(len(weight) / len(sample))
    logits = [
        exact.masked_fill(rows != near, -torch.inf),
        far.masked_fill((sample - targets).abs() <= reach, -torch.inf),
    ]
    return (torch.cat(logits, dim=1).logsumexp(1) - exact[:, reach]).mean()
