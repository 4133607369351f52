"""Choosing where a model runs, and in what precision."""

import warnings
from functools import cache

import torch

from arithlens.errors import InputError
from arithlens.models.gpus import visible_gpus


@cache
def cuda_fault() -> str | None:
    """Return why torch cannot use a GPU here, with the remedy, or None if it can."""
    if torch.version.cuda is None and torch.version.hip is None:
        return (
            f"torch {torch.__version__} is a build for CPUs only. Install one for CUDA: in a "
            "checkout, delete .venv and run again without ARITHLENS_TORCH."
        )
    try:
        # `is_available` hides the cause, and passes a GPU that the build has no kernels for.
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return (
            f"torch {torch.__version__} is built for CUDA {torch.version.cuda}, and says: "
            f"{str(error).strip().splitlines()[0]} Check that nvidia-smi shows a card and that "
            "version of CUDA or a later one. If not, update the driver, or install a torch that "
            "is built for yours."
        )
    return None


def pick_device(device: str) -> torch.device:
    """Return the device. `auto` takes a GPU if one works, and warns of one that does not."""
    if device == "auto":
        if cuda_fault() and visible_gpus():
            warnings.warn(
                f"There is a GPU, but the CPU is used instead. {cuda_fault()}", stacklevel=2
            )
        return torch.device("cpu" if cuda_fault() else "cuda")
    if device.startswith("cuda") and cuda_fault():
        raise InputError(
            f"A GPU was asked for, and none can be used. {cuda_fault()} To run on the CPU, set "
            "compute.device to cpu."
        )
    return torch.device(device)


def describe(device: torch.device, dtype: torch.dtype) -> tuple[str, str]:
    """Return names for the log, such as `cuda (NVIDIA H100)` and `bfloat16`."""
    on_gpu = device.type == "cuda"
    name = torch.cuda.get_device_name(device) if on_gpu else _cpu_name()
    return f"{device.type} ({name})", str(dtype).removeprefix("torch.")


def _cpu_name() -> str:
    kernels = torch.backends.cpu.get_cpu_capability()
    return f"{torch.cpu.get_capabilities().get('cpu_name') or 'unnamed'}, {kernels}"


def has_fast_bfloat16(device: torch.device) -> bool:
    """Return whether the device multiplies bfloat16 matrices in hardware, without emulation."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    if not torch.backends.mkldnn.is_available():
        return False
    # On ARM, the instructions are used through Arm's Compute Library, which Apple's builds lack.
    on_arm = features.get("bf16") and torch.backends.mkldnn.is_acl_available()
    return bool(on_arm or features.get("avx512_bf16") or features.get("amx_bf16"))


def forbid_tf32() -> None:
    """Keep float32 matmuls in float32. Some containers turn on TF32, with a 10-bit mantissa."""
    torch.set_float32_matmul_precision("highest")


def pick_dtype(precision: str, device: torch.device, parameters: int) -> torch.dtype:
    """Return the dtype that a setting of `precision` stands for on this device.

    `auto` is float32, or bfloat16 if the weights alone would fill over half of a GPU. `fast` is
    bfloat16 where that is faster, and `auto` elsewhere.
    """
    if precision == "fast" and has_fast_bfloat16(device):
        return torch.bfloat16
    if precision not in ("auto", "fast"):
        return getattr(torch, precision)
    on_gpu = device.type == "cuda"
    crowded = on_gpu and 4 * parameters > torch.cuda.get_device_properties(device).total_memory / 2
    return torch.bfloat16 if crowded else torch.float32
