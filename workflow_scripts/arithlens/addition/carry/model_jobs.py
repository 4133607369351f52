"""Choosing the layer at which the carry arrives, and storing passes from there on."""

import shutil
from pathlib import Path

from arithlens.addition.carry.interchanges import choose_layer
from arithlens.addition.carry.passes import ROWS, store_passes
from arithlens.addition.carry.rows import TRAINING_SHARE
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.io.storage import is_whole, load_notes, save_arrays, save_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.interventions.reading import checked_layers
from arithlens.settings.addition import drawn_shape
from arithlens.settings.prompt import Prompt
from arithlens.stats.seeds import derive_seed


def store_sums(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    prompt: Prompt,
    shape: str,
    problems: int,
    layer: int | None,
    scanned: int,
    seed: int,
    passes: Path,
) -> None:
    """Store passes whose rows have `is_training`. Only training problems choose the layer."""
    subject = job.open_subject(checkpoint, loading)
    form, training = SumFormat.of(subject, prompt), max(1, round(TRAINING_SHARE * problems))
    operands, digits, kind = drawn_shape(shape)
    drawn = natural_problems(operands, digits, problems, derive_seed(seed, "carry"), kind)
    if layer is None:
        if not is_whole(choice := job.scratch / "layer.safetensors"):
            scan = store_passes(subject, form, drawn[:training][:scanned], 0, job.scratch / "scan")
            save_arrays(choice, {}, layer=choose_layer(scan, seed))
            shutil.rmtree(job.scratch / "scan")
        layer = load_notes(choice)["layer"]
    [layer] = checked_layers(subject, [layer])
    rows = store_passes(subject, form, drawn, layer, folder := job.scratch / "passes").rows
    save_table(folder / ROWS, rows.assign(is_training=rows.problem < training))
    passes.parent.mkdir(parents=True, exist_ok=True)
    # A copy of this job from a killed run may have finished in the meantime.
    shutil.rmtree(passes, ignore_errors=True)
    folder.rename(passes)
