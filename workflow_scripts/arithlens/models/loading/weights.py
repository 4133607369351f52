"""Checks on a checkpoint's weights, which adapters and whole models share."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import nn

from arithlens.errors import InputError

# What torch.compile puts into the name of every weight that it wraps.
COMPILED = "_orig_mod."
# Masks and rotary tables that older checkpoints store, and that are now computed.
COMPUTED = re.compile(
    r"\.(inv_freq|masked_bias|position_ids|(attn|attention)\.(bias|causal_mask))$"
)


def agreement_needed(dtype: torch.dtype) -> float:
    """Return the relative error that rounding in `dtype` may put between two computations."""
    return 1e-3 if dtype.itemsize >= 4 else 0.1


def require_all_used(report: Mapping[str, Any], name: str) -> None:
    """Refuse missing or unused weights. `report` is the loading info of `from_pretrained`."""
    unused = sorted(key for key in report["unexpected_keys"] if not COMPUTED.search(key))
    if missing := report["missing_keys"]:
        instead = f" It has {unused[0]}, which the model has no place for." if unused else ""
        raise InputError(
            f"{name} lacks weights for {min(missing)}, which would be left random.{instead} Save "
            "the whole causal language model, with its head, and outside any wrapper."
        )
    if unused:
        raise InputError(
            f"{name} stores {len(unused)} weights that its config.json has no place for, such as "
            f"{unused[0]}, so another model than the one saved would be measured. Correct the "
            "config, or save the language model alone, with any adapter merged."
        )


def require_as_stored(model: nn.Module, files: Iterable[Path], name: str) -> None:
    """Refuse a model that changes a weight on loading, as some architectures do."""
    loaded = dict(model.named_parameters(remove_duplicate=False))
    for path in files:
        with safe_open(path, "pt") as file:
            for key in sorted(loaded.keys() & file.keys()):
                stored, now = file.get_tensor(key).to(loaded[key].dtype), loaded[key]
                if now.shape != stored.shape or now.equal(stored):
                    continue
                if not now.allclose(stored, 0, 0, equal_nan=True):
                    raise InputError(
                        f"On loading {name}, transformers changes its weight {key}, so another "
                        "model than the one saved would be measured. Pass the model in memory."
                    )


def untie(model: nn.Module) -> None:
    seen = set()
    for module in model.modules():
        for name, weight in list(module.named_parameters(recurse=False)):
            if weight.data_ptr() in seen:
                setattr(module, name, nn.Parameter(weight.data.clone(), requires_grad=False))
            seen.add(weight.data_ptr())
