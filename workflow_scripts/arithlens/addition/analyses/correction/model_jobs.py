"""Fitting the correction probes, saving them, and scoring every method in free decoding."""

from functools import partial
from pathlib import Path

import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction.experiment import blind_table, correction_study
from arithlens.addition.probing.mlp_probe import fit_mlp
from arithlens.addition.task.prompting import SumFormat
from arithlens.io.storage import save_arrays
from arithlens.jobs.job import Job, Loading
from arithlens.settings.analyses import Correction, Probes
from arithlens.settings.prompt import Prompt


def correct_sums(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    states: Path,
    prompt: Prompt,
    probes: Probes,
    correction: Correction,
    position: int,
    seed: int,
    corrector: Path,
) -> None:
    subject = job.open_subject(checkpoint, loading)
    stored = Activations(states / "natural", by_last_digit=True)
    form, fit = SumFormat.of(subject, prompt), partial(fit_mlp, settings=probes, seed=seed)
    result = correction_study(subject, form, stored, position, correction, fit, seed)
    if result is None:
        save_arrays(corrector, {}, note="the task has too few problems to fit any")
        job.save_tables(dict.fromkeys(job.tables, pd.DataFrame()))
    else:
        result[0].save(corrector)
        job.save_tables(result[1])


def correct_blindly(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    states: Path,
    prompt: Prompt,
    probes: Probes,
    correction: Correction,
    seed: int,
) -> None:
    subject = job.open_subject(checkpoint, loading)
    fit = partial(fit_mlp, settings=probes, seed=seed)
    table = blind_table(subject, SumFormat.of(subject, prompt), states / "natural", correction, fit)
    job.save_tables(job.as_nulls({"addition_table6": table}))
