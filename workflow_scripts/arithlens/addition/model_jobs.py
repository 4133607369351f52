"""Training the adder, and the stored states that the addition study's analyses share."""

import shutil
from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.shards import extract_shards
from arithlens.addition.task.adder_training import (
    AdderCourse,
    adder_blueprint,
    adder_tokenizer,
    choose_checkpoints,
)
from arithlens.addition.task.prompting import SumFormat
from arithlens.io.storage import load_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.training.checkpoints import export_snapshot, export_timeline
from arithlens.models.training.loop import train
from arithlens.settings.addition import Prompt, Storage
from arithlens.settings.networks import AdderNetwork
from arithlens.stats.seeds import derive_seed, of_repeat


def train_adder(job: Job, adder: AdderNetwork, seed: int, repeat: int, timeline: Path) -> None:
    """Keeps an under-converged checkpoint, a converged one and a timeline."""
    seed = of_repeat(seed, repeat)
    blueprint, tokenizer = adder_blueprint(adder), adder_tokenizer()
    network = job.place(blueprint.build(derive_seed(seed, "adder weights")))
    history = train(network, AdderCourse(adder, seed), adder.optimiser, job.scratch)
    for name, step in choose_checkpoints(history, adder).items():
        export_snapshot(job.scratch, step, job.outputs[name], blueprint, tokenizer)
    export_timeline(job.scratch, history, timeline, blueprint, tokenizer)


def extract_states(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    problems: list[Path],
    counts: dict[str, tuple[int, int]],
    storage: Storage,
    prompt: Prompt,
    states: Path,
    trained: Path | None = None,
) -> None:
    """Store a model's states on one task, or an untrained twin's at the rows of `trained`."""
    subject, files = job.open_subject(checkpoint, loading), {path.stem: path for path in problems}
    if "stratified" in counts or any(by_layer for _, by_layer in counts.values()):
        # The analyses that ask for these need a token per digit, so fail before the long part.
        _ = SumFormat.of(subject, prompt).digit_tokens
    for kind, (count, layer_problems) in counts.items():
        drawn, row_counts = load_table(files[kind])[:count], None
        if trained is not None:
            row_counts = Activations(trained / kind).rows.groupby("problem").size().tolist()
        extract_shards(
            subject, drawn, layer_problems, storage, prompt, job.scratch / kind, row_counts
        )
    states.parent.mkdir(parents=True, exist_ok=True)
    # A copy of this job from a killed run may have finished in the meantime.
    shutil.rmtree(states, ignore_errors=True)
    job.scratch.rename(states)
