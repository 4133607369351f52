"""Choosing where a model runs, and in what precision."""

import torch

from arithlens.errors import InputError


def pick_device(device: str) -> torch.device:
    if device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise InputError("The device is cuda, but torch sees no GPU. Set compute.device to auto.")
    return torch.device(device)


def _native_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def pick_dtype(precision: str, device: torch.device, parameters: int) -> torch.dtype:
    """`auto` is float32, unless the weights alone would then fill over half of a GPU.

    `fast` is bfloat16 where the hardware has it, and `auto` elsewhere: emulating it is slower.
    """
    if precision == "fast" and _native_bfloat16(device):
        return torch.bfloat16
    if precision not in ("auto", "fast"):
        dtype: torch.dtype = getattr(torch, precision)
        return dtype
    on_gpu = device.type == "cuda"
    crowded = on_gpu and 4 * parameters > torch.cuda.get_device_properties(device).total_memory / 2
    return torch.bfloat16 if crowded else torch.float32
