"""Accuracy, bathtub fits and the comparison of error models on one task's scored rows."""

from pathlib import Path

from arithlens.addition.analyses.errors.nulls import null_tables
from arithlens.addition.analyses.errors.rates import error_tables
from arithlens.addition.scored_rows import load_rows
from arithlens.arithmetic.problems import operands_of
from arithlens.diagnosis.findings import find
from arithlens.jobs.job import Job


def fit_errors(job: Job, natural_rows: Path) -> None:
    rows = load_rows(natural_rows)
    operands = operands_of(rows.expression)
    tables = error_tables(rows) | find(rows, operands)
    nulls = null_tables(rows, operands, tables["addition_accounts"])
    job.save_tables(tables | job.as_nulls(nulls))
