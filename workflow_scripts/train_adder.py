"""Train the adder, and keep an under-converged checkpoint, a converged one and a timeline."""

from job import running

from arithlens.addition.adder_training import (
    AdderCourse,
    adder_blueprint,
    adder_tokenizer,
    choose_checkpoints,
)
from arithlens.models.checkpoints import export_snapshot, export_timeline
from arithlens.models.devices import pick_device
from arithlens.models.training import train
from arithlens.seeds import derive_seed
from arithlens.settings.networks import AdderNetwork

with running() as job:
    settings, seed = AdderNetwork(**job.settings["adder"]), job.settings["seed"]
    blueprint, tokenizer = adder_blueprint(settings), adder_tokenizer()
    network = blueprint.build(derive_seed(seed, "adder weights")).to(
        pick_device(job.compute["device"])
    )
    history = train(network, AdderCourse(settings, seed), settings.optimiser, job.scratch)
    for name, step in choose_checkpoints(history, settings).items():
        export_snapshot(job.scratch, step, job.output(name), blueprint, tokenizer)
    export_timeline(job.scratch, history, job.output("timeline"), blueprint, tokenizer)
