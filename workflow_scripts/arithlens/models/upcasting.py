"""Running a half-precision model in float32, with one weight at a time held in that precision."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.autograd.graph import saved_tensors_hooks
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from arithlens.models.matmul import linear

HALF = (torch.bfloat16, torch.float16)
# On a CPU, a block of this size stays in the cache, where a whole matrix would take fresh pages.
BLOCK_WEIGHTS = 2**20
IN_PLACE = re.compile(r".*[^_]_|__(setitem|iadd|isub|imul|itruediv)__")


def _upcast(value: Any) -> Any:
    """Return a half-precision tensor or dtype in float32, and anything else as it is."""
    if isinstance(value, Tensor) and value.dtype in HALF:
        copy: Any = value.float()
        copy.half_original = value
        return copy
    return torch.float32 if isinstance(value, torch.dtype) and value in HALF else value


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    rows = max(1, BLOCK_WEIGHTS // weight.shape[1]) if weight.is_cpu else len(weight)
    product = torch.cat([linear(x, _upcast(block)) for block in weight.split(rows)], dim=-1)
    return product if bias is None else product + bias


class _Upcasting(TorchFunctionMode):
    """Gives embeddings in float32, and upcasts whatever meets a float32 state from there on."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if function is functional.embedding:
            return function(*args, **kwargs).float()
        if function is functional.linear and args[0].dtype == torch.float32:
            return _linear(*args, **kwargs)
        given = (*args, *kwargs.values())
        if any(isinstance(each, Tensor) and each.dtype == torch.float32 for each in given):
            # What is written into a copy would be lost.
            written = int(bool(IN_PLACE.fullmatch(function.__name__)))
            args = *args[:written], *map(_upcast, args[written:])
            kwargs = {key: each if key == "out" else _upcast(each) for key, each in kwargs.items()}
        return function(*args, **kwargs)


def _pack(saved: Tensor) -> Any:
    """Keep an upcast weight for the backward pass as its original, and how it was viewed."""
    original = getattr(saved if saved._base is None else saved._base, "half_original", None)
    if original is None or original.requires_grad:
        return saved.detach()
    return original, saved.shape, saved.stride(), saved.storage_offset()


def _unpack(packed: Any) -> Tensor:
    return packed if isinstance(packed, Tensor) else packed[0].float().as_strided(*packed[1:])


@contextmanager
def upcasting() -> Iterator[None]:
    """Compute in float32 what a half-precision model would compute in its own."""
    with _Upcasting(), saved_tensors_hooks(_pack, _unpack):
        yield
