"""`Subject`: a model under study, traced with nnsight. No other code knows an architecture."""

import copy
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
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
from arithlens.models.garbage import collected
from arithlens.models.lens import Lens
from arithlens.models.loading import Loaded, load_module, load_text
from arithlens.models.networks import PLUS, Adder, Network
from arithlens.models.patches import Patches
from arithlens.models.self_check import check_subject
from arithlens.models.sources import locate
from arithlens.models.text import Text, Tokens
from arithlens.models.tracing import eager_attention, narrow, state_of, trace_until

# Below this many shared opening tokens, a separate pass costs more than it saves.
SHARED_OPENING = 8


@dataclass(frozen=True)
class Pass:
    """What one forward pass gave. All states are [batch, tokens, width], in float32 or better.

    `states` is keyed by (component, layer). The components are `resid`, `attention`, `mlp`,
    `head` (all heads side by side, in their own width) and `input`, which is the residual before
    the block. `final` is the last residual, before the norm.
    """

    states: dict[tuple[str, int], Tensor]
    final: Tensor
    cache: Prefix | None

    def stacked(self, component: str) -> Tensor:
        """[batch, layers read, tokens, width]."""
        return torch.stack(
            [state for key, state in self.states.items() if key[0] == component], dim=1
        )


class Subject(Lens):
    """A checked model from `load_subject`, to pass to the other functions.

    Its public attributes are `name`, `layers`, `heads`, `width` and the method `tokens`.
    """

    def __init__(self, loaded: Loaded, text: Text, name: str, batch_tokens: int = 2048) -> None:
        self.name, self.text, self.batch_tokens = name, text, batch_tokens
        self.module = loaded.module.eval().requires_grad_(False)
        self.model_type, self.context, self.packs = loaded.model_type, loaded.context, loaded.packs
        self._paths = architecture_of(loaded.model_type, name)

        head = self.module.get_output_embeddings().weight  # type: ignore[operator]
        soft_cap = loaded.soft_cap if self._paths.soft_caps else None
        super().__init__(self.module.get_submodule(self._paths.norm), head, soft_cap)
        self._model_dtype = head.dtype

        self._traced = NNsight(self.module)
        self._blocks = list(self._traced.get(self._paths.blocks))
        self.layers, self.heads, self.width = len(self._blocks), loaded.heads, head.shape[1]
        self.head_width = loaded.head_width
        self.components = ("resid", "attention") + (("mlp",) if self._paths.mlp else ())
        self._opening: tuple[list[int], Prefix] = ([], Prefix())
        self._returns_tuples = self._blocks_return_tuples()
        check_subject(self, tolerance=1e-3 if self._model_dtype == self.dtype else 0.1)

    def tokens(self, prompt: str) -> list[str]:
        """A prompt's tokens as text, one for each of its positions."""
        return [self.text.decode([token]) for token in self.text.prompt(prompt)]

    def tensor(self, values: Sequence[Any]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)

    def run(
        self,
        ids: Tensor,
        cache: Prefix | None = None,
        *,
        read: Collection[tuple[str, int]] = (),
        last: int | None = None,
        keep_cache: bool = False,
    ) -> Pass:
        """Run `ids` [batch, tokens] after the tokens in `cache`, which is left unchanged.

        With `last`, states are kept at that many closing tokens only, and work that bears on the
        others alone is left out.
        """
        kept = last or ids.shape[1]
        if cache is None:
            ids, cache = self._past_opening(ids, spare=kept)
        states: dict[tuple[str, int], Tensor] = {}
        wanted = {*read, ("resid", self.layers - 1)}

        def keep(component: str, layer: int) -> None:
            if (component, layer) in wanted:
                state = self._activation(component, layer)
                states[component, layer] = state[:, -kept:].to(self.dtype, copy=True)

        def visit() -> None:
            for layer, block in enumerate(self._blocks):
                for component in ("input", "head", "attention"):
                    keep(component, layer)
                if self._paths.mlp is not None:
                    if layer == self.layers - 1 and kept < ids.shape[1]:
                        narrow(block.mlp, kept)
                    keep("mlp", layer)
                keep("resid", layer)

        extended = self._trace(ids, cache, visit, keep_cache)
        self._require_finite(states)
        return Pass({key: states[key] for key in read}, states["resid", self.layers - 1], extended)

    def prefix(self, ids: Tensor) -> Prefix:
        """The cache after `ids` [batch, tokens]."""
        ids, cache = self._past_opening(ids, spare=0)
        if not ids.shape[1]:
            return cache
        # Nothing after the last attention bears on the cache.
        last_attention = self._blocks[-1].get(self._paths.attention)
        extended = self._trace(ids, cache, lambda: last_attention.output, keep_cache=True)
        assert extended is not None
        return extended

    def residuals(self, ids: Tensor, cache: Prefix | None = None) -> Tensor:
        """[batch, layers + 1, width] at the last token: the first block's input, then outputs."""
        keys = [("input", 0), *(("resid", layer) for layer in range(self.layers))]
        states = self.run(ids, cache, read=keys, last=1).states
        return torch.cat([states[key] for key in keys], dim=1)

    def last_residuals(self, prompts: Sequence[Tokens]) -> Tensor:
        """`residuals` of each prompt, whatever their lengths."""
        result = self.unembedding.new_empty(len(prompts), self.layers + 1, self.width)

        def work(batch: list[int]) -> None:
            result[batch] = self.residuals(self.tensor([prompts[index] for index in batch]))

        list(by_length([len(prompt) for prompt in prompts], self.batch_tokens, work))
        return result

    def resume(self, last: Tensor, cache: Prefix, layer: int, states: Tensor) -> Tensor:
        """The final residuals of the token `last` [batch, 1], had block `layer` given `states`.

        `states` and the result are [batch, alternatives, width]. Only the later blocks are run.
        """
        if layer == self.layers - 1:
            return states
        batch, alternatives, width = states.shape
        if self.packs:
            # Side by side in one row, alternatives share the cache instead of each copying it.
            ids = last.expand(-1, alternatives)
            layout = cache.side_by_side(states, self._model_dtype)
        else:
            rows = torch.arange(batch, device=self.device).repeat_interleave(alternatives)
            ids, cache, layout = last[rows], cache.select(rows), {}
        start = states.reshape(*ids.shape, width).to(self._model_dtype)
        final = {}

        def visit() -> None:
            self._skip(layer + 1, start)
            final["resid", self.layers - 1] = state_of(self._blocks[-1].output)

        with collected():
            trace_until(self._traced, visit, input_ids=ids, past_key_values=cache, **layout)
        self._require_finite(final)
        return final["resid", self.layers - 1].to(self.dtype).reshape(states.shape)

    def patched(self, ids: Tensor, cache: Prefix, inputs: Tensor, patches: Patches) -> Tensor:
        """[patches, width]: the last token's final residual under each patch, each made alone.

        The patches are at the first of `ids` [runs, tokens], which follow `cache` and share a
        `layout`. `inputs` [runs, layers, tokens, width] is what the plain runs gave each block.
        Each patch is a row that joins the batch at its own layer, so one pass serves all layers.
        """
        first = int(patches.layer[0])
        ends = [0, *patches.layer.bincount(minlength=self.layers).cumsum(0).tolist()]
        # The model sees one row, so its masks and positions broadcast over any number of patches.
        view, final = cache.select(patches.run[:1]), {}

        def visit() -> None:
            self._skip(first, inputs[:1, 0].to(self._model_dtype))
            for layer in range(first, self.layers):
                block, joining = self._blocks[layer], slice(ends[layer], ends[layer + 1])
                if joining.start < joining.stop:
                    rows = inputs[patches.run[joining], layer].to(self._model_dtype)
                    block.input = torch.cat([block.input[: joining.start], rows])
                    view.rows = cache.select(patches.run[: joining.stop]).rows
                    self._activation(patches.component, layer)[joining, 0] = patches.value[
                        joining
                    ].to(self._model_dtype)
            final["resid", self.layers - 1] = self._activation("resid", self.layers - 1)[:, -1]

        with collected():
            trace_until(self._traced, visit, input_ids=ids[:1], past_key_values=view)
        self._require_finite(final)
        return final["resid", self.layers - 1].to(self.dtype, copy=True)

    def layout(self, tokens: Tokens) -> Tokens:
        """What the masks depend on, besides the length: in the adder, where the signs stand."""
        is_adder = isinstance(self.module, Adder)
        return tuple(max(token, PLUS - 1) for token in tokens) if is_adder else ()

    def attention_weights(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        """[batch, layers, heads, query, key], for `layers` in rising order."""
        path, weights = self._paths.projection.rpartition(".")[0], []
        is_ours = isinstance(self.module, Network)

        def visit() -> None:
            for layer in layers:
                mixer = self._blocks[layer].get(path)
                weights.append(mixer.inputs[0][:2] if is_ours else mixer.output[1])

        with nullcontext() if is_ours else eager_attention(self.module):
            self._trace(ids, Prefix(), visit)
        if is_ours:
            blocks = self.module.get_submodule(self._paths.blocks)
            mixers: list[Any] = [blocks.get_submodule(f"{layer}.{path}") for layer in layers]
            weights = [mixer.weights(*given) for mixer, given in zip(mixers, weights, strict=True)]
        return torch.stack(weights, dim=1).to(self.dtype)

    def gradients(self, last: Tensor, cache: Prefix, token: Tensor) -> Tensor:
        """[batch, layers, width]: the gradient of `token`'s centred logit at each residual."""
        outputs: list[Tensor] = []

        def visit() -> None:
            outputs.extend(state_of(block.output).requires_grad_() for block in self._blocks)

        with torch.enable_grad():
            self._trace(last, cache, visit)
            logit = self.centred_logit(self.norm(outputs[-1][:, -1].to(self.dtype)), token)
            gradients = torch.autograd.grad(logit.sum(), outputs)
        return torch.stack([gradient[:, -1] for gradient in gradients], dim=1).to(self.dtype)

    def require_room(self, tokens: int, what: str) -> None:
        if self.context is not None and tokens > self.context:
            raise InputError(
                f"{what} has {tokens} tokens, and {self.name} reads at most {self.context}. "
                "Shorten it; prompts are never cut."
            )

    def _activation(self, component: str, layer: int) -> Tensor:
        """Within a trace, the model's own tensor, so that writing to it changes the pass."""
        block = self._blocks[layer]
        if component in ("input", "head"):
            return (block if component == "input" else block.get(self._paths.projection)).input
        path = {"attention": self._paths.attention, "mlp": self._paths.mlp}.get(component)
        return state_of((block.get(path) if path else block).output)

    def _skip(self, blocks: int, state: Tensor) -> None:
        """Within a trace, have the first `blocks` give `state` without running."""
        for block in self._blocks[:blocks]:
            block.skip((state, None) if self._returns_tuples else state)

    def _past_opening(self, ids: Tensor, spare: int) -> tuple[Tensor, Prefix]:
        """Split off the tokens that open every row, short of the last `spare`, as a cache.

        The latest opening is remembered, since one chat template opens every batch of a job.
        """
        head = ids[:, : ids.shape[1] - spare]
        shared = head[0, : int((head == head[:1]).all(0).cumprod(0).sum())].tolist()
        if len(ids) == 1 or len(shared) < SHARED_OPENING:
            return ids, Prefix()
        if shared != self._opening[0]:
            self._opening = shared, self.prefix(self.tensor([shared]))
        return ids[:, len(shared) :], self._opening[1]

    def _trace(
        self, ids: Tensor, cache: Prefix, visit: Callable[[], object], keep_cache: bool = False
    ) -> Prefix | None:
        """Run the model only as far as `visit` looks."""
        view = copy.copy(cache)
        view.extended = {} if keep_cache else None
        length = view.length + ids.shape[1]
        self.require_room(length, "A prompt")
        with collected():
            trace_until(self._traced, visit, input_ids=ids, past_key_values=view)
        return Prefix(view.extended, length) if keep_cache else None

    def _require_finite(self, states: dict[tuple[str, int], Tensor]) -> None:
        # A residual carries a NaN on to the last layer, so one look there is enough.
        if not states["resid", self.layers - 1].isfinite().all():
            layer = min(key[1] for key, state in states.items() if not state.isfinite().all())
            raise InputError(
                f"{self.name} has a NaN or an infinity in its state by layer {layer}. "
                "Set compute.precision to float32 or bfloat16, or check its weights."
            )

    def _blocks_return_tuples(self) -> bool:
        outputs: list[object] = []
        self._trace(self.tensor([[1]]), Prefix(), lambda: outputs.append(self._blocks[0].output))
        return isinstance(outputs[0], tuple)


def load_subject(
    model: str | Path,
    *,
    revision: str | None = None,
    device: str = "auto",
    precision: str = "auto",
    batch_tokens: int = 2048,
    untrained_seed: int | None = None,
    trust_remote_code: bool = False,
) -> Subject:
    """Load `model`, a hub id, a folder or a PEFT adapter, and check it on a short input.

    `revision` is a hub commit, branch or tag. `device` is auto, cpu or cuda. `precision` is auto,
    float64, float32, bfloat16 or float16; readouts are never below float32. `batch_tokens` bounds a
    forward pass, and so memory. With `untrained_seed`, the same architecture gets fresh random
    weights. A model's own code is run only with `trust_remote_code`.
    """
    source = locate(str(model), revision)
    if untrained_seed is not None:
        source = replace(source, name=f"{source.name} (untrained)")
    text = load_text(source, trust_remote_code)
    loaded = load_module(source, pick_device(device), precision, untrained_seed, trust_remote_code)
    return Subject(loaded, text, source.name, batch_tokens)
