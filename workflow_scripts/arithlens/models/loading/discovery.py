"""Finding the parts of an architecture that is not in the table, by name and by one pass.

What is found here is only a proposal, which `self_check` then tests.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from arithlens.errors import InputError
from arithlens.models.loading.architectures import ARCHITECTURES, Architecture
from arithlens.models.loading.modules import Loaded
from arithlens.models.tracing import state_of

PARTS = ("blocks", "norm", "attention", "mlp", "projection")
ATTENTION = r"self_attn|self_attention|attn|attention|multi_head_attention"
PROJECTION = rf"({ATTENTION})\.(\w+\.)?(o_proj|out_proj|c_proj|dense|wo|out|proj)"
MLP = r"mlp|feed_forward|ffn|block_sparse_moe|moe|shared_mlp|fc2"
MLP_OUTPUT = rf"({MLP})\.(down_proj|dense_4h_to_h|c_proj|fc2|fc_out)"
# The projection whose input is the neurons: the adder's is the third module of its MLP.
FROM_NEURONS = rf"{MLP_OUTPUT}|(mlp|feed_forward)\.w2|fc2|mlp\.2"
NORM = r"\w*norm\w*|ln_\w+"
REMEDY = "If it has such a part, give its path under the model's `modules`."


def _setting(config: Any, *keys: str) -> float | None:
    values = (getattr(config, key, None) for key in keys)
    return next((value for value in values if isinstance(value, int | float)), None)


def soft_cap_of(config: Any) -> float | None:
    return _setting(config, "final_logit_softcapping", "logits_soft_cap") or None


def _scales(config: Any) -> dict[str, Any]:
    divisor = _setting(config, "logits_scaling") or 1
    return {
        "residual_scale": _setting(config, "residual_multiplier") or 1.0,
        "logit_scale": _setting(config, "logit_scale", "lm_head_multiplier") or 1 / divisor,
    }


def _matching(paths: Iterable[str], *patterns: str) -> list[str]:
    return [path for pattern in patterns for path in paths if re.fullmatch(pattern, path)]


def neuron_path(blocks: nn.Module) -> str:
    """Return the path, in every block, of the MLP's output projection, or "" if there is none."""
    found = [
        [path for path, part in block.named_modules() if hasattr(part, "weight")]
        for block in blocks.children()
    ]
    paths = [path for path in _matching(found[0], FROM_NEURONS) if all(path in f for f in found)]
    return paths[0] if paths else ""


def _outputs(loaded: Loaded) -> dict[str, Tensor]:
    """Return each module's output on a short input, in order of finishing; `path<` is its input."""
    seen: dict[str, Tensor] = {}

    def record(path: str, _: nn.Module, given: tuple, named: dict[str, Any], output: Any) -> None:
        first_input = next(iter([*given, *named.values()]), None)
        for key, state in ((f"{path}<", first_input), (path, state_of(output))):
            if isinstance(state, Tensor) and state.ndim:
                seen[key] = state.detach().double().flatten().clone()

    device = next(loaded.module.parameters()).device
    with ExitStack() as hooks:
        for path, part in list(loaded.module.named_modules())[1:]:
            hooks.enter_context(part.register_forward_hook(partial(record, path), with_kwargs=True))
        loaded.module(input_ids=torch.tensor([[1, 2, 3, 4]], device=device))
    return seen


def architecture_of(loaded: Loaded, name: str, given: Mapping[str, str]) -> Architecture:
    """Return the module paths of a model. Those `given` by the user are taken as they are."""
    if unknown := given.keys() - {*PARTS}:
        raise InputError(f"modules has no key {min(unknown)}. Its keys are {', '.join(PARTS)}.")
    scales = _scales(loaded.config)
    if known := ARCHITECTURES.get(loaded.model_type):
        changes: dict[str, Any] = {**(scales if known.is_scaled else {}), **given}
        return replace(known, **changes)
    seen = _outputs(loaded)

    def choices(part: str, found: list[str], present: Iterable[str]) -> list[str]:
        if part in given and given[part] not in present:
            raise InputError(f"{name} runs no module {given[part]}. Correct modules.{part}.")
        if part not in given and not found:
            raise InputError(
                f"{name} ({loaded.model_type}) has no {part} by any usual name. {REMEDY}"
            )
        return [given[part]] if part in given else found

    lists = {
        path: sum(weight.numel() for weight in module.parameters())
        for path, module in loaded.module.named_modules()
        if isinstance(module, nn.ModuleList) and f"{path}.0" in seen
    }
    blocks = choices("blocks", sorted(lists, key=lambda path: -lists[path]), lists)[0]
    layers = [f"{blocks}.{i}" for i in range(len(loaded.module.get_submodule(blocks)))]  # type: ignore[arg-type]
    after = list(seen)[list(seen).index(layers[-1]) :]
    norm = choices("norm", [p for p in after if re.fullmatch(NORM, p.rpartition(".")[2])], seen)[0]
    inside = [
        path
        for path in (key.removeprefix(f"{layers[0]}.") for key in seen)
        if all(f"{layer}.{path}" in seen for layer in layers)
    ]
    projection = choices("projection", _matching(inside, PROJECTION), inside)[0]
    attentions = choices("attention", _matching(inside, ATTENTION, NORM, PROJECTION), inside)
    mlps = choices("mlp", _matching(inside, MLP, NORM, MLP_OUTPUT), inside)
    scale = scales["residual_scale"]

    def misfit(pair: tuple[str, str]) -> float:
        """Measure how far the two outputs are from what each block adds. Attention comes first."""
        total = 0.0 if inside.index(pair[0]) < inside.index(pair[1]) else torch.inf
        for layer in layers:
            first, second = (seen[f"{layer}.{path}"] for path in pair)
            if not first.shape == second.shape == seen[layer].shape:
                return torch.inf
            total += float((seen[layer] - seen[f"{layer}<"] - scale * (first + second)).norm())
        return total

    attention, mlp = min(product(attentions, mlps), key=misfit)
    return Architecture(blocks, norm, attention, mlp, projection, True, **scales, is_known=False)
