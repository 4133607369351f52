"""Patching, attribution and learned subspaces in one model, on a user's pairs."""

from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.io.storage import load_table, save_arrays, save_tables
from arithlens.jobs.job import Job, Loading
from arithlens.models.interventions.attribution import (
    estimated,
    from_the_end,
    scores_at,
    strongest_sites,
)
from arithlens.models.interventions.interchange import Training
from arithlens.models.interventions.patch_passes import Batch, sweep_patches
from arithlens.models.interventions.reading import check_component
from arithlens.models.interventions.subspaces import learn
from arithlens.models.interventions.sweeps import LAST, UNITS, Sweep
from arithlens.repair.analyses.patching.pairs import (
    ATTRIBUTED_AT_LAST,
    PATCHED_AT_LAST,
    pairs_to_learn_from,
    usable_pairs,
)
from arithlens.settings.repair import PromptTask, Subspaces
from arithlens.stats.patch_effects import pooled_effects, with_gaps

CONFIRMED = 20


def patch_prompts(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    rows: Path,
    task: str,
    component: str,
    options: PromptTask,
) -> None:
    """Patch heads at the last position, and any other component at every position."""
    subject = job.open_subject(checkpoint, loading)
    sweep = Sweep(
        [component], LAST if component == PATCHED_AT_LAST else None, range(subject.layers)
    )
    pairs, left_out = usable_pairs(subject, load_table(rows), task, options, sweep.depth is None)
    batches, lines, chosen = [], list(pairs), list(pairs.values())
    with tqdm(total=len(pairs), desc="patching", unit="pair") as bar:
        for batch in sweep_patches(subject, chosen, sweep):
            batches.append(batch.assign(example=np.array(lines)[batch.example]))
            bar.update(batch.example.nunique())
    by_offset = [
        (line, offset, subject.text.decode([clean]), clean != corrupted)
        for line, pair in pairs.items()
        for offset, clean, corrupted in zip(count(0, -1), pair.donor[::-1], pair.base[::-1])
    ]
    tokens = pd.DataFrame(by_offset, columns=["example", "offset", "token", "differs"])
    excluded = pd.DataFrame(left_out.items(), columns=["example", "fate"])
    save_tables(job.outputs, {"patches": pd.concat(batches), "tokens": tokens, "fates": excluded})


def attribute_prompts(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    rows: Path,
    task: str,
    component: str,
    options: PromptTask,
) -> None:
    """Rank neurons at the last position, or any other component at every one; patch the top."""
    subject = job.open_subject(checkpoint, loading)
    check_component(subject, component)
    sweep = Sweep(
        [component], LAST if component == ATTRIBUTED_AT_LAST else None, range(subject.layers)
    )
    by_line, _ = usable_pairs(subject, load_table(rows), task, options, sweep.depth is None)
    pairs = list(by_line.values())
    batches = tqdm(sweep_patches(subject, pairs, sweep, estimated), "attributing", unit="batch")
    top = strongest_sites((from_the_end(batch, pairs) for batch in batches), CONFIRMED)

    examples, site = [(pair,) for pair in pairs], ["layer", "position", "head", "neuron"]
    exact, estimate = (
        pooled_effects(with_gaps(scores_at(subject, examples, sweep, top, method)), site)
        for method in (Batch.each_alone, estimated)
    )
    estimate.columns = estimate.columns.str.replace("recovered", "estimated")
    table = exact.merge(estimate)
    table["offset"] = table.pop("position") + 1
    table = table.assign(**{name: None for name in UNITS if name != component})
    job.save_tables({"attribution_effects": table}, family=task, component=component)


def learn_prompt_subspaces(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    rows: Path,
    task: str,
    options: PromptTask,
    subspaces: Subspaces,
    seed: int,
    directions: Path,
) -> None:
    subject = job.open_subject(checkpoint, loading)
    pairs, is_held_out = pairs_to_learn_from(subject, load_table(rows), task, options, subspaces)
    training = Training(subspaces.rank, subspaces.steps, seed=seed)
    learned = [
        learn(subject, pairs, is_held_out, layer, -1, training, controls=True)
        for layer in tqdm(subspaces.layers, "learning", unit="layer")
    ]
    save_arrays(directions, {str(each.layer): each.directions for each in learned})
    table = pd.concat(each.controls.assign(layer=each.layer) for each in learned)
    job.save_tables({"subspace_accuracy": table}, family=task, rank=subspaces.rank)
