"""The test of equal potentials, and the learned direction."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from arithlens.addition.analyses.potential.direction import direction_tables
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
    subject = job.open_subject(checkpoint, loading)
    stored = Passes(subject, form := SumFormat.of(subject, prompt), passes)
    problems = operands_of(stored.rows.drop_duplicates("problem").expression)[:untrained_problems]
    control = subject.with_random_weights(derive_seed(seed, "carry control"))
    untrained = store_passes(control, form, problems, stored.layer, job.scratch / "untrained")
    learned, tables = direction_tables(stored, untrained, Training(steps=steps, seed=seed))
    shutil.rmtree(job.scratch / "untrained")
    found = np.empty((0, subject.width)) if learned is None else learned[None]
    save_arrays(direction, {"directions": found}, layer=stored.layer)
    job.save_tables(dict.fromkeys(job.tables, pd.DataFrame()) | tables, layer=stored.layer)
