"""Training the adder, and the rows and states that the addition study's analyses share."""

import shutil
from pathlib import Path

from arithlens.addition.activations import Activations
from arithlens.addition.scored_rows import load_rows, save_rows
from arithlens.addition.shards import extract_shards
from arithlens.addition.task.adder_training import (
    AdderCurriculum,
    adder_blueprint,
    adder_tokenizer,
    choose_checkpoints,
)
from arithlens.addition.task.prompting import SumFormat
from arithlens.io.storage import load_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.training.checkpoints import export_snapshot, export_timeline
from arithlens.models.training.loop import train
from arithlens.settings.analyses import Storage
from arithlens.settings.networks import AdderNetwork
from arithlens.settings.prompt import Prompt
from arithlens.stats.seeds import derive_seed, of_repeat


def train_adder(job: Job, adder: AdderNetwork, seed: int, repeat: int, timeline: Path) -> None:
    """Train the adder, and keep an under-converged checkpoint, a converged one and a timeline."""
    seed = of_repeat(seed, repeat)
    blueprint, tokenizer = adder_blueprint(adder), adder_tokenizer()
    network = job.place(blueprint.build(derive_seed(seed, "adder weights")))
    history = train(network, AdderCurriculum(adder, seed), adder.optimiser, job.scratch)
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
    natural_rows: Path | None = None,
    stratified_rows: Path | None = None,
    trained_rows: list[Path] | None = None,
) -> None:
    """Store a model's states on one task and, from the same forward passes, its scored rows.

    A random-weight control is read at `trained_rows`, so it has states and no rows of its own.
    """
    subject = job.open_subject(checkpoint, loading)
    drawn = {path.stem: load_table(path) for path in problems}
    trained = {path.stem: load_rows(path).groupby("problem").size() for path in trained_rows or []}
    if "stratified" in counts or any(by_layer for _, by_layer in counts.values()):
        # The analyses that ask for these need fixed tokens, so fail before the long part.
        _ = SumFormat.of(subject, prompt).fixed_groups
    for kind, (count, layer_problems) in counts.items():
        folder, row_counts = job.scratch / kind, trained[kind].tolist() if trained else None
        extract_shards(
            subject, drawn[kind][:count], layer_problems, storage, prompt, folder, row_counts
        )
    if natural_rows and stratified_rows:
        rows = {kind: Activations(job.scratch / kind).rows for kind in counts}
        for kind, path in (("natural", natural_rows), ("stratified", stratified_rows)):
            save_rows(path, rows.get(kind, rows["natural"][:0]), drawn[kind])
    states.parent.mkdir(parents=True, exist_ok=True)
    # A copy of this job from a killed run may have finished in the meantime.
    shutil.rmtree(states, ignore_errors=True)
    job.scratch.rename(states)
