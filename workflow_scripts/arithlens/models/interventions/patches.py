"""What one patched pass starts from, and what it changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from torch import Tensor

# Given a copy of an activation [rows so far, tokens, width], it returns what is to replace it.
Edit = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Patches:
    """Row i continues the base run `run[i]`, and joins at `layer[i]` with the input `start[i]`.

    Rows are in rising order of layer, and `start` is [rows, tokens, width]. `edits` change the
    activations that they are listed under, by component and layer.
    """

    run: Tensor
    layer: Tensor
    start: Tensor
    edits: Mapping[tuple[str, int], Edit] = field(default_factory=dict)
