"""Float32 matrix products by whichever of torch's two CPU libraries is the faster.

torch gives them to MKL, which leaves AVX-512 unused on AMD's processors. oneDNN, which it gives
bfloat16 to, uses it, and takes half the time there. The results differ by rounding alone.
"""

from functools import cache
from types import MethodType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from arithlens.models.memory import keep_few_kernels


@cache
def prefers_onednn() -> bool:
    cpu = torch.cpu.get_capabilities()
    is_wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return is_wide and "AMD" in cpu.get("cpu_name", "") and torch.backends.mkldnn.is_available()


def takes_onednn(x: Tensor) -> bool:
    return x.device.type == "cpu" and x.dtype == torch.float32 and prefers_onednn()


def _by_onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The operator that `torch.compile` uses. It has no gradient."""
    result: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return result


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _by_onednn(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), needs = ctx.saved_tensors, ctx.needs_input_grad
        rows = outer.reshape(-1, len(weight))
        return (
            _by_onednn(outer, weight.T) if needs[0] else None,
            _by_onednn(rows.T, x.reshape(len(rows), -1).T) if needs[1] else None,
            rows.sum(0) if needs[2] else None,
        )


def product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear`."""
    if not (takes_onednn(x) and x.numel()):
        return functional.linear(x, weight, bias)
    given = (own for own in (x, weight, bias) if own is not None)
    if torch.is_grad_enabled() and any(own.requires_grad for own in given):
        result: Tensor = _Product.apply(x, weight, bias)
        return result
    return _by_onednn(x, weight, bias)


class Linear(nn.Linear):
    """For networks made and dropped by the hundred, which `use_onednn` would keep alive."""

    def forward(self, x: Tensor) -> Tensor:
        return product(x, self.weight, self.bias)


def _linear(layer: Any, x: Tensor) -> Tensor:
    return product(x, layer.weight, layer.bias)


def _transposed(layer: Any, x: Tensor) -> Tensor:
    return product(x, layer.weight.T, layer.bias)


# Conv1D is GPT-2's linear layer.
FORWARDS = {
    "torch.nn.modules.linear.Linear": _linear,
    "transformers.pytorch_utils.Conv1D": _transposed,
}


def use_onednn(network: nn.Module) -> None:
    """Have its linear layers use `product`, where that is any different.

    A subclass of a layer or of a weight may compute something else, so it is left alone.
    Each layer then refers to itself until nnsight wraps it, and a job seldom collects such cycles.
    """
    keep_few_kernels()
    for layer in network.modules():
        forward = FORWARDS.get(f"{type(layer).__module__}.{type(layer).__name__}")
        weight = getattr(layer, "weight", None) if "forward" not in vars(layer) else None
        if forward and type(weight) is nn.Parameter and takes_onednn(weight):
            layer.forward = MethodType(forward, layer)
