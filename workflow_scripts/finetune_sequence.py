"""Tune a copy of the sequence model on corrupted inputs, and keep its best checkpoint."""

from job import running

from arithlens.models.checkpoints import export_snapshot, open_network
from arithlens.models.devices import pick_device
from arithlens.models.training import train
from arithlens.repair.sequence_training import Corpus, Tuning
from arithlens.settings.networks import Tuner

with running() as job:
    corpus, settings = Corpus.from_settings(job.settings["corpus"]), Tuner(**job.settings["tuner"])
    course = Tuning(corpus, settings, int(job.wildcards["rate"]), int(job.wildcards["seed"]))
    network = open_network(job.input("model")).to(pick_device(job.compute["device"]))
    history = train(network, course, settings.optimiser, job.scratch)
    if not course.finished(history):
        print("The validation loss was still falling. Raise finetune.optimiser.steps.")
    best = history[course.best(history)]["step"]
    export_snapshot(job.scratch, best, job.output(), corpus.blueprint(), corpus.tokenizer())
