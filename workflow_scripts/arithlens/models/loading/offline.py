"""Keeping transformers and peft away from the hub while they open files that are on this disk."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn
from unittest import mock

from arithlens.errors import InputError

# The implementations that torch itself has. Any other may stand for code on the hub.
BUILT_IN = {
    "_attn_implementation": ("eager", "sdpa"),
    "_experts_implementation": ("eager", "batched_mm", "grouped_mm"),
}


def _refuse_kernel(name: str, *_: object, **__: object) -> NoReturn:
    raise InputError(
        f"This model needs the kernel {name}, which is code from the hub. Use a copy of the model "
        "that is not quantized, or download the kernel and set trust_remote_code."
    )


@contextmanager
def offline(trust_remote_code: bool) -> Iterator[None]:
    """Send no request to the hub and, without trust, run no kernel from its cache either.

    Merely importing a model's class can make transformers fetch and run a kernel, whatever
    USE_HUB_KERNELS says. The caller's own settings are back in force afterwards.
    """
    from huggingface_hub import constants

    with mock.patch.object(constants, "HF_HUB_OFFLINE", True), ExitStack() as stack:
        if not trust_remote_code and (kernels := _kernels_package()):
            from transformers.integrations import hub_kernels

            for module, name in ((kernels, "get_kernel"), (hub_kernels, "get_kernel_hub")):
                if hasattr(module, name):
                    stack.enter_context(mock.patch.object(module, name, _refuse_kernel))
        yield


def _kernels_package() -> Any:
    try:
        import kernels
    except ImportError:
        return None
    return kernels


def use_built_in_kernels(config: Any) -> None:
    """Drop a config's request for a kernel from the hub. Torch's own compute the same function."""
    for key, allowed in BUILT_IN.items():
        if getattr(config, key, None) not in (None, *allowed):
            setattr(config, key, None)
    for name in config.sub_configs:
        if (part := getattr(config, name, None)) is not None:
            use_built_in_kernels(part)
