"""The test of equal potentials for a file of answers."""

from pathlib import Path

import pandas as pd

from arithlens.addition.analyses.potential.recorded import chain_gaps, read_gaps, recorded_table
from arithlens.addition.answer_rows import fetched
from arithlens.jobs.job import Job
from arithlens.settings.models import Answers


def compare_recorded_potentials(
    job: Job, answers: Answers, local_copies: Path | None, column: str
) -> None:
    rows = read_gaps(fetched(answers, local_copies, job.scratch), answers, column)
    job.save_tables(
        {
            "addition_equal_potentials": recorded_table(rows),
            "null_addition_equal_potentials": recorded_table(rows.assign(gap=chain_gaps(rows))),
            "addition_potential_gaps": pd.DataFrame(),
        }
    )
