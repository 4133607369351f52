"""What every model must show on a short input before it is studied."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.patches import Patches

if TYPE_CHECKING:
    from arithlens.models.subject import Subject


def _identities(subject: "Subject") -> Iterator[tuple[str, Tensor, Tensor]]:
    """Pairs that must be equal, each with what it means if they are not."""
    ids = subject.tensor([[1, 2, 3, 4], [4, 2, 1, 3]])
    parts, layers = ("input", *subject.components[1:]), range(subject.layers)
    whole = subject.run(ids, read=[(part, i) for part in (*parts, "resid") for i in layers])
    own = subject.module(input_ids=ids)
    yield (
        "the lens on the last residual differs from the logits",
        subject.logits(whole.final),
        getattr(own, "logits", own),
    )
    for layer in layers:
        yield (
            f"input + attention + MLP differs from the output of block {layer}",
            torch.stack([whole.states[part, layer] for part in parts]).sum(0),
            whole.states["resid", layer],
        )

    cache, token, final = subject.prefix(ids[:, :-1]), ids[:, -1:], whole.final[:, -1:]
    copies = whole.states["resid", 0][:, -1:].expand(-1, 3, -1)
    shortcuts = {
        "from its key/value cache": subject.run(token, cache).final,
        "for the last token alone": subject.run(ids, last=1).final,
        "resumed after the first block": subject.resume(token, cache, 0, copies),
    }
    for kind, result in shortcuts.items():
        yield f"a pass {kind} differs from a full pass", result, final.expand_as(result)
    yield from _patching_identities(subject)


def _patching_identities(subject: "Subject") -> Iterator[tuple[str, Tensor, Tensor]]:
    """On a base and a donor that differ in their second token alone."""
    ids, layers = subject.tensor([[1, 2, 3], [1, 4, 3]]), range(subject.layers)
    read = [(part, i) for part in ("input", "head", "attention") for i in layers]
    plain = subject.run(ids, read=read, keep_cache=True)
    assert plain.cache is not None
    cache, inputs = plain.cache.before(1), plain.stacked("input")[:, :, 1:]
    ends = subject.tensor([0, subject.layers - 1])

    def patched(component: str, source: int) -> Tensor:
        values = plain.stacked(component)[source, ends, 1]
        return subject.patched(
            ids[:, 1:], cache, inputs, Patches(component, 0 * ends, ends, values)
        )

    own = patched("attention", 0)
    yield (
        "a pass patched with its own attention differs from a full pass",
        own,
        plain.final[[0, 0], -1],
    )
    yield (
        "patching every head differs from patching the attention",
        patched("head", 1),
        patched("attention", 1),
    )


def check_subject(subject: "Subject", tolerance: float) -> None:
    """Refuse a model whose parts do not add up as the table of architectures says."""
    for fault, ours, theirs in _identities(subject):
        if (ours - theirs).norm() > tolerance * theirs.to(subject.dtype).norm():
            raise InputError(
                f"{subject.name} failed its self-check: {fault}. Its entry ({subject.model_type}) "
                "in arithlens/models/architectures.py does not describe it."
            )
