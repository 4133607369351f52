"""Activation patching: a base prompt is run with one activation taken from a donor's run."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import orth
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.interventions.patch_passes import Contrast, Sweep, mean_over, sweep_patches
from arithlens.models.interventions.reading import (
    check_room,
    check_site,
    checked_layers,
    checked_texts,
    encoded,
)
from arithlens.models.subject import Subject
from arithlens.stats.patch_effects import LEAST_GAP, with_gaps


def _contrast(
    subject: Subject, index: int, texts: Sequence[str], answers: Sequence[str]
) -> Contrast:
    if np.shape(answers) != (2,) or not all(isinstance(answer, str) for answer in answers):
        raise InputError(
            f"answers[{index}] is {answers!r}. Give the base's token and the donor's, both as text."
        )
    prompts, tokens, spaces = [], [], set()
    for name, text, answer in zip(("base", "donor"), texts, answers, strict=True):
        plain = subject.text.prompt(text)
        check_room(subject, plain, f"{name}[{index}]")
        [split] = subject.text.split([text], [answer], subject.text.lacks_bos(text))
        if split is None or len(split[1]) > 1:
            raise InputError(
                f"In example {index}, {answer!r} is not one token of its own after its prompt for "
                f"{subject.name}. Give the space to the answer. If it has several tokens, end the "
                "prompts with those that the two answers share, and pass the next."
            )
        prompts.append(split[0])
        tokens.append(split[1][0])
        spaces.add(split[0][len(plain) :])
    if len(spaces) > 1:
        raise InputError(
            f"In example {index}, only one of {answers!r} follows a space that is a token of its "
            "own, so they are not predicted at the same place. Choose answers of one kind."
        )
    return Contrast(prompts[0], prompts[1], (tokens[0], tokens[1]))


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


def patch(
    subject: Subject,
    base: Sequence[str],
    donor: Sequence[str] | None,
    answers: Sequence[tuple[str, str]],
    component: str = "resid",
    positions: str = "last",
    *,
    layers: Collection[int] | None = None,
    directions: ArrayLike | Mapping[int, ArrayLike] | None = None,
    mean_of: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Run each `base` prompt with one activation at a time replaced by its `donor`'s.

    `answers` has each pair's base's token and donor's token as text, such as (" Tom", " Ann").
    `component` is resid (the residual after a block), attention or mlp (what joins the residual),
    or head (its slice of the input to the attention's output projection). `positions` is "last",
    or "all" if each pair's prompts have one length. `layers` defaults to all.

    With `directions` [count, width], or a dict of them by layer, only the part of the activation in
    their span is replaced. With `mean_of`, it is replaced by its mean over those prompts; the donor
    then only sets the scale of `recovered`, and may be None.

    Gives a row per example, layer, position and (for heads) head. `logit_diff` is the donor's
    token's logit minus the base's token's, in the patched run. `recovered` is 0 at the base's own
    difference and 1 at the donor's, and `gap` is the second of those less the first. Where they do
    not differ, `recovered` is NaN, with a warning. To pool pairs, weight them by the gap's size.
    """
    check_site(subject, component, positions)
    if donor is None and mean_of is None:
        raise InputError("Pass donor prompts, or mean_of to replace by a mean.")
    texts = checked_texts(base, "base"), checked_texts(base if donor is None else donor, "donor")
    if not len(texts[0]) == len(texts[1]) == len(answers):
        raise InputError("Pass base, donor and answers of one length, with one entry per example.")
    pairs = [
        _contrast(subject, i, prompts, answer)
        for i, (*prompts, answer) in enumerate(zip(*texts, answers, strict=True))
    ]
    if layers is None and isinstance(directions, Mapping):
        layers = sorted(directions)
    chosen = checked_layers(subject, layers)
    bases = None if directions is None else _bases(subject, directions, component, chosen)
    sweep, averaged = Sweep(component, positions == "all", chosen, bases), []
    if mean_of is not None:
        # A bare space that joined the prompts from their answers joins these too.
        spaces = {
            pair.base[len(subject.text.prompt(text)) :]
            for pair, text in zip(pairs, texts[0], strict=True)
        }
        if len(spaces) > 1:
            raise InputError(
                "Only some answers follow a space that is a token of its own, so no one mean fits "
                "them all. Patch the two kinds apart."
            )
        averaged = [prompt + min(spaces) for prompt in encoded(subject, mean_of, "mean_of")]
    if sweep.every_position:
        _require_equal_lengths(pairs, {len(prompt) for prompt in averaged})
    if averaged:
        sweep = replace(sweep, mean=mean_over(subject, averaged, sweep))

    table = pd.concat(sweep_patches(subject, pairs, sweep))
    table = with_gaps(table.sort_values("example", kind="stable", ignore_index=True))
    change, gap = table.pop("change"), table.pop("gap")
    alike = gap.abs() < LEAST_GAP
    if donor is not None and alike.any():
        warnings.warn(
            f"patch: recovered is NaN for the examples {table.example[alike].unique().tolist()}, "
            f"whose two plain runs differ by less than {LEAST_GAP} logits.",
            stacklevel=2,
        )
    table = table.assign(recovered=change / gap.mask(alike), gap=gap)
    unused = ["base_diff", "donor_diff"]
    return table.drop(columns=unused if component == "head" else [*unused, "head"])


def _require_equal_lengths(pairs: Sequence[Contrast], averaged: set[int]) -> None:
    for index, pair in enumerate(pairs):
        for name, lengths in (("its donor", {len(pair.donor)}), ("a prompt of mean_of", averaged)):
            if other := lengths - {len(pair.base)}:
                raise InputError(
                    f"In example {index}, the base has {len(pair.base)} tokens and {name} has "
                    f"{min(other)}, so their positions do not match. Make them one length "
                    "(subject.tokens shows them), or use positions='last'."
                )
