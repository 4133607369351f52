"""Activation patching: a base prompt is run with an activation taken from a donor's run."""

import warnings
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
import pandas as pd
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.interventions.patch_passes import Batch, sweep_patches
from arithlens.models.interventions.paths import along_paths, for_receiver
from arithlens.models.interventions.requests import (
    Directions,
    Example,
    Positions,
    Sites,
    checked_examples,
    checked_sweep,
    with_mean,
)
from arithlens.models.interventions.sweeps import UNITS, Sweep
from arithlens.models.subject import Subject
from arithlens.stats.patch_effects import LEAST_GAP, with_gaps

SCORES = ["logit_diff", "base_diff", "donor_diff"]


def patch(
    subject: Subject,
    base: Sequence[str],
    donor: Sequence[str] | None,
    answers: Sequence[tuple[str, str]],
    component: str | Sequence[str] = "resid",
    positions: Positions = "last",
    *,
    layers: Collection[int] | None = None,
    sites: Sites = None,
    together: bool = False,
    receiver: tuple[int, int] | None = None,
    directions: Directions = None,
    mean_of: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Run each `base` prompt with one activation at a time replaced by its `donor`'s.

    `answers` has each pair's base's answer and donor's answer as text, such as (" Tom", " Ann").
    `component` is resid (the residual after a block), attention or mlp (what joins the residual),
    head (its slice of the input to the attention's output projection) or neuron (one input of the
    MLP's), or a list of those. `positions` is "last", "all" or a list; a pair's prompts need one
    length unless they all count from the end. `layers` defaults to all.

    `sites` lists what to patch instead, as rows with a layer and any of component, position, head
    and neuron. With `together`, one run gets all the patches. With a `receiver` (layer, head), a
    patch changes only what that head reads from the residual.

    With `directions` [count, width], or a dict of them by layer, only the part of the activation in
    their span is replaced. With `mean_of`, it is replaced by its mean over those prompts; the donor
    then only sets the scale of `recovered`, and may be None.

    Gives a row per example and site. `logit_diff` is the log probability of the donor's answer
    minus the base's, in the patched run: for single tokens, the difference of their logits.
    `recovered` is 0 at the base's own difference and 1 at the donor's, and `gap` is the second of
    those less the first. Where they do not differ, `recovered` is NaN, with a warning. To pool
    pairs, weight them by the gap's size.
    """
    sweep = checked_sweep(subject, component, positions, layers, sites, directions)
    method: Callable[[Batch], Tensor] = Batch.all_together if together else Batch.each_alone
    if receiver is not None:
        if together:
            raise InputError("Paths to a receiver are patched one at a time. Leave out together.")
        sweep = for_receiver(subject, sweep, receiver, layers is None and sites is None)
        method = partial(along_paths, receiver=receiver)
    examples = examples_of(subject, base, donor, answers, mean_of)
    sweep = with_mean(subject, sweep, examples, base, mean_of)
    return effect_table(scores_of(subject, examples, sweep, method), sweep, donor is not None)


def examples_of(
    subject: Subject,
    base: Sequence[str],
    donor: Sequence[str] | None,
    answers: Sequence[tuple[str, str]],
    mean_of: Sequence[str] | None,
) -> list[Example]:
    if donor is None and mean_of is None:
        raise InputError("Pass donor prompts, or mean_of to replace by a mean.")
    return checked_examples(subject, base, base if donor is None else donor, answers)


def scores_of(
    subject: Subject, examples: Sequence[Example], sweep: Sweep, method: Callable[[Batch], Tensor]
) -> pd.DataFrame:
    """Return the table of `sweep_patches`, in the examples' order.

    For answers of several tokens, each score is the donor's continuation's less the base's.
    """

    def swept(indices: list[int], side: int) -> pd.DataFrame:
        tables = sweep_patches(subject, [examples[i][side] for i in indices], sweep, method)
        table = pd.concat(tables, ignore_index=True)
        table["example"] = np.array(indices)[table.example]
        return table.sort_values("example", kind="stable", ignore_index=True)

    table = swept(list(range(len(examples))), -1)
    if longer := [index for index, example in enumerate(examples) if len(example) > 1]:
        table.loc[table.example.isin(longer), SCORES] -= swept(longer, 0)[SCORES].to_numpy()
    return table


def effect_table(scores: pd.DataFrame, sweep: Sweep, has_donors: bool) -> pd.DataFrame:
    """Add `recovered` and `gap`, and drop the columns that say nothing of this sweep."""
    table = with_gaps(scores)
    change, gap = table.pop("change"), table.pop("gap")
    alike = gap.abs() < LEAST_GAP
    if has_donors and alike.any():
        warnings.warn(
            f"recovered is NaN for the examples {table.example[alike].unique().tolist()}, "
            f"whose two plain runs differ by less than {LEAST_GAP} logits.",
            stacklevel=3,
        )
    table = table.assign(recovered=change / gap.mask(alike), gap=gap)
    unused = ["base_diff", "donor_diff", *(name for name in UNITS if name not in sweep.components)]
    if len(sweep.components) == 1:
        unused.append("component")
    elif "component" in table:
        for name in UNITS:
            table[name] = table[name].astype("Int64").where(table.component == name)
    return table.drop(columns=unused, errors="ignore")
