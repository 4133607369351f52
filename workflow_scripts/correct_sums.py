"""Fit the correction probes, save them, and score every method in free decoding."""

from functools import partial

from job import open_subject, running

from arithlens.addition.activations import Activations
from arithlens.addition.correction_study import correction_study
from arithlens.addition.mlp_probe import fit_mlp
from arithlens.addition.prompting import SumFormat
from arithlens.settings.addition import Correction, Probes, Prompt
from arithlens.storage import save_arrays

with running() as job:
    subject = open_subject(job)
    result = correction_study(
        subject,
        SumFormat.of(subject, Prompt(**job.settings["prompt"])),
        Activations(job.input("states") / "natural"),
        job.settings["position"],
        Correction(**job.settings["correction"]),
        partial(fit_mlp, settings=Probes(**job.settings["probes"]), seed=job.settings["seed"]),
    )
    if result is None:
        job.output("tables").mkdir(parents=True)
        save_arrays(job.output("probes"), {}, note="the task has too few problems to fit any")
    else:
        result[0].save(job.output("probes"))
        job.save_tables(result[1])
