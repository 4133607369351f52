"""One checkpoint's accuracy on a task of prompts."""

from pathlib import Path

from arithlens.repair.robustness import accuracy_table, measure_of
from arithlens.storage import load_table
from arithlens.workflow.job import Job


def summarise_checkpoint(job: Job, outcomes: Path, prompts: Path, series: str, step: int) -> None:
    table = accuracy_table(load_table(outcomes)).assign(measure=measure_of(load_table(prompts)))
    job.save_tables({"checkpoint_prompts": table}, run=series, step=step)
