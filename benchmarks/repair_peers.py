"""The repair measurements as they are written with hooks, with nnsight and with TransformerLens.

All are batched, run each clean prompt once, and compute logits at the last position only.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from nnsight import NNsight
from torch import Tensor

from arithlens.repair.linearity import ALPHAS

# (ids, layer to shift or None, shift) -> last-position centred logits, and each block's output
Forward = Callable[[Tensor, int | None, Tensor | None], tuple[Tensor, list[Tensor]]]


def _centred(logits: Tensor) -> Tensor:
    return logits - logits.mean(-1, keepdim=True)


def _shifted(state: Tensor, shift: Tensor | None) -> Tensor:
    if shift is None:
        return state
    state = state.clone()
    state[:, -1] += shift
    return state


def with_torch_hooks(model: Any, blocks: str) -> Forward:
    def forward(
        ids: Tensor, layer: int | None, shift: Tensor | None
    ) -> tuple[Tensor, list[Tensor]]:
        states: list[Tensor] = []

        def hook(_: object, __: object, output: Tensor) -> Tensor:
            states.append(_shifted(output, shift if len(states) == layer else None))
            return states[-1]

        handles = [block.register_forward_hook(hook) for block in model.get_submodule(blocks)]
        logits = model(ids, logits_to_keep=1, use_cache=False).logits
        for handle in handles:
            handle.remove()
        return _centred(logits[:, -1]), states

    return forward


def with_nnsight(model: Any, blocks: str) -> Forward:
    traced = NNsight(model)

    def forward(
        ids: Tensor, layer: int | None, shift: Tensor | None
    ) -> tuple[Tensor, list[Tensor]]:
        states = []
        with traced.trace(ids, logits_to_keep=1, use_cache=False):
            for index, block in enumerate(traced.get(blocks)):
                if index == layer:
                    block.output = _shifted(block.output, shift)
                states.append(block.output)
            states.append(traced.output.logits)
        return _centred(states.pop()[:, -1]), states

    return forward


def with_transformer_lens(bridge: Any) -> Forward:
    def forward(
        ids: Tensor, layer: int | None, shift: Tensor | None
    ) -> tuple[Tensor, list[Tensor]]:
        states: list[Tensor] = []

        def keep(output: Tensor, hook: object, index: int) -> Tensor:
            states.append(_shifted(output, shift if index == layer else None))
            return states[-1]

        hooks = [
            (f"blocks.{i}.hook_out", partial(keep, index=i)) for i in range(bridge.cfg.n_layers)
        ]
        logits = bridge.run_with_hooks(ids, fwd_hooks=hooks, logits_to_keep=1)
        return _centred(logits[:, -1]), states

    return forward


def full_pass_linearity(forward: Forward, clean: Tensor, corrupted: Tensor) -> np.ndarray:
    """Return [pairs, layers, alphas, (predicted, actual)], by a full pass per layer and step."""
    each = len(corrupted) // len(clean)
    # A zero shift that needs a gradient starts the graph at the first block.
    logits, states = forward(clean, 0, torch.zeros(1, requires_grad=True))
    best, target = logits.max(-1)
    gradients = torch.autograd.grad(best.sum(), states)
    ids, best, target = (x.repeat_interleave(each, 0) for x in (clean, best, target))
    table = []
    with torch.no_grad():
        for layer, other in enumerate(forward(corrupted, None, None)[1]):
            state, gradient = (
                x[layer][:, -1].repeat_interleave(each, 0) for x in (states, gradients)
            )
            error = other[:, -1] - state
            for alpha in ALPHAS:
                patched = forward(ids, layer, alpha * error)[0].gather(1, target[:, None])[:, 0]
                table.append(torch.stack([alpha * (gradient * error).sum(1), patched - best], 1))
    return torch.stack(table, 1).flatten().numpy()


@torch.no_grad()
def cached_readouts(
    bridge: Any, clean: Tensor, corrupted: Tensor, batch: int, filtered: bool
) -> np.ndarray:
    """Return LD_A and LD_B through `run_with_cache`, of everything or `filtered` to the need."""
    names = ["blocks.0.hook_in", *(f"blocks.{i}.hook_out" for i in range(bridge.cfg.n_layers))]
    options = {"names_filter": names, "pos_slice": -1, "logits_to_keep": 1} if filtered else {}

    def lens(ids: Tensor) -> Tensor:
        _, cache = bridge.run_with_cache(ids, **options)
        states = torch.stack(
            [cache[name].reshape(len(ids), -1, bridge.cfg.d_model)[:, -1] for name in names], 1
        )
        readouts = torch.stack([states[:, 1:], states.diff(dim=1)], 2).flatten(1, 2)
        return _centred(bridge.unembed(bridge.ln_final(readouts)))

    before = lens(clean)
    top = before[:, -2].argmax(-1)[:, None, None].expand(-1, before.shape[1], 1)
    reference, table = before.gather(-1, top), []
    for rows in torch.arange(len(corrupted)).split(batch):
        after, run = lens(corrupted[rows]), rows // (len(corrupted) // len(clean))
        logit = after.gather(-1, top[run])
        table.append(torch.cat([logit - reference[run], after.amax(-1, keepdim=True) - logit], -1))
    return torch.cat(table).flatten().numpy()
