"""The few nnsight idioms that `Subject` uses."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# nnsight gives every object an attribute `save`, after which these parts of anyio cannot be
# imported, and so nor can the `openai` client.
import anyio.abc
import anyio.streams.file
import anyio.streams.tls  # noqa: F401
from nnsight import NNsight
from torch import Tensor, nn
from torch.nn import functional


def trace_until(traced: NNsight, visit: Callable[[], object], **inputs: object) -> None:
    with traced.trace(**inputs) as tracer:
        visit()
        tracer.stop()


def cache_argument(model: nn.Module) -> str:
    """Return the name of the model's cache argument, since `**kwargs` would swallow a wrong one."""
    # transformers is renaming it.
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


def narrow(mlp: Any, tokens: int) -> None:
    """Within a trace, run an MLP on the last `tokens` alone. It adds nothing at the others."""
    given = mlp.input
    mlp.input = given[:, -tokens:].contiguous()
    mlp.output = functional.pad(mlp.output, (0, 0, given.shape[1] - tokens, 0))


def state_of(output: Tensor | tuple[Tensor, ...]) -> Tensor:
    """Return a module's hidden state, which some return alone and some first in a tuple."""
    return output[0] if isinstance(output, tuple | list) else output


@contextmanager
def eager_attention(model: Any) -> Iterator[None]:
    """Have a Hugging Face model form its attention weights, which its fused kernels never do."""
    usual = model.config._attn_implementation
    model.set_attn_implementation("eager")
    try:
        yield
    finally:
        model.set_attn_implementation(usual)
