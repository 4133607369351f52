"""One checkpoint's accuracy on a task of prompts."""

from pathlib import Path

from arithlens.io.storage import load_table
from arithlens.jobs.job import Job
from arithlens.repair.statistics.robustness import accuracy_table, measure_of


def summarise_checkpoint(job: Job, outcomes: Path, prompts: Path, series: str, step: int) -> None:
    table = accuracy_table(load_table(outcomes)).assign(measure=measure_of(load_table(prompts)))
    job.save_tables({"checkpoint_prompts": table}, run=series, step=step)
