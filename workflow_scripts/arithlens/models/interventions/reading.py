"""Activations and attention weights of any prompts."""

from collections.abc import Collection, Sequence
from numbers import Integral

import numpy as np

from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens


def checked_layers(subject: Subject, layers: Collection[int] | None) -> list[int]:
    if layers is None:
        return list(range(subject.layers))
    own = list(layers) if isinstance(layers, Collection) else []
    if (
        not all(isinstance(i, Integral) for i in own)
        or not own
        or own != sorted({*own} & {*range(subject.layers)})
    ):
        raise InputError(
            f"layers is {layers!r}. List some of 0 to {subject.layers - 1}, in rising order."
        )
    return [int(layer) for layer in own]


def check_site(subject: Subject, component: str, positions: str) -> None:
    if component not in (known := (*subject.components, "head")):
        raise InputError(
            f"{subject.name} has no component {component!r}. Use one of {', '.join(known)}."
        )
    if positions not in ("last", "all"):
        raise InputError(f"positions is {positions!r}. Use 'last' or 'all'.")


def checked_texts(texts: Sequence[str], name: str) -> list[str]:
    own = [] if isinstance(texts, str) else list(texts)
    if not own or not all(isinstance(text, str) for text in own):
        raise InputError(f"Pass {name} as a list of strings, one for each example.")
    return own


def check_room(subject: Subject, prompt: Tokens, what: str) -> None:
    if not prompt:
        raise InputError(f"{what} is empty, so it has no token to read from.")
    subject.require_room(len(prompt), what)


def encoded(subject: Subject, texts: Sequence[str], name: str) -> list[Tokens]:
    prompts = [subject.text.prompt(text) for text in checked_texts(texts, name)]
    for index, prompt in enumerate(prompts):
        check_room(subject, prompt, f"{name}[{index}]")
    return prompts


def read_activations(
    subject: Subject,
    prompts: Sequence[str],
    component: str = "resid",
    positions: str = "last",
    *,
    layers: Collection[int] | None = None,
) -> np.ndarray | list[np.ndarray]:
    """One `component` of each of `prompts`, as `patch` names them, at `layers` (all by default).

    With `positions` "last", one array [prompts, layers, width]. With "all", a list with an array
    [layers, tokens, width] for each prompt. For heads, the width is two axes: [heads, head width].
    """
    check_site(subject, component, positions)
    tokens = encoded(subject, prompts, "prompts")
    read = [(component, layer) for layer in checked_layers(subject, layers)]
    arrays: dict[int, np.ndarray] = {}

    def work(batch: list[int]) -> None:
        ids = subject.tensor([tokens[index] for index in batch])
        states = subject.run(ids, read=read, last=1 if positions == "last" else None).stacked(
            component
        )
        if component == "head":
            states = states.unflatten(-1, (subject.heads, -1))
        arrays.update(zip(batch, states.cpu().numpy(), strict=True))

    list(by_length([len(prompt) for prompt in tokens], subject.batch_tokens, work))
    ordered = [arrays[index] for index in range(len(tokens))]
    return np.stack(ordered)[:, :, 0] if positions == "last" else ordered


def read_attention(
    subject: Subject, prompts: Sequence[str], *, layers: Collection[int] | None = None
) -> list[np.ndarray]:
    """For each of `prompts`, its attention weights at `layers`: [layers, heads, query, key]."""
    tokens, chosen = encoded(subject, prompts, "prompts"), checked_layers(subject, layers)
    arrays: dict[int, np.ndarray] = {}

    def work(batch: list[int]) -> None:
        weights = subject.attention_weights(subject.tensor([tokens[i] for i in batch]), chosen)
        arrays.update(zip(batch, weights.cpu().numpy(), strict=True))

    list(by_length([len(prompt) for prompt in tokens], subject.batch_tokens, work))
    return [arrays[index] for index in range(len(tokens))]
