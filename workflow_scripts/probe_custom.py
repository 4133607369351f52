"""Linear probes for a target that the user wrote."""

from job import running

from arithlens.addition.activations import Activations
from arithlens.addition.layer_probes import custom_probe_table
from arithlens.plugins import load_function

with running() as job:
    stored = Activations(job.input("states") / "natural")
    table = custom_probe_table(
        stored, load_function(job.settings["function"]), job.settings["seed"]
    )
    job.save_tables({"addition_custom_probes": table}, target=job.wildcards["target"])
