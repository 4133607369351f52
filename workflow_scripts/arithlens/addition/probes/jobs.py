"""Linear probes at every stored layer."""

from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.probes.layers import custom_probe_table, lens_table
from arithlens.plugins import load_function
from arithlens.workflow.job import Job


def probe_lens(job: Job, states: Path, untrained: Path, seed: int) -> None:
    stored = Activations(states / "natural")
    table = lens_table(stored, Activations(untrained / "natural"), seed)
    job.save_tables({"addition_lens": table}, layers=stored.notes["depth"])


def probe_custom(job: Job, states: Path, target: str, function: str, seed: int) -> None:
    """For a target that the user wrote."""
    table = custom_probe_table(Activations(states / "natural"), load_function(function), seed)
    job.save_tables({"addition_custom_probes": table}, target=target)
