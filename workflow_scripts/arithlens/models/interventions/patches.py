"""The replacements that one patched pass makes."""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Patches:
    """Patch i puts `value[i]` in place of `component` at `layer[i]` of the base run `run[i]`.

    They are in rising order of layer.
    """

    component: str
    run: Tensor
    layer: Tensor
    value: Tensor
