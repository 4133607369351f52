"""Accuracy, bathtub fits and the contest of accounts on one task."""

from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.errors.nulls import null_tables
from arithlens.addition.analyses.errors.rates import error_tables
from arithlens.arithmetic.problems import operands_of
from arithlens.diagnosis.findings import find
from arithlens.jobs.job import Job


def fit_errors(job: Job, states: Path) -> None:
    rows = Activations(states / "natural").rows
    operands = operands_of(rows.expression)
    tables = error_tables(rows) | find(rows, operands)
    nulls = null_tables(rows, operands, tables["addition_accounts"])
    job.save_tables(tables | job.as_nulls(nulls))
