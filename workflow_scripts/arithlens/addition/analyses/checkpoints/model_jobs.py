"""One checkpoint on its run's problems."""

from pathlib import Path

import pandas as pd

from arithlens.addition.extraction import trace_addition
from arithlens.arithmetic.problems import natural_problems
from arithlens.diagnosis.scoring import accuracy_row, fit_row
from arithlens.jobs.job import Job, Loading
from arithlens.settings.addition import shape_name
from arithlens.settings.models import Sums
from arithlens.settings.prompt import Prompt


def score_checkpoint(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    series: str,
    step: int,
    sums: Sums,
    seed: int,
) -> None:
    problems = natural_problems(sums.operands, sums.digits, sums.problems, seed, sums.operation)
    rows = trace_addition(
        job.open_subject(checkpoint, loading), problems.tolist(), layers=[], prompt=prompt
    ).rows
    table = pd.DataFrame([accuracy_row(rows) | fit_row(rows)])
    job.save_tables(
        {"checkpoint_sums": table},
        run=series,
        step=step,
        operands=sums.operands,
        digits=sums.digits,
        task=shape_name(sums.operands, sums.digits, sums.operation),
    )
