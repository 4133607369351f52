"""`Subject`: a model under study, traced with nnsight. No other code knows an architecture."""

import copy
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from nnsight import NNsight
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.architectures import architecture_of
from arithlens.models.batching import by_length
from arithlens.models.cache import Prefix
from arithlens.models.devices import pick_device
from arithlens.models.loading import Loaded, load_module, load_text
from arithlens.models.sources import locate
from arithlens.models.text import Text, Tokens

# Below this many shared opening tokens, a separate pass costs more than it saves.
SHARED_OPENING = 8


@dataclass(frozen=True)
class Patch:
    """Replace the residual after block `layer`, at the last position, by `state` [batch, width]."""

    layer: int
    state: Tensor


@dataclass(frozen=True)
class Pass:
    """What one forward pass gave. All states are [batch, tokens, width], in float32 or better.

    `states` is keyed by (component, layer). The components are `resid`, `attention`, `mlp` and
    `input`, which is the residual before the block. `final` is the last residual, before the norm.
    """

    states: dict[tuple[str, int], Tensor]
    final: Tensor
    cache: Prefix | None


class Subject:
    def __init__(self, loaded: Loaded, text: Text, name: str, batch_tokens: int = 2048) -> None:
        self.name, self.text, self.batch_tokens = name, text, batch_tokens
        self.module = loaded.module.eval().requires_grad_(False)
        self.model_type, self.context = loaded.model_type, loaded.context
        self._paths = architecture_of(loaded.model_type, name)
        self._soft_cap = loaded.soft_cap if self._paths.soft_caps else None

        head = self.module.get_output_embeddings().weight  # type: ignore[operator]
        self.device, self._model_dtype = head.device, head.dtype
        self.dtype = torch.promote_types(head.dtype, torch.float32)
        self.unembedding: Tensor = head.to(self.dtype)
        self._mean_row = self.unembedding.mean(0)
        self.norm = copy.deepcopy(self.module.get_submodule(self._paths.norm)).to(self.dtype)

        self._traced = NNsight(self.module)
        self._blocks = list(self._traced.get(self._paths.blocks))
        self.layers, self.width = len(self._blocks), head.shape[1]
        self.components = ("resid", "attention") + (("mlp",) if self._paths.mlp else ())
        self._returns_tuples = False
        self._check()

    def tensor(self, values: Sequence[Any]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)

    def unembed(self, normed: Tensor, tokens: Tensor | None = None) -> Tensor:
        """The logits of normalised states [..., width]: all of them, or those of `tokens`."""
        logits = normed @ (self.unembedding if tokens is None else self.unembedding[tokens]).T
        return self._soft_cap * torch.tanh(logits / self._soft_cap) if self._soft_cap else logits

    def logits(self, states: Tensor, tokens: Tensor | None = None) -> Tensor:
        return self.unembed(self.norm(states), tokens)

    def centred_logit(self, normed: Tensor, token: Tensor) -> Tensor:
        """One mean-centred logit per state. `token` broadcasts against `normed[..., 0]`."""
        if self._soft_cap is None:
            return (normed * (self.unembedding[token] - self._mean_row)).sum(-1)
        logits = self.unembed(normed)
        index = token.expand(logits.shape[:-1])[..., None]
        return logits.gather(-1, index)[..., 0] - logits.mean(-1)

    def norm_scale(self, states: Tensor) -> Tensor:
        """What the final norm divides each state by: [..., 1]."""
        if isinstance(self.norm, torch.nn.LayerNorm):
            states = states - states.mean(-1, keepdim=True)
        eps: Any = getattr(self.norm, "variance_epsilon", None) or self.norm.eps
        return (states.square().mean(-1, keepdim=True) + eps).sqrt()

    def run(
        self,
        ids: Tensor,
        cache: Prefix | None = None,
        *,
        read: Collection[tuple[str, int]] = (),
        patch: Patch | None = None,
        keep_cache: bool = False,
    ) -> Pass:
        """Run `ids` [batch, tokens] after the tokens in `cache`, which is left unchanged."""
        states: dict[tuple[str, int], Tensor] = {}
        wanted = {*read, ("resid", self.layers - 1)}
        # A patched single token owes nothing to the blocks before the patch.
        skips = patch is not None and ids.shape[1] == 1 and not read and not keep_cache

        def visit() -> None:
            for layer, block in enumerate(self._blocks):
                if patch is not None and skips and layer <= patch.layer:
                    state = patch.state[:, None].to(self._model_dtype)
                    block.skip((state, None) if self._returns_tuples else state)
                else:
                    self._read_inside(layer, wanted, states)
                    if patch is not None and layer == patch.layer:
                        self._overwrite(block, patch.state)
                if ("resid", layer) in wanted:
                    states["resid", layer] = _first(block.output)

        extended = self._trace(ids, cache, visit, keep_cache)
        states = {key: state.to(self.dtype) for key, state in states.items()}
        self._require_finite(states)
        return Pass({key: states[key] for key in read}, states["resid", self.layers - 1], extended)

    def prefix(self, ids: Tensor, cache: Prefix | None = None) -> Prefix:
        """The cache after `ids` [batch, tokens]. Tokens that open every row are run once."""
        cache = Prefix() if cache is None else cache
        shared = int((ids == ids[:1]).all(0).cumprod(0).sum())
        if len(ids) > 1 and not cache.length and shared >= SHARED_OPENING:
            cache, ids = self.prefix(ids[:1, :shared]), ids[:, shared:]
        if not ids.shape[1]:
            return cache
        # Nothing after the last attention bears on the cache.
        last_attention = self._blocks[-1].get(self._paths.attention)
        extended = self._trace(ids, cache, lambda: last_attention.output, keep_cache=True)
        assert extended is not None
        return extended

    def residuals(self, last: Tensor, cache: Prefix) -> Tensor:
        """[batch, layers + 1, width] for one more token: the first block's input, then outputs."""
        keys = [("input", 0), *(("resid", layer) for layer in range(self.layers))]
        states = self.run(last, cache, read=keys).states
        return torch.stack([states[key][:, -1] for key in keys], dim=1)

    def last_residuals(self, prompts: Sequence[Tokens]) -> Tensor:
        """`residuals` at the last token of each prompt, whatever their lengths."""
        result = self.unembedding.new_empty(len(prompts), self.layers + 1, self.width)

        def work(batch: list[int]) -> None:
            ids = self.tensor([prompts[index] for index in batch])
            result[batch] = self.residuals(ids[:, -1:], self.prefix(ids[:, :-1]))

        list(by_length([len(prompt) for prompt in prompts], self.batch_tokens, work))
        return result

    def gradients(self, last: Tensor, cache: Prefix, token: Tensor) -> Tensor:
        """[batch, layers, width]: the gradient of `token`'s centred logit at each residual."""
        outputs: list[Tensor] = []

        def visit() -> None:
            outputs.extend(_first(block.output).requires_grad_() for block in self._blocks)

        with torch.enable_grad():
            self._trace(last, cache, visit, keep_cache=False)
            logit = self.centred_logit(self.norm(outputs[-1][:, -1].to(self.dtype)), token)
            gradients = torch.autograd.grad(logit.sum(), outputs)
        return torch.stack([gradient[:, -1] for gradient in gradients], dim=1).to(self.dtype)

    def require_room(self, tokens: int, what: str) -> None:
        if self.context is not None and tokens > self.context:
            raise InputError(
                f"{what} has {tokens} tokens, and {self.name} reads at most {self.context}. "
                "Shorten it; prompts are never cut."
            )

    def _trace(
        self, ids: Tensor, cache: Prefix | None, visit: Callable[[], object], keep_cache: bool
    ) -> Prefix | None:
        """Run the model only as far as `visit` looks."""
        view = copy.copy(cache) if cache is not None else Prefix()
        view.extended = {} if keep_cache else None
        length = view.length + ids.shape[1]
        self.require_room(length, "A prompt")
        with self._traced.trace(input_ids=ids, past_key_values=view) as tracer:
            visit()
            tracer.stop()
        return Prefix(view.extended, length) if keep_cache else None

    def _read_inside(
        self, layer: int, wanted: Collection[tuple[str, int]], into: dict[tuple[str, int], Tensor]
    ) -> None:
        block = self._blocks[layer]
        if ("input", layer) in wanted:
            into["input", layer] = block.input
        for component in self.components[1:]:
            if (component, layer) in wanted:
                into[component, layer] = _first(block.get(getattr(self._paths, component)).output)

    def _overwrite(self, block: Any, state: Tensor) -> None:
        output = block.output
        edited = _first(output).clone()
        edited[:, -1] = state
        block.output = (edited, *output[1:]) if self._returns_tuples else edited

    def _require_finite(self, states: dict[tuple[str, int], Tensor]) -> None:
        # A residual carries a NaN on to the last layer, so one look there is enough.
        if not states["resid", self.layers - 1].isfinite().all():
            layer = min(key[1] for key, state in states.items() if not state.isfinite().all())
            raise InputError(
                f"{self.name} has a NaN or an infinity in its state by layer {layer}. "
                "Set compute.precision to float32 or bfloat16, or check its weights."
            )

    def _check(self) -> None:
        """Refuse a model whose parts do not add up as the table of architectures says."""
        ids = self.tensor([[1, 2, 3, 4], [4, 2, 1, 3]])
        outputs: list[object] = []
        self._trace(ids, None, lambda: outputs.append(self._blocks[0].output), keep_cache=False)
        self._returns_tuples = isinstance(outputs[0], tuple)
        parts = ("input", *self.components[1:])
        layers = range(self.layers)
        whole = self.run(ids, read=[(part, i) for part in (*parts, "resid") for i in layers])
        own = self.module(input_ids=ids)
        checks = {
            "the lens on the last residual differs from the logits": (
                self.logits(whole.final),
                getattr(own, "logits", own),
            ),
            "a pass from its key/value cache differs from a full pass": (
                self.run(ids[:, -1:], self.prefix(ids[:, :-1])).final,
                whole.final[:, -1:],
            ),
        }
        for layer in layers:
            checks[f"input + attention + MLP differs from the output of block {layer}"] = (
                torch.stack([whole.states[part, layer] for part in parts]).sum(0),
                whole.states["resid", layer],
            )
        tolerance = 1e-3 if self._model_dtype == self.dtype else 0.1
        for fault, (ours, theirs) in checks.items():
            if (ours - theirs).norm() > tolerance * theirs.to(self.dtype).norm():
                raise InputError(
                    f"{self.name} failed its self-check: {fault}. Its entry ({self.model_type}) in "
                    "arithlens/models/architectures.py does not describe it."
                )


def _first(output: Tensor | tuple[Tensor, ...]) -> Tensor:
    """Some modules return their state alone, and some put it first in a tuple."""
    return output[0] if isinstance(output, tuple) else output


def load_subject(
    model: str | Path,
    *,
    device: str = "auto",
    precision: str = "auto",
    batch_tokens: int = 2048,
    untrained_seed: int | None = None,
    trust_remote_code: bool = False,
) -> Subject:
    """Load a hub id, a model's folder or a PEFT adapter, and check it on a short input.

    With `untrained_seed`, the same architecture is given fresh random weights.
    """
    source = locate(str(model))
    if untrained_seed is not None:
        source = replace(source, name=f"{source.name} (untrained)")
    text = load_text(source, trust_remote_code)
    loaded = load_module(source, pick_device(device), precision, untrained_seed, trust_remote_code)
    return Subject(loaded, text, source.name, batch_tokens)
