"""Accuracy, bathtub fits and their rivals on one task."""

from job import running

from arithlens.addition.activations import Activations
from arithlens.addition.error_rates import error_tables

with running() as job:
    stored = Activations(job.input("states") / "natural")
    job.save_tables(error_tables(stored.rows, stored.notes["operands"]))
