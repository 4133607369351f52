"""Choosing where a model runs, and in what precision."""

import torch

from arithlens.errors import InputError


def pick_device(device: str) -> torch.device:
    if device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise InputError("The device is cuda, but torch sees no GPU. Set compute.device to auto.")
    return torch.device(device)


def pick_dtype(precision: str, device: torch.device, parameters: int) -> torch.dtype:
    """`auto` is float32, unless the weights alone would then fill over half of a GPU."""
    if precision != "auto":
        dtype: torch.dtype = getattr(torch, precision)
        return dtype
    on_gpu = device.type == "cuda"
    crowded = on_gpu and 4 * parameters > torch.cuda.get_device_properties(device).total_memory / 2
    return torch.bfloat16 if crowded else torch.float32
