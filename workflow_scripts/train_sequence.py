"""Train the attention-only model, and keep checkpoints from along the way."""

from job import running

from arithlens.models.checkpoints import export_snapshot, export_timeline
from arithlens.models.devices import pick_device
from arithlens.models.training import train
from arithlens.repair.sequence_training import Corpus, Pretraining
from arithlens.seeds import derive_seed

with running() as job:
    corpus = Corpus.from_settings(job.settings["corpus"])
    blueprint, tokenizer = corpus.blueprint(), corpus.tokenizer()
    network = blueprint.build(derive_seed(corpus.seed, "sequence weights"))
    network.to(pick_device(job.compute["device"]))
    history = train(network, Pretraining(corpus), corpus.network.optimiser, job.scratch)
    export_snapshot(job.scratch, history[-1]["step"], job.output("model"), blueprint, tokenizer)
    export_timeline(job.scratch, history, job.output("timeline"), blueprint, tokenizer)
