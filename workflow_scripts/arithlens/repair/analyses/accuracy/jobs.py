"""Accuracy from stored outcomes, and its floor and ceiling."""

from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.jobs.job import Job
from arithlens.repair.analyses.accuracy.baselines import baseline_outcomes
from arithlens.repair.statistics.robustness import (
    CELL,
    accuracy_table,
    robustness_table,
    uncorrupted,
)
from arithlens.repair.statistics.summaries import stacked


def summarise_repair(job: Job, outcomes: list[Path]) -> None:
    """One model's accuracy, over all regimes."""
    parts = [
        {
            "accuracy": accuracy_table(own),
            "robustness": robustness_table(own),
            "null_robustness": robustness_table(uncorrupted(own)),
            "by_step": accuracy_table(own, [*CELL, "step"]),
            "survivors": accuracy_table(own[own.rate > 0], [*CELL, "survivors"]),
        }
        for own in map(load_table, outcomes)
    ]
    job.save_tables(stacked("repair", parts))


def score_baselines(job: Job, sweeps: list[Path], model_group: str) -> None:
    outcomes = pd.concat(baseline_outcomes(load_table(path)) for path in sweeps)
    table = accuracy_table(outcomes, ["baseline", *CELL, "rate"])
    job.save_tables({"repair_baselines": table}, audience=model_group)
