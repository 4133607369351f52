"""Float32 matmuls by whichever of torch's two CPU libraries is faster.

torch gives them to MKL, which leaves AVX-512 unused on AMD's processors. oneDNN, which it gives
bfloat16 to, uses it, and takes half the time there. On those with AVX2 alone, it is faster only for
a few rows through a large layer, as in decoding. The results differ by rounding alone.
"""

from functools import cache
from types import MethodType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from arithlens.models.memory import keep_few_kernels

LARGE_LAYER, FEW_ROWS = 2048**2, 128


@cache
def has_onednn_on_amd() -> bool:
    name = torch.cpu.get_capabilities().get("cpu_name", "")
    return "AMD" in name and torch.backends.mkldnn.is_available()


@cache
def prefers_onednn() -> bool:
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and has_onednn_on_amd()


def takes_onednn(x: Tensor) -> bool:
    return x.device.type == "cpu" and x.dtype == torch.float32 and prefers_onednn()


def _gains_on_few_rows(weight: Tensor) -> bool:
    is_large = weight.numel() >= LARGE_LAYER and weight.is_contiguous()
    return is_large and weight.is_cpu and weight.dtype == torch.float32 and has_onednn_on_amd()


def _by_onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Apply the oneDNN operator that `torch.compile` uses. It has no gradient."""
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _by_onednn(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), needs = ctx.saved_tensors, ctx.needs_input_grad
        rows = grad_output.reshape(-1, len(weight))
        return (
            _by_onednn(grad_output, weight.T) if needs[0] else None,
            _by_onednn(rows.T, x.reshape(len(rows), -1).T) if needs[1] else None,
            rows.sum(0) if needs[2] else None,
        )


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Compute `functional.linear`, through oneDNN where that is faster."""
    is_few = x.numel() <= FEW_ROWS * x.shape[-1]
    if not x.numel() or not (takes_onednn(x) or (is_few and _gains_on_few_rows(weight))):
        return functional.linear(x, weight, bias)
    given = (tensor for tensor in (x, weight, bias) if tensor is not None)
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in given):
        return _OneDnnLinear.apply(x, weight, bias)
    return _by_onednn(x, weight, bias)


class Linear(nn.Linear):
    """A oneDNN layer for short-lived networks, which `use_onednn` would keep alive in a cycle."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def _forward(layer: Any, x: Tensor) -> Tensor:
    return linear(x, layer.weight, layer.bias)


def _forward_transposed(layer: Any, x: Tensor) -> Tensor:
    return linear(x, layer.weight.T, layer.bias)


# Conv1D is GPT-2's linear layer.
FORWARDS = {
    "torch.nn.modules.linear.Linear": _forward,
    "transformers.pytorch_utils.Conv1D": _forward_transposed,
}


def use_onednn(network: nn.Module) -> None:
    """Have a network's linear layers use oneDNN, where that is faster.

    A subclass of a layer or of a weight may compute something else, so it is left alone. Each layer
    then refers to itself until nnsight wraps it, and a job seldom collects such cycles.
    """
    keep_few_kernels()
    for layer in network.modules():
        forward = FORWARDS.get(f"{type(layer).__module__}.{type(layer).__name__}")
        weight = getattr(layer, "weight", None) if "forward" not in vars(layer) else None
        if not forward or type(weight) is not nn.Parameter:
            continue
        if takes_onednn(weight) or _gains_on_few_rows(weight):
            layer.forward = MethodType(forward, layer)
