"""Patching as it is written with nnsight and with TransformerLens: one full pass for each patch.

Both are batched over patches, run the donors once, and compute logits at the last position only.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from nnsight import NNsight
from torch import Tensor

BATCH_TOKENS = 2048
# (ids, layers to visit, what to do with each one's activation in place) -> the last logits
Forward = Callable[[Tensor, range, Callable[[Tensor], None]], Tensor]


def with_nnsight(model: Any, of_heads: bool) -> Forward:
    traced = NNsight(model)

    def forward(ids: Tensor, layers: range, visit: Callable[[Tensor], None]) -> Tensor:
        logits = []
        with traced.trace(ids, logits_to_keep=1, use_cache=False):
            for block in (traced.model.layers[layer] for layer in layers):
                visit(block.self_attn.o_proj.input if of_heads else block.output)
            logits.append(traced.output.logits)
        return logits[0][:, -1]

    return forward


def with_transformer_lens(bridge: Any, of_heads: bool) -> Forward:
    def forward(ids: Tensor, layers: range, visit: Callable[[Tensor], None]) -> Tensor:
        def edit(state: Tensor, hook: object) -> Tensor:
            visit(state.flatten(2))
            return state

        name = "attn.hook_z" if of_heads else "hook_out"
        hooks = [(f"blocks.{layer}.{name}", edit) for layer in layers]
        return bridge.run_with_hooks(ids, fwd_hooks=hooks, logits_to_keep=1)[:, -1]

    return forward


@torch.no_grad()
def full_pass_patching(
    forward: Forward, base: Tensor, donor: Tensor, answers: Tensor, layers: int, heads: int | None
) -> np.ndarray:
    """Return the logit difference with each head patched at the last position, or each position."""
    donated: list[Tensor] = []
    forward(donor, range(layers), lambda state: donated.append(state.clone()))
    sites = heads or base.shape[1]
    table = torch.empty(len(base), layers, sites)
    patches = torch.cartesian_prod(torch.arange(len(base)), torch.arange(sites))
    for layer in range(layers):
        for batch in patches.chunk(-(-len(patches) * base.shape[1] // BATCH_TOKENS)):
            pair, site = batch.T

            def edit(
                state: Tensor, other: Tensor = donated[layer][pair], site: Tensor = site
            ) -> None:
                if heads:
                    state, other = (x[:, -1].unflatten(-1, (heads, -1)) for x in (state, other))
                state[range(len(site)), site] = other[range(len(site)), site]

            logits = forward(base[pair], range(layer, layer + 1), edit)
            table[pair, layer, site] = logits.gather(1, answers[pair]).diff()[:, 0]
    return table.flatten().numpy()
