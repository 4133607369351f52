"""Activations and attention weights of any prompts."""

from collections.abc import Callable, Collection, Sequence
from numbers import Integral

import numpy as np
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens


def checked_layers(subject: Subject, layers: Collection[int] | None) -> list[int]:
    if layers is None:
        return list(range(subject.layers))
    listed = list(layers) if isinstance(layers, Collection) else []
    are_whole = listed and all(isinstance(layer, Integral) for layer in listed)
    if not are_whole or listed != sorted({*listed} & {*range(subject.layers)}):
        raise InputError(
            f"layers is {layers!r}. List some of 0 to {subject.layers - 1}, in rising order."
        )
    return [int(layer) for layer in listed]


def check_component(subject: Subject, component: str) -> None:
    if component not in (known := (*subject.components, "head", "neuron")):
        raise InputError(
            f"{subject.name} has no component {component!r}. Use one of {', '.join(known)}."
        )
    subject.units(component)


def checked_texts(texts: Sequence[str], name: str) -> list[str]:
    listed = [] if isinstance(texts, str) else list(texts)
    if not listed or not all(isinstance(text, str) for text in listed):
        raise InputError(f"Pass {name} as a list of strings, one for each example.")
    return listed


def check_room(subject: Subject, prompt: Tokens, what: str) -> None:
    if not prompt:
        raise InputError(f"{what} is empty, so it has no token to read from.")
    subject.require_room(len(prompt), what)


def encoded(subject: Subject, texts: Sequence[str], name: str) -> list[Tokens]:
    prompts = [subject.text.prompt(text) for text in checked_texts(texts, name)]
    for index, prompt in enumerate(prompts):
        check_room(subject, prompt, f"{name}[{index}]")
    return prompts


def for_each_prompt(
    subject: Subject, prompts: list[Tokens], read: Callable[[Tensor], Tensor]
) -> list[np.ndarray]:
    """Apply `read` to batches of token ids, and return its rows in the order of `prompts`."""
    arrays: dict[int, np.ndarray] = {}

    def work(batch: list[int]) -> None:
        rows = read(subject.tensor([prompts[index] for index in batch]))
        arrays.update(zip(batch, rows.cpu().numpy(), strict=True))

    list(by_length([len(prompt) for prompt in prompts], subject.batch_tokens, work))
    return [arrays[index] for index in range(len(prompts))]


def read_activations(
    subject: Subject,
    prompts: Sequence[str],
    component: str = "resid",
    positions: str = "last",
    *,
    layers: Collection[int] | None = None,
) -> np.ndarray | list[np.ndarray]:
    """Return the activations of a `component`, as `patch` names them, for each of `prompts`.

    `layers` defaults to all. With `positions` "last", the result is one array [prompts, layers,
    width]. With "all", it is a list with an array [layers, tokens, width] for each prompt. For
    heads, the width is two axes: [heads, head width].
    """
    check_component(subject, component)
    if positions not in ("last", "all"):
        raise InputError(f"positions is {positions!r}. Use 'last' or 'all'.")
    tokens = encoded(subject, prompts, "prompts")
    read = [(component, layer) for layer in checked_layers(subject, layers)]
    last = 1 if positions == "last" else None

    def activations(ids: Tensor) -> Tensor:
        states = subject.run(ids, read=read, last=last).stacked(component)
        return states.unflatten(-1, (subject.heads, -1)) if component == "head" else states

    arrays = for_each_prompt(subject, tokens, activations)
    return np.stack(arrays)[:, :, 0] if last else arrays


def read_attention(
    subject: Subject, prompts: Sequence[str], *, layers: Collection[int] | None = None
) -> list[np.ndarray]:
    """Return the attention weights of `prompts` at `layers`, each [layers, heads, query, key]."""
    tokens, chosen = encoded(subject, prompts, "prompts"), checked_layers(subject, layers)
    return for_each_prompt(subject, tokens, lambda ids: subject.attention_weights(ids, chosen))
