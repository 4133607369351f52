"""The arguments of `patch`, `attribute` and `learn_subspace`, checked and turned into tokens."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import orth
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.interventions.reading import (
    check_component,
    check_room,
    checked_layers,
    checked_texts,
    encoded,
)
from arithlens.models.interventions.sweeps import LAST, UNITS, Contrast, Sweep, mean_over
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens

MOST_ROWS = 50_000_000
Positions: TypeAlias = str | int | Sequence[int]
Directions: TypeAlias = ArrayLike | Mapping[int, ArrayLike] | None
Sites: TypeAlias = pd.DataFrame | Sequence[Mapping[str, Any]] | None
# One contrast, or for answers of several tokens, the base's continuation and the donor's.
Example: TypeAlias = tuple[Contrast, ...]


def checked_examples(
    subject: Subject, base: Sequence[str], donor: Sequence[str], answers: Sequence[Sequence[str]]
) -> list[Example]:
    texts = checked_texts(base, "base"), checked_texts(donor, "donor")
    if not len(texts[0]) == len(texts[1]) == len(answers):
        raise InputError("Pass base, donor and answers of one length, with one entry per example.")
    rows = enumerate(zip(*texts, answers, strict=True))
    return [_example(subject, index, prompts, answer) for index, (*prompts, answer) in rows]


def _example(subject: Subject, index: int, texts: Sequence[str], answers: Sequence[str]) -> Example:
    if np.shape(answers) != (2,) or not all(isinstance(answer, str) for answer in answers):
        raise InputError(
            f"answers[{index}] is {answers!r}. Give the base's answer and the donor's, as text."
        )
    prompts, tokens, spaces = [], [], set()
    for name, text, answer in zip(("base", "donor"), texts, answers, strict=True):
        plain = subject.text.prompt(text)
        check_room(subject, plain, f"{name}[{index}]")
        [split] = subject.text.split([text], [answer], subject.text.lacks_bos(text))
        if split is None:
            raise InputError(
                f"In example {index}, {answer!r} has no token of its own after its prompt for "
                f"{subject.name}. Give the space to the answer."
            )
        prompts.append(split[0])
        tokens.append(split[1])
        spaces.add(split[0][len(plain) :])
    if len(spaces) > 1:
        raise InputError(
            f"In example {index}, only one of {answers!r} follows a space that is a token of its "
            "own, so they are not predicted at the same place. Choose answers of one kind."
        )
    pair = Contrast(prompts[0], prompts[1], (tokens[0][0], tokens[1][0]))
    if max(map(len, tokens)) == 1:
        return (pair,)
    return tuple(replace(pair, continuation=continuation) for continuation in tokens)


def check_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} is {value!r}. Give a whole number from {least} to {most:,}.")


def checked_positions(positions: Positions) -> Sequence[int] | None:
    if isinstance(positions, str) and positions in ("last", "all"):
        return LAST if positions == "last" else None
    listed = np.atleast_1d(np.asarray(positions, object)).tolist()
    if not listed or not all(isinstance(position, Integral) for position in listed):
        raise InputError(
            f"positions is {positions!r}. Use 'last' or 'all', or list some, as in [-3, -1]."
        )
    return list(map(int, listed))


def require_positions(sweep: Sweep, pairs: Sequence[Contrast], averaged: Sequence[Tokens]) -> None:
    """Refuse positions that a prompt lacks, or that mean another token in its donor."""
    lengths = {len(prompt) for prompt in averaged}
    for index, pair in enumerate(pairs):
        for name, others in (("its donor", {len(pair.donor)}), ("a prompt of mean_of", lengths)):
            if sweep.depth is None and (other := others - {len(pair.base)}):
                raise InputError(
                    f"In example {index}, the base has {len(pair.base)} tokens and {name} has "
                    f"{min(other)}, so their positions do not match. Make them one length "
                    "(subject.tokens shows them), or use negative positions, from the end."
                )
        shortest = min(len(pair.base), len(pair.donor), *lengths)
        if lacking := [p for p in sweep.positions or () if not -shortest <= p < shortest]:
            raise InputError(
                f"Example {index} has a prompt of {shortest} tokens, so no position {lacking[0]}."
            )


def _listed(subject: Subject, sites: Sites, components: list[str]) -> pd.DataFrame:
    """Return the distinct sites, with a `component`, `layer`, `head` and `neuron` each."""
    table = pd.DataFrame(sites).filter(["component", "layer", "position", *UNITS])
    if table.empty or "layer" not in table or ("component" not in table and len(components) > 1):
        raise InputError(
            "Pass sites as rows with a layer, and any of component, position, head and neuron, "
            "such as [{'layer': 9, 'head': 6}] or some rows of a table of patch."
        )
    table["component"] = table.get("component", pd.Series(components[0], table.index)).astype(str)
    for component in table.component.unique():
        check_component(subject, component)
    limits = {"layer": (0, subject.layers), "position": (-(10**9), 10**9)}
    for name in UNITS:
        is_used, numbers = table.component == name, table.get(name, pd.Series(np.nan, table.index))
        if numbers.notna().any() and not is_used.any():
            raise InputError(f"sites name a {name}, so pass component={name!r}.")
        table[name] = numbers.where(is_used, 0)
        limits[name] = (0, subject.units(name) if is_used.any() else 1)
    for name in table.columns.drop("component"):
        (low, high), numbers = limits[name], pd.to_numeric(table[name], errors="coerce")
        if not (numbers.between(low, high - 1) & (numbers % 1 == 0)).all():
            span = "" if name == "position" else f" from 0 to {high - 1}"
            raise InputError(f"Each of the sites needs a whole number{span} as its {name}.")
        table[name] = numbers.astype(int)
    return table.drop_duplicates()


def checked_sweep(
    subject: Subject,
    component: str | Sequence[str],
    positions: Positions,
    layers: Collection[int] | None,
    sites: Sites,
    directions: Directions,
) -> Sweep:
    components = [component] if isinstance(component, str) else list(dict.fromkeys(component))
    for name in components or [""]:
        check_component(subject, name)
    places, listed = checked_positions(positions), None
    if sites is not None:
        if layers is not None:
            raise InputError("Pass sites or layers, and not both.")
        listed = _listed(subject, sites, components)
        components, layers = listed.component.unique().tolist(), np.unique(listed.layer).tolist()
        places = listed.position.unique().tolist() if "position" in listed else places
    if layers is None and isinstance(directions, Mapping):
        layers = sorted(directions)
    chosen, bases = checked_layers(subject, layers), None
    if directions is not None:
        if "neuron" in components or ("head" in components and len(components) > 1):
            raise InputError("directions lie in one head, or in what is as wide as the residual.")
        bases = _bases(subject, directions, components[0], chosen)
    return Sweep(components, places, chosen, bases, listed=listed)


def with_mean(
    subject: Subject,
    sweep: Sweep,
    examples: Sequence[Example],
    base: Sequence[str],
    mean_of: Sequence[str] | None,
) -> Sweep:
    """Check the sweep against the examples, and give it the mean of any prompts in `mean_of`."""
    pairs, averaged = [example[0] for example in examples], []
    if mean_of is not None:
        # A bare space that joined the prompts from their answers joins these too.
        spaces = {
            pair.base[len(subject.text.prompt(text)) :]
            for pair, text in zip(pairs, base, strict=True)
        }
        if len(spaces) > 1:
            raise InputError(
                "Only some answers follow a space that is a token of its own, so no one mean fits "
                "them all. Patch the two kinds apart."
            )
        averaged = [prompt + min(spaces) for prompt in encoded(subject, mean_of, "mean_of")]
    require_positions(sweep, pairs, averaged)
    each = len(sweep.layers) * sum(map(subject.units, sweep.components))
    positions = sum(len(sweep.positions or pair.base) for pair in pairs)
    if sweep.listed is None and each * positions > MOST_ROWS:
        raise InputError(
            f"That is {each * positions:,} sites over all examples, and a table has up to "
            f"{MOST_ROWS:,}. Ask for fewer layers, positions or examples at a time."
        )
    return replace(sweep, mean=mean_over(subject, averaged, sweep)) if averaged else sweep


def _basis(subject: Subject, directions: ArrayLike, width: int) -> Tensor:
    on_cpu = directions.cpu() if isinstance(directions, Tensor) else directions
    rows = np.atleast_2d(np.asarray(on_cpu))
    if rows.ndim != 2 or rows.shape[1] != width or not np.isfinite(rows).all() or not rows.any():
        raise InputError(
            f"Pass directions as [count, {width}] finite numbers, not all zero. These have the "
            f"shape {list(rows.shape)}."
        )
    # Normalised, and left in their given precision, only true duplicates are dropped.
    rows = rows[rows.any(1)]
    unit_rows = rows / np.linalg.norm(rows, axis=1)[:, None]
    return subject.unembedding.new_tensor(orth(unit_rows.T).T.copy())


def _bases(
    subject: Subject,
    directions: ArrayLike | Mapping[int, ArrayLike],
    component: str,
    layers: list[int],
) -> dict[int, Tensor]:
    width = subject.head_width if component == "head" else subject.width
    if not isinstance(directions, Mapping):
        return dict.fromkeys(layers, _basis(subject, directions, width))
    if missing := [layer for layer in layers if layer not in directions]:
        raise InputError(
            f"directions has no layer {missing[0]}. Add it, or leave it out of layers."
        )
    return {layer: _basis(subject, directions[layer], width) for layer in layers}
