"""The control: one run on clean data, kept at as many steps as each tuned copy took."""

from job import running

from arithlens.models.checkpoints import export_snapshot, open_network, steps_of
from arithlens.models.devices import pick_device
from arithlens.models.training import train
from arithlens.repair.sequence_training import Corpus, Tuning
from arithlens.settings.networks import Tuner

with running() as job:
    corpus, settings = Corpus.from_settings(job.settings["corpus"]), Tuner(**job.settings["tuner"])
    steps = {folder.name: steps_of(folder) for folder in job.inputs("tuned")}
    course = Tuning(corpus, settings, 0, int(job.wildcards["seed"]), max(steps.values()))
    network = open_network(job.input("model")).to(pick_device(job.compute["device"]))
    train(network, course, settings.optimiser, job.scratch)
    for rate, step in steps.items():
        export_snapshot(
            job.scratch, step, job.output() / rate, corpus.blueprint(), corpus.tokenizer()
        )
