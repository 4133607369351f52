"""Accuracy, bathtub fits and their rivals on one task."""

from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.errors.rates import error_tables
from arithlens.workflow.job import Job


def fit_errors(job: Job, states: Path) -> None:
    stored = Activations(states / "natural")
    job.save_tables(error_tables(stored.rows, stored.notes["operands"]))
