"""One model's readouts and elbows, over all regimes."""

from pathlib import Path

from arithlens.jobs.job import Job
from arithlens.repair.statistics.summaries import depth_tables, labelled, stacked


def summarise_depth(
    job: Job, outcomes: list[Path], readouts: list[Path], linearity: list[Path]
) -> None:
    parts = [
        depth_tables(labelled(lens_file, labels), labelled(patch_file, labels))
        for labels, lens_file, patch_file in zip(outcomes, readouts, linearity, strict=True)
    ]
    job.save_tables(stacked("repair", parts))
