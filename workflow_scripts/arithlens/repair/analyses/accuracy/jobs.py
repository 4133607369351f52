"""Accuracy from stored outcomes, and its floor and ceiling."""

from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.jobs.job import Job
from arithlens.repair.analyses.accuracy.baselines import baseline_outcomes
from arithlens.repair.statistics.robustness import (
    CONDITION,
    accuracy_table,
    robustness_table,
    uncorrupted,
)
from arithlens.repair.statistics.summaries import stacked


def summarise_repair(job: Job, outcomes: list[Path]) -> None:
    """Write one model's accuracy tables, over all regimes."""
    parts = [
        {
            "accuracy": accuracy_table(rows),
            "robustness": robustness_table(rows),
            "null_robustness": robustness_table(uncorrupted(rows)),
            "by_step": accuracy_table(rows, [*CONDITION, "step"]),
            "survivors": accuracy_table(rows[rows.rate > 0], [*CONDITION, "survivors"]),
        }
        for rows in map(load_table, outcomes)
    ]
    job.save_tables(stacked("repair", parts))


def score_baselines(job: Job, sweeps: list[Path], model_group: str) -> None:
    outcomes = pd.concat(baseline_outcomes(load_table(path)) for path in sweeps)
    table = accuracy_table(outcomes, ["baseline", *CONDITION, "rate"])
    job.save_tables({"repair_baselines": table}, audience=model_group)
