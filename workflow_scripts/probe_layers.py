"""MLP probes at every stored layer."""

from functools import partial

from job import running

from arithlens.addition.activations import Activations
from arithlens.addition.layer_probes import layer_probe_table
from arithlens.addition.mlp_probe import fit_mlp
from arithlens.settings.addition import Probes

with running() as job:
    stored, untrained = (
        Activations(job.input(name) / "natural") for name in ("states", "untrained")
    )
    fit = partial(fit_mlp, settings=Probes(**job.settings["probes"]), seed=job.settings["seed"])
    table = layer_probe_table(stored, untrained, fit, job.settings["seed"])
    job.save_tables({"addition_layer_probes": table}, layers=stored.notes["depth"])
