"""Linear probes against the logit lens, at every stored layer."""

from job import running

from arithlens.addition.activations import Activations
from arithlens.addition.layer_probes import lens_table

with running() as job:
    stored, untrained = (
        Activations(job.input(name) / "natural") for name in ("states", "untrained")
    )
    table = lens_table(stored, untrained, job.settings["seed"])
    job.save_tables({"addition_lens": table}, layers=stored.notes["depth"])
