"""Draw the evaluation sequences and corrupt them in one regime."""

from job import running

from arithlens.plugins import load_function
from arithlens.repair.corruption import BUILT_IN, corruption_sweep
from arithlens.repair.sequences import evaluation_sequences
from arithlens.settings.repair import Sequences
from arithlens.storage import save_table

with running() as job:
    settings, name = Sequences(**job.settings["sequences"]), job.wildcards["regime"]
    seed, custom = job.settings["seed"], job.settings["custom"]
    regime = load_function(custom) if custom else BUILT_IN[name]
    sequences = evaluation_sequences(settings, seed, job.settings["trained_on"])
    save_table(
        job.output(),
        corruption_sweep(sequences, name, regime, job.settings["rates"], settings.cap, seed),
    )
