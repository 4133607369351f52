"""Accuracy, bathtub fits and the contest of accounts on one task."""

from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.errors.rates import error_tables
from arithlens.addition.findings import find
from arithlens.addition.problems import operands_of
from arithlens.workflow.job import Job


def fit_errors(job: Job, states: Path) -> None:
    stored = Activations(states / "natural")
    rows = stored.rows
    contest = find(rows, operands_of(rows.expression))
    job.save_tables(error_tables(rows, stored.notes["operands"]) | contest)
