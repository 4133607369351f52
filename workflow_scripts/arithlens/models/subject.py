"""`Subject`: a model under study, traced with nnsight. No other code knows an architecture."""

import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.cache import Prefix
from arithlens.models.devices import pick_device
from arithlens.models.interventions.patches import Edit, Patches
from arithlens.models.lens import Lens
from arithlens.models.loading.architectures import Architecture, queries_path
from arithlens.models.loading.discovery import architecture_of, neuron_path, soft_cap_of
from arithlens.models.loading.hub import fetch_code
from arithlens.models.loading.modules import (
    Loaded,
    copy_module,
    load_module,
    load_text,
    refused_as,
    untrained_like,
)
from arithlens.models.loading.offline import offline
from arithlens.models.loading.sources import locate
from arithlens.models.matmul import use_onednn
from arithlens.models.memory import collecting_cycles
from arithlens.models.parts import Parts
from arithlens.models.self_check import check_neurons, check_subject
from arithlens.models.text import Text, Tokens
from arithlens.models.tracing import (
    NNsight,
    cache_argument,
    eager_attention,
    narrow,
    state_of,
    trace_until,
)
from arithlens.models.training.networks import PLUS, Adder, Network
from arithlens.models.upcasting import upcasting

# For a shared prefix shorter than this, a separate pass costs more than it saves.
SHARED_PREFIX = 8
# The components in the order in which a block computes them, and those that are a module's input.
IN_ORDER, INPUTS = ("head", "attention", "neuron", "mlp", "resid"), ("input", "head", "neuron")


@dataclass(frozen=True)
class Pass:
    """The result of a forward pass. States are [batch, tokens, width], in float32 or better.

    `states` is keyed by (component, layer). The components are `resid`, `attention`, `mlp`,
    `head` (all heads side by side, in their own width), `neuron` and `input`, which is the residual
    before the block. `final` is the last residual, before the norm.
    """

    states: dict[tuple[str, int], Tensor]
    final: Tensor
    cache: Prefix | None

    def stacked(self, component: str) -> Tensor:
        """Return a component's states as [batch, layers read, tokens, width]."""
        return torch.stack(
            [state for key, state in self.states.items() if key[0] == component], dim=1
        )


class Subject(Lens):
    """A checked model from `load_subject`, to pass to the other functions.

    Its public attributes are `name`, `layers`, `heads`, `neurons`, `width` and the method `tokens`.
    """

    def __init__(self, loaded: Loaded, text: Text, paths: Architecture, batch_tokens: int) -> None:
        self.name, self.text, self.batch_tokens = text.name, text, batch_tokens
        self.module, self.paths, self._loaded = loaded.module, paths, loaded
        self.model_type, self.context = loaded.model_type, loaded.context
        self.packs = loaded.packs and paths.is_known

        head = self.module.get_output_embeddings()  # type: ignore[operator]
        soft_cap = soft_cap_of(loaded.config) if paths.soft_caps else None
        super().__init__(self.module.get_submodule(paths.norm), head, soft_cap, paths.logit_scale)
        self.model_dtype, self._upcasts = head.weight.dtype, False

        self._cache_name = cache_argument(self.module)
        self._traced = NNsight(self.module)
        self._blocks = list(self._traced.get(paths.blocks))
        self.layers, self.heads, self.width = len(self._blocks), loaded.heads, head.weight.shape[1]
        self.components = ("resid", "attention") + (("mlp",) if paths.mlp else ())
        self._neuron_path = neuron_path(self.module.get_submodule(paths.blocks))
        self._last_prefix: tuple[list[int], Prefix] = ([], Prefix())
        self.weight_count = sum(weight.numel() for weight in self.module.parameters())
        # A job replaces this with one that keeps its parts on disk.
        self.parts = Parts()

    @cached_property
    def head_width(self) -> int:
        together = self.run(self.tensor([[1]]), read=[("head", 0)]).states["head", 0]
        return together.shape[-1] // self.heads

    @cached_property
    def neurons(self) -> int:
        """The number in each layer. A model that has no plain MLP in every layer is refused."""
        if not self._neuron_path:
            raise InputError(
                f"{self.name} has no component 'neuron', since not every layer has one plain MLP. "
                f"Use one of {', '.join(self.components)}, head."
            )
        return check_neurons(self)

    def units(self, component: str) -> int:
        """Return how many parts of a component's activation can be patched one by one."""
        return self.neurons if component == "neuron" else self.heads if component == "head" else 1

    def attention_projections(self, layer: int) -> tuple[nn.Linear, nn.Linear]:
        """Return the layers that make a block's queries, and its attention's output."""
        queries = queries_path(self.model_type, self.name)
        block: Any = self.module.get_submodule(f"{self.paths.blocks}.{layer}")
        return block.get_submodule(queries), block.get_submodule(self.paths.projection)

    def with_random_weights(self, seed: int) -> "Subject":
        loaded = untrained_like(self._loaded, seed)
        use_onednn(loaded.module.eval().requires_grad_(False))
        return Subject(loaded, self.text, self.paths, self.batch_tokens)

    def first_layers(self, count: int) -> "Subject":
        """Return a view whose passes end after `count` blocks. It shares the weights."""
        view = copy.copy(self)
        view._blocks, view._last_prefix = self._blocks[:count], ([], Prefix())
        view.layers = len(view._blocks)
        return view

    def unrounded(self) -> "Subject":
        """Return a view whose passes run in float32 or better. It shares the weights."""
        view = copy.copy(self)
        view.model_dtype, view._last_prefix = self.dtype, ([], Prefix())
        view._upcasts = self._upcasts or self.model_dtype != self.dtype
        return view

    def tokens(self, prompt: str) -> list[str]:
        """Return a prompt's tokens as text, one for each of its positions."""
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

        With `last`, states are kept at that many final tokens only, and work that affects only the
        others is skipped.
        """
        kept = last or ids.shape[1]
        if cache is None:
            ids, cache = self._split_shared_prefix(ids, spare=kept)
        states: dict[tuple[str, int], Tensor] = {}
        wanted = {*read, ("resid", self.layers - 1)}
        # Narrowing runs the whole MLP at once, so its neurons could not be read.
        may_narrow = kept < ids.shape[1] and self.paths.is_known
        may_narrow &= ("neuron", self.layers - 1) not in wanted

        def keep(component: str, layer: int) -> None:
            if (component, layer) in wanted:
                state = self._activation(component, layer, ids.shape[1])[:, -kept:]
                states[component, layer] = state.to(self.dtype) * self._scale(component)

        def visit() -> None:
            for layer, block in enumerate(self._blocks):
                for component in ("input", "head", "attention"):
                    keep(component, layer)
                if self.paths.mlp is not None:
                    if layer == self.layers - 1 and may_narrow:
                        narrow(block.mlp, kept)
                    keep("neuron", layer)
                    keep("mlp", layer)
                keep("resid", layer)

        extended = self._trace(ids, cache, visit, keep_cache)
        self._require_finite(states)
        return Pass({key: states[key] for key in read}, states["resid", self.layers - 1], extended)

    def prefix(self, ids: Tensor) -> Prefix:
        """Return the key/value cache of `ids` [batch, tokens]."""
        ids, cache = self._split_shared_prefix(ids, spare=0)
        if not ids.shape[1]:
            return cache
        # Nothing after the last attention bears on the cache.
        last_attention = self._blocks[-1].get(self.paths.attention)
        extended = self._trace(ids, cache, lambda: last_attention.output, keep_cache=True)
        assert extended is not None
        return extended

    def residuals(self, ids: Tensor, cache: Prefix | None = None) -> Tensor:
        """Return the last token's embedding and each block's output: [batch, layers + 1, width]."""
        keys = [("input", 0), *(("resid", layer) for layer in range(self.layers))]
        states = self.run(ids, cache, read=keys, last=1).states
        return torch.cat([states[key] for key in keys], dim=1)

    def last_residuals(self, prompts: Sequence[Tokens]) -> Tensor:
        """Return the `residuals` of each prompt, whatever their lengths."""
        result = self.unembedding.new_empty(len(prompts), self.layers + 1, self.width)

        def work(batch: list[int]) -> None:
            result[batch] = self.residuals(self.tensor([prompts[index] for index in batch]))

        list(by_length([len(prompt) for prompt in prompts], self.batch_tokens, work))
        return result

    def resume(self, last: Tensor, cache: Prefix, layer: int, states: Tensor) -> Tensor:
        """Return the final residuals of `last` [batch, 1], had block `layer` given `states`.

        `states` and the result are [batch, alternatives, width]. Only the later blocks are run.
        """
        if layer == self.layers - 1:
            return states
        batch, alternatives, width = states.shape
        if self.packs:
            # Packed into one row, alternatives share the cache instead of each copying it.
            ids = last.expand(-1, alternatives)
            layout = cache.packed_inputs(states, self.model_dtype)
        else:
            rows = torch.arange(batch, device=self.device).repeat_interleave(alternatives)
            ids, cache, layout = last[rows], cache.select(rows), {}
        start = states.reshape(*ids.shape, width).to(self.model_dtype)
        final, extra = {}, self._extra_outputs

        def visit() -> None:
            self._skip(layer + 1, start, extra)
            final["resid", self.layers - 1] = state_of(self._blocks[-1].output)

        self._call(ids, cache, visit, **layout)
        self._require_finite(final)
        return final["resid", self.layers - 1].to(self.dtype).reshape(states.shape)

    def patched(
        self, ids: Tensor, cache: Prefix, patches: Patches, until: int | None = None
    ) -> Tensor:
        """Return each patched row's residuals after the last block, or the block `until`.

        `ids` [runs, tokens] follow `cache` and share a `layout`. Each row joins the batch at its
        layer, so one pass serves all layers. Gradients reach the rows' start and their edits.
        """
        first, last = int(patches.layer[0]), self.layers - 1 if until is None else until
        if first > last:
            return patches.start
        ends = [0, *patches.layer.bincount(minlength=self.layers).cumsum(0).tolist()]
        # The model sees one row, so its masks and positions broadcast over any number of patches.
        view, final = cache.select(patches.run[:1]), {}
        start, extra = patches.start.to(self.model_dtype), self._extra_outputs

        def visit() -> None:
            self._skip(first, start[:1], extra)
            for layer in range(first, last + 1):
                block, joining = self._blocks[layer], slice(ends[layer], ends[layer + 1])
                if joining.start < joining.stop:
                    block.input = torch.cat([block.input[: joining.start], start[joining]])
                    view.rows = cache.select(patches.run[: joining.stop]).rows
                for component in IN_ORDER:
                    if edit := patches.edits.get((component, layer)):
                        self._edit(component, layer, ids.shape[1], edit)
            final["resid", self.layers - 1] = state_of(self._blocks[last].output)

        self._call(ids[:1], view, visit)
        self._require_finite(final)
        return final["resid", self.layers - 1].to(self.dtype)

    def layout(self, tokens: Tokens) -> Tokens:
        """Return what the masks depend on besides the length: in the adder, the signs' places."""
        is_adder = isinstance(self.module, Adder)
        return tuple(max(token, PLUS - 1) for token in tokens) if is_adder else ()

    def attention_weights(self, ids: Tensor, layers: Sequence[int]) -> Tensor:
        """Return the weights [batch, layers, heads, query, key] of `layers`, in rising order."""
        path, weights = self.paths.projection.rpartition(".")[0], []
        is_ours = isinstance(self.module, Network)

        def visit() -> None:
            for layer in layers:
                mixer = self._blocks[layer].get(path)
                weights.append(mixer.inputs[0][:2] if is_ours else mixer.output[1])

        failure = f"The attention of {self.name} does not give its weights."
        with refused_as(failure), nullcontext() if is_ours else eager_attention(self.module):
            self._trace(ids, Prefix(), visit)
        if is_ours:
            blocks = self.module.get_submodule(self.paths.blocks)
            mixers: list[Any] = [blocks.get_submodule(f"{layer}.{path}") for layer in layers]
            weights = [mixer.weights(*given) for mixer, given in zip(mixers, weights, strict=True)]
        shape = (len(ids), self.heads, ids.shape[1], ids.shape[1])
        if any(getattr(matrix, "shape", None) != shape for matrix in weights):
            raise InputError(failure)
        return torch.stack(weights, dim=1).to(self.dtype)

    def gradients(self, last: Tensor, cache: Prefix, token: Tensor) -> Tensor:
        """Return the gradient of `token`'s centred logit by residual: [batch, layers, width]."""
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

    def _module(self, component: str, layer: int) -> Any:
        """Return the module that takes a component as its input, or else gives it as its output."""
        paths = {"head": self.paths.projection, "attention": self.paths.attention}
        paths |= {"mlp": self.paths.mlp or "", "neuron": self._neuron_path}
        return (
            self._blocks[layer].get(paths[component]) if component in paths else self._blocks[layer]
        )

    def _activation(self, component: str, layer: int, tokens: int) -> Tensor:
        """Within a trace, return an activation as [rows, tokens, width]."""
        module = self._module(component, layer)
        state = module.input if component in INPUTS else state_of(module.output)
        # Some blocks run their MLP on all rows' tokens as one list.
        return state if state.ndim == 3 else state.view(-1, tokens, state.shape[-1])

    def _edit(self, component: str, layer: int, tokens: int, edit: Edit) -> None:
        """Within a trace, replace an activation. Writing into it would break its gradient."""
        module, scale = self._module(component, layer), self._scale(component)
        old = module.input if component in INPUTS else module.output
        edited = edit(self._activation(component, layer, tokens).to(self.dtype) * scale) / scale
        new = edited.to(state_of(old).dtype).reshape(state_of(old).shape)
        if component in INPUTS:
            module.input = new
        else:
            module.output = new if isinstance(old, Tensor) else (new, *old[1:])

    def _scale(self, component: str) -> float:
        return self.paths.residual_scale if component in ("attention", "mlp") else 1.0

    def _skip(self, blocks: int, state: Tensor, extra: int | None) -> None:
        """Within a trace, have the first `blocks` give `state` without running."""
        for block in self._blocks[:blocks]:
            block.skip(state if extra is None else (state, *[None] * extra))

    def _split_shared_prefix(self, ids: Tensor, spare: int) -> tuple[Tensor, Prefix]:
        """Split off the prefix that all rows share, short of the last `spare` tokens, as a cache.

        The latest prefix is remembered, since one chat template begins every batch of a job.
        """
        head = ids[:, : ids.shape[1] - spare]
        shared = head[0, : int((head == head[:1]).all(0).cumprod(0).sum())].tolist()
        if len(ids) == 1 or len(shared) < SHARED_PREFIX:
            return ids, Prefix()
        if shared != self._last_prefix[0]:
            self._last_prefix = shared, self.prefix(self.tensor([shared]))
        return ids[:, len(shared) :], self._last_prefix[1]

    def _trace(
        self, ids: Tensor, cache: Prefix, visit: Callable[[], object], keep_cache: bool = False
    ) -> Prefix | None:
        """Run the model only as far as `visit` looks."""
        view = copy.copy(cache)
        view.extended = {} if keep_cache else None
        length = view.length + ids.shape[1]
        self.require_room(length, "A prompt")
        if ids.numel() and int(ids.max()) >= len(self.unembedding):
            raise InputError(
                f"The token {self.text.decode([int(ids.max())])!r} has no embedding in "
                f"{self.name}. Check that its tokenizer is its own."
            )
        self._call(ids, view, visit)
        return Prefix(view.extended, length) if keep_cache else None

    def _call(self, ids: Tensor, cache: Prefix, visit: Callable[[], object], **more: Any) -> None:
        with collecting_cycles(), upcasting() if self._upcasts else nullcontext():
            trace_until(self._traced, visit, input_ids=ids, **{self._cache_name: cache}, **more)

    def _require_finite(self, states: dict[tuple[str, int], Tensor]) -> None:
        # A residual carries a NaN on to the last layer, so one look there is enough.
        if not states["resid", self.layers - 1].isfinite().all():
            layer = min(key[1] for key, state in states.items() if not state.isfinite().all())
            raise InputError(
                f"{self.name} has a NaN or an infinity in its state by layer {layer}. "
                "Set compute.precision to float32 or bfloat16, or check its weights."
            )

    @cached_property
    def _extra_outputs(self) -> int | None:
        """Count the values after the state in a block's output. Return None if it is no tuple."""
        outputs: list[Any] = []
        self._trace(self.tensor([[1]]), Prefix(), lambda: outputs.append(self._blocks[0].output))
        return None if isinstance(outputs[0], Tensor) else len(outputs[0]) - 1


def load_subject(
    model: str | Path | nn.Module,
    *,
    revision: str | None = None,
    tokenizer: Any = None,
    base: str | Path | None = None,
    modules: Mapping[str, str] | None = None,
    device: str = "auto",
    precision: str = "auto",
    batch_tokens: int = 2048,
    untrained_seed: int | None = None,
    trust_remote_code: bool = False,
) -> Subject:
    """Load `model`, and check it on a short input.

    It is a hub id (at `revision`: a commit, branch or tag), a folder, a PEFT adapter, or a model
    of transformers or peft in memory, which is copied. `tokenizer` is a hub id, a folder or a
    tokenizer; only a model in memory needs one. `base` replaces the base that an adapter names.
    `modules` gives paths that the usual names miss: blocks, norm, and within a block, attention,
    mlp and projection.

    `device` is auto, cpu or cuda. `precision` is auto, fast (bfloat16 where that is faster),
    float64, float32, bfloat16 or float16; readouts are never below float32. `batch_tokens` bounds
    a forward pass, and so memory. With `untrained_seed`, the same architecture gets fresh random
    weights. Code from the hub or from a model's folder is run only with `trust_remote_code`.
    """
    place, mark = pick_device(device), "" if untrained_seed is None else " (untrained)"
    named = str(tokenizer) if isinstance(tokenizer, str | Path) else None
    if isinstance(model, nn.Module):
        if tokenizer is None or named or revision or base:
            raise InputError(
                "With a model in memory, pass a tokenizer in memory, and no revision or base."
            )
        name = (getattr(model, "name_or_path", None) or type(model).__name__) + mark
        with offline(trust_remote_code):
            loaded = copy_module(model, name, place, precision, untrained_seed)
            return _checked(loaded, Text(tokenizer, name), modules or {}, batch_tokens)

    source = locate(str(model), revision, base=str(base) if base else None, tokenizer=named)
    source = replace(source, name=source.name + mark)
    if trust_remote_code:
        fetch_code(source.folders)
    is_given = tokenizer is not None and not named
    with offline(trust_remote_code):
        text = Text(tokenizer, source.name) if is_given else load_text(source, trust_remote_code)
        loaded = load_module(source, place, precision, untrained_seed, trust_remote_code)
        return _checked(loaded, text, modules or {}, batch_tokens)


def _checked(loaded: Loaded, text: Text, modules: Mapping[str, str], batch_tokens: int) -> Subject:
    use_onednn(loaded.module.eval().requires_grad_(False))
    with refused_as(
        f"{text.name} ({loaded.model_type}) failed its self-check: its parts could not be found."
    ):
        subject = Subject(loaded, text, architecture_of(loaded, text.name, modules), batch_tokens)
    check_subject(subject)
    return subject
