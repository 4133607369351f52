"""One model's linearity tables, over all regimes."""

from pathlib import Path

from arithlens.jobs.job import Job
from arithlens.repair.statistics.summaries import (
    curvature_nulls,
    curvature_tables,
    labelled,
    stacked,
)


def summarise_curvature(job: Job, outcomes: list[Path], linearity: list[Path]) -> None:
    parts = [
        curvature_tables(rows, ["regime"]) | curvature_nulls(rows)
        for rows in map(labelled, linearity, outcomes)
    ]
    job.save_tables(stacked("repair", parts))
