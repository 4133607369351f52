"""Where one kind of sum goes wrong, in the answer and in the model."""

from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.misalignment.shifts import (
    first_wrong_table,
    probe_table,
    sums_table,
)
from arithlens.jobs.job import Job
from arithlens.settings.addition import drawn_shape


def find_misalignment(job: Job, states: Path, shape: str) -> None:
    stored = Activations(states / "natural", all_rows=True)
    layers = ((k, stored.read(f"resid.{k}")[1]) for k in stored.notes["layers"])
    tables = {
        "addition_outgrown": sums_table(stored.rows),
        "addition_first_wrong": first_wrong_table(stored.rows),
        "addition_token_digits": probe_table(stored.layer_rows, layers, stored.notes["depth"]),
    }
    job.save_tables(tables, result=drawn_shape(shape)[2])
