"""Attribution patching: every site's effect, estimated from gradients."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.models.interventions.patch_passes import Batch
from arithlens.models.interventions.patching import effect_table, examples_of, scores_of
from arithlens.models.interventions.requests import (
    Directions,
    Example,
    Positions,
    check_count,
    checked_sweep,
    with_mean,
)
from arithlens.models.interventions.sweeps import Contrast, Sweep
from arithlens.models.subject import Subject
from arithlens.stats.patch_effects import LEAST_GAP, with_gaps

MOST_STEPS, MOST_CONFIRMED = 1000, 10_000
SITE = ["component", "layer", "position", "head", "neuron"]


def attribute(
    subject: Subject,
    base: Sequence[str],
    donor: Sequence[str] | None,
    answers: Sequence[tuple[str, str]],
    component: str | Sequence[str] = "head",
    positions: Positions = "all",
    *,
    layers: Collection[int] | None = None,
    steps: int | None = None,
    confirm: int = 0,
    directions: Directions = None,
    mean_of: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Return the table of `patch`, estimated from one backward pass through each `base`.

    `donor`, `answers`, `component`, `positions`, `layers`, `directions` and `mean_of` are as there.
    A site's effect is the change in its activation times the gradient of the logit difference.

    With `steps`, the gradient is averaged over so many points between the base's activations and
    the donor's (integrated gradients). That is done for one layer at a time, so it costs a pass for
    each step and layer, and a layer's effects add up to that of patching its sites together.

    With `confirm`, so many of the strongest sites are also patched exactly, in the columns
    `exact_logit_diff` and `exact_recovered`. For that, prompts are lined up at their last token.
    """
    check_count("steps", 1 if steps is None else steps, 1, MOST_STEPS)
    check_count("confirm", confirm, 0, MOST_CONFIRMED)
    sweep = checked_sweep(subject, component, positions, layers, None, directions)
    examples = examples_of(subject, base, donor, answers, mean_of)
    sweep = with_mean(subject, sweep, examples, base, mean_of)
    scores = scores_of(subject, examples, sweep, partial(estimated, steps=steps))
    table = effect_table(scores, sweep, donor is not None)
    if not confirm:
        return table

    pairs = [example[0] for example in examples]
    scores = from_the_end(scores, pairs)
    top = strongest_sites([scores], confirm, has_donors=donor is not None)
    keys = ["example", *SITE]
    found = scores[keys].merge(
        scores_at(subject, examples, sweep, top, Batch.each_alone), "left", keys
    )
    gap = table.gap.mask(table.gap.abs() < LEAST_GAP)
    change = found.logit_diff - found.base_diff
    return table.assign(exact_logit_diff=found.logit_diff, exact_recovered=change / gap)


def scores_at(
    subject: Subject,
    examples: Sequence[Example],
    sweep: Sweep,
    sites: pd.DataFrame,
    method: Callable[[Batch], Tensor],
) -> pd.DataFrame:
    """Return the scores at some of a sweep's sites, whose positions count from the end."""
    pairs, tables = [example[0] for example in examples], []
    for length in {len(pair.base) for pair in pairs}:
        alike = [index for index, pair in enumerate(pairs) if len(pair.base) == length]
        # A site may lie before the start of a shorter prompt.
        if len(listed := sites[sites.position >= -length]):
            layers, positions = np.unique(listed.layer).tolist(), listed.position.unique().tolist()
            some = replace(sweep, positions=positions, layers=layers, listed=listed[SITE])
            table = scores_of(subject, [examples[index] for index in alike], some, method)
            tables.append(table.assign(example=np.array(alike)[table.example]))
    return from_the_end(pd.concat(tables), pairs)


def from_the_end(scores: pd.DataFrame, pairs: Sequence[Contrast]) -> pd.DataFrame:
    lengths = np.array([len(pair.base) for pair in pairs])
    return scores.assign(position=scores.position.to_numpy() - lengths[scores.example])


def strongest_sites(
    batches: Iterable[pd.DataFrame], count: int, has_donors: bool = True
) -> pd.DataFrame:
    """Return the sites whose mean effect is largest in size, each pair oriented by its gap."""
    totals = pd.Series(dtype=float)
    for scores in map(with_gaps, batches):
        sign = np.sign(scores.gap.where(scores.gap.abs() >= LEAST_GAP, 0)) if has_donors else 1
        sums = (sign * scores.change).groupby([scores[name] for name in SITE], observed=True).sum()
        totals = sums.add(totals, fill_value=0) if len(totals) else sums
    # Before the first token that differs, every effect is exactly 0.
    count = max(1, min(count, int((totals != 0).sum())))
    return totals.abs().nlargest(count).index.to_frame(index=False)


def estimated(batch: Batch, steps: int | None = None) -> Tensor:
    """Return the score that each site's patch should give: [runs, sites]."""
    scores, writes = batch.base_diff.repeat_interleave(len(batch.sites)), batch.writes()
    moves = {}
    for key, edit in batch.edits(writes._replace(row=writes.run), batch.start).items():
        moves[key] = edit(batch.unpatched[key].clone()) - batch.unpatched[key]

    groups = [[key] for key in moves] if steps else [list(moves)]
    shares = (np.arange(steps) + 0.5) / steps if steps else np.zeros(1)
    for keys in filter(None, groups):
        slopes = _mean_gradients(batch, {key: moves[key] for key in keys}, shares.tolist())
        for (component, layer), slope in zip(keys, slopes, strict=True):
            shape = batch.subject.units(component), -1
            effects = (slope * moves[component, layer]).unflatten(-1, shape).sum(-1)
            some = batch.writes_to(component, layer, writes)
            scores[some.row] += effects[some.run, some.position - batch.start, some.unit]
    return scores.view(len(batch.runs), -1)


def _mean_gradients(
    batch: Batch, moves: dict[tuple[str, int], Tensor], shares: list[float]
) -> list[Tensor]:
    """Return the score's gradient at each activation, averaged over some shares of its move."""
    first = batch.runs * 0 + min(layer for _, layer in moves)
    totals = [torch.zeros_like(move) for move in moves.values()]
    for share in shares:
        shifts = {key: (share * move).requires_grad_() for key, move in moves.items()}
        with torch.enable_grad():
            edits = {key: partial(torch.add, shift) for key, shift in shifts.items()}
            score = batch.score(batch.rerun(batch.start, batch.runs, first, edits), batch.runs)
            gradients = torch.autograd.grad(score.sum(), list(shifts.values()))
        for total, gradient in zip(totals, gradients, strict=True):
            total += gradient / len(shares)
    return totals
