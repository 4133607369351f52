"""The test of equal potentials, and the learned direction."""

import gc
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.analyses.potential.direction import direction_tables, random_weight_rows
from arithlens.addition.analyses.potential.equal import (
    chain_logits,
    draw_contexts,
    measure_gaps,
    potential_tables,
)
from arithlens.addition.carry.passes import Passes, store_passes
from arithlens.addition.carry.reading import digit_logits
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import operands_of
from arithlens.io.storage import save_arrays
from arithlens.jobs.job import Job, Loading
from arithlens.models.interventions.interchange import Training
from arithlens.models.memory import release_freed_memory
from arithlens.settings.addition import drawn_shape
from arithlens.settings.prompt import Prompt
from arithlens.stats.seeds import derive_seed


def compare_potentials(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    shape: str,
    contexts: int,
    seed: int,
) -> None:
    subject = job.open_subject(checkpoint, loading)
    form, (operands, digits, kind) = SumFormat.of(subject, prompt), drawn_shape(shape)
    drawn = draw_contexts(operands, digits, contexts, seed, kind, form.fixed_groups.widths)
    tables, null = (
        potential_tables(drawn, measure_gaps(drawn, read))
        for read in (partial(digit_logits, subject, form), chain_logits)
    )
    job.save_tables(tables | job.as_nulls(null))


def learn_carry(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    passes: Path,
    steps: int,
    untrained_problems: int,
    seed: int,
    direction: Path,
) -> None:
    """Save the tests of the direction, and the direction itself as `directions` [1 or 0, width]."""
    subject, training = job.open_subject(checkpoint, loading), Training(steps=steps, seed=seed)
    stored = Passes(subject, form := SumFormat.of(subject, prompt), passes)
    learned, tables = direction_tables(stored, training)
    found = np.empty((0, subject.width)) if learned is None else learned[None]
    rows, layer = stored.rows, stored.layer
    # Only one model is held at a time.
    del subject, stored
    gc.collect()
    release_freed_memory()
    if tables:
        random_weights = {"untrained_seed": derive_seed(seed, "carry control")}
        control = job.open_subject(checkpoint, loading.model_copy(update=random_weights))
        problems = operands_of(rows.drop_duplicates("problem").expression)[:untrained_problems]
        untrained = store_passes(control, form, problems, layer, job.scratch / "untrained")
        controls = pd.DataFrame(random_weight_rows(untrained, rows, training))
        tables["addition_direction"] = pd.concat([tables["addition_direction"], controls])
        shutil.rmtree(job.scratch / "untrained")
    save_arrays(direction, {"directions": found}, layer=layer)
    job.save_tables(dict.fromkeys(job.tables, pd.DataFrame()) | tables, layer=layer)
