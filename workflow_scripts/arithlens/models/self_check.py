"""Checks on a short input that every model must pass before it is studied."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.interventions.patches import Patches
from arithlens.models.loading.discovery import PARTS
from arithlens.models.loading.modules import refused_as
from arithlens.models.loading.weights import agreement_needed

if TYPE_CHECKING:
    from arithlens.models.subject import Pass, Subject

# The second and third differ in one token, the second.
IDS = [[4, 2, 1, 3], [1, 2, 3, 4], [1, 4, 3, 4]]
# In an architecture whose code has been read, the shortened passes are checked on so many layers,
# and the checks of every layer take only the first row.
CHECKED_LAYERS = 4
Pairs = Iterator[tuple[Tensor, Tensor]]
Traced = tuple["Subject", Tensor, "Pass"]


def _traced(subject: "Subject", rows: list[list[int]], parts: Iterable[str]) -> Traced:
    ids = subject.tensor(rows)
    read = [(part, layer) for part in ("input", *parts) for layer in range(subject.layers)]
    return subject, ids, subject.run(ids, read=read, keep_cache=True)


def _lens(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    output = subject.module(input_ids=ids)
    logits = getattr(output, "logits", output)
    if not logits.isfinite().all():
        raise InputError(
            f"{subject.name} has a NaN or an infinity in its logits. Check the weights of its "
            "final norm and its head, or set compute.precision to float32 or bfloat16."
        )
    ours = subject.logits(whole.final)
    yield ours, logits
    # A large mean would hide a difference in what matters.
    if subject.model_dtype == subject.dtype:
        yield ours - ours.mean(-1, keepdim=True), logits - logits.mean(-1, keepdim=True)


def _norm(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    def unscaled(states: Tensor) -> Tensor:
        return (subject.norm(states) - subject.origin[0]) * subject.norm_scale(states)

    a, b = whole.final, whole.final.flip(1)
    yield unscaled(a + 2 * b), unscaled(a) + 2 * unscaled(b)


def _sums(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    """Compare each block's output with the sum of its parts, scaled so no huge state hides any."""
    parts = [whole.stacked(part) for part in ("input", *subject.components[1:])]
    outputs = whole.stacked("resid")
    sizes = torch.stack([*parts, outputs]).norm(dim=-1, keepdim=True).amax(0).clamp(min=1e-20)
    for layer in range(subject.layers):
        yield (sum(parts) / sizes)[:, layer], (outputs / sizes)[:, layer]


def _cache(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    for kept in (1, 2):
        cache = subject.prefix(ids[:, :-kept])
        yield subject.run(ids[:, -kept:], cache).final, whole.final[:, -kept:]


def _last_token(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    yield subject.run(ids, last=1).final, whole.final[:, -1:]


def _resumed(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    cache = subject.prefix(ids[:, :-1])
    for layer in {0, max(0, subject.layers - 2)}:
        copies = whole.states["resid", layer][:, -1:].expand(-1, 3, -1)
        resumed = subject.resume(ids[:, -1:], cache, layer, copies)
        yield resumed, whole.final[:, -1:].expand_as(copies)


def _patched(subject: "Subject", ids: Tensor, whole: "Pass", component: str, donor: int) -> Tensor:
    """Return the second row's output, patched at its second token in two layers, one at a time."""
    assert whole.cache is not None
    layers = subject.tensor([0, subject.layers // 2])
    values = whole.stacked(component)[donor, layers, 1]

    def put(rows: Tensor, states: Tensor) -> Tensor:
        states[rows, 0] = values[rows]
        return states

    edits = {(component, i): partial(put, (layers == i).nonzero()[:, 0]) for i in layers.tolist()}
    patches = Patches(1 + 0 * layers, layers, whole.stacked("input")[1, layers, 1:], edits)
    return subject.patched(ids[:, 1:], whole.cache.before(1), patches)[:, -1]


def _identity_patch(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    yield _patched(subject, ids, whole, subject.components[-1], 1), whole.final[[1, 1], -1]


def _heads(subject: "Subject", ids: Tensor, whole: "Pass") -> Pairs:
    whole.stacked("head").unflatten(-1, (subject.heads, -1))
    yield _patched(subject, ids, whole, "head", 2), _patched(subject, ids, whole, "attention", 2)


CHECKS: dict[str, Callable[["Subject", Tensor, "Pass"], Pairs]] = {
    "the lens on the last residual differs from the logits": _lens,
    "its final norm does more than centre and rescale": _norm,
    "input + attention + MLP differs from a block's output": _sums,
    "a pass from its key/value cache differs from a full pass": _cache,
    "a pass for the last token alone differs from a full pass": _last_token,
    "a pass resumed after a block differs from a full pass": _resumed,
    "a pass patched with its own activation differs from a full pass": _identity_patch,
    "patching every head differs from patching the attention": _heads,
}


def check_subject(subject: "Subject") -> None:
    """Refuse a model whose parts do not behave as its module paths say."""
    paths = ", ".join(f"{part}: {getattr(subject.paths, part)}" for part in PARTS)

    def failure(fault: str) -> str:
        return (
            f"{subject.name} failed its self-check: {fault}. Its parts ({subject.model_type}) were "
            f"taken to be {{{paths}}}. If one is wrong, give its path under the model's `modules`."
        )

    parts = ("head", *subject.components)
    with refused_as(failure("its states could not be read in a pass with a key/value cache")):
        if subject.paths.is_known:
            # Each pass reads every weight, so a large model's whole ones would outlast its loading.
            deep = _traced(subject, IDS[:1], parts)
            wide = _traced(subject.first_layers(CHECKED_LAYERS), IDS, parts)
        else:
            deep = wide = _traced(subject, IDS, parts)
    for fault, check in CHECKS.items():
        # A sum has the rounding of one layer only, so it gets a tighter tolerance.
        tolerance = min(agreement_needed(subject.model_dtype), 0.02 if check is _sums else 1)
        with refused_as(failure(fault)):
            for ours, theirs in check(*(deep if check in (_lens, _norm, _sums) else wide)):
                is_near = (ours - theirs).norm() <= tolerance * theirs.to(subject.dtype).norm()
                if ours.shape != theirs.shape or not is_near:
                    raise InputError(failure(fault))


def check_neurons(subject: "Subject") -> int:
    """Return the neurons in a layer, once patching all of them is seen to patch the MLP."""
    parts = ("neuron", "mlp")
    failure = f"The neurons of {subject.name} could not be found: they do not make up its MLP."
    with refused_as(failure):
        _, ids, whole = _traced(subject, IDS, parts)
        ours, theirs = (_patched(subject, ids, whole, part, 2) for part in parts)
    if not (ours - theirs).norm() <= agreement_needed(subject.model_dtype) * theirs.norm():
        raise InputError(failure)
    return whole.states["neuron", 0].shape[-1]
