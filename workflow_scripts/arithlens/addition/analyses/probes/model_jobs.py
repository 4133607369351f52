"""The jobs that fit MLP probes, and so need torch."""

from functools import partial
from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.probes.final_state import raw_sum_tables, table1
from arithlens.addition.analyses.probes.layers import layer_probe_table
from arithlens.addition.probing.mlp_probe import fit_mlp
from arithlens.jobs.job import Job
from arithlens.settings.addition import Probes


def probe_final(
    job: Job, states: Path, untrained: Path, probes: Probes, position: int, seed: int
) -> None:
    """Write Table 1 and the tables of the raw-sum probe."""
    stored, fit = Activations(states / "stratified"), partial(fit_mlp, settings=probes, seed=seed)
    rows, final = stored.read("normed", position)
    _, control = Activations(untrained / "stratified").read("normed", position)
    tables = raw_sum_tables(rows, final, control, stored.notes["operands"], fit, seed)
    tables |= job.as_nulls(raw_sum_tables(rows, control, None, stored.notes["operands"], fit, seed))
    job.save_tables(
        tables | {"addition_table1": table1(rows, final, control, seed)}, position=position
    )


def probe_layers(job: Job, states: Path, untrained: Path, probes: Probes, seed: int) -> None:
    stored, fit = Activations(states / "natural"), partial(fit_mlp, settings=probes, seed=seed)
    table = layer_probe_table(stored, Activations(untrained / "natural"), fit, seed)
    job.save_tables({"addition_layer_probes": table}, layers=stored.notes["depth"])
