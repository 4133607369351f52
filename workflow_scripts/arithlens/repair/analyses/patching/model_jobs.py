"""Patching one component of one model on a user's pairs."""

from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.errors import InputError
from arithlens.io.storage import load_table, save_tables
from arithlens.jobs.job import Job, Loading
from arithlens.models.interventions.patch_passes import Sweep, sweep_patches
from arithlens.repair.analyses.patching.pairs import contrasts
from arithlens.settings.repair import PromptTask


def patch_prompts(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    rows: Path,
    task: str,
    component: str,
    options: PromptTask,
) -> None:
    """Patch heads at the last position, and any other component at every position."""
    subject = job.open_subject(checkpoint, loading)
    sweep = Sweep(component, component != "head", range(subject.layers))
    pairs, left_out = contrasts(subject, load_table(rows), task, options, sweep.every_position)
    for reason in set(left_out.values()):
        lines = [line for line in left_out if left_out[line] == reason]
        print(f"Left out, since {reason} for {subject.name}: lines", *lines)
    if not pairs:
        raise InputError(
            f"No row of the task {task} can be patched. Give answers of one token, and for any "
            "component but head, prompts of one length."
        )

    batches, lines, chosen = [], list(pairs), list(pairs.values())
    with tqdm(total=len(pairs), desc="patching", unit="pair") as bar:
        for batch in sweep_patches(subject, chosen, sweep):
            batches.append(batch.assign(example=np.array(lines)[batch.example]))
            bar.update(batch.example.nunique())
    from_the_end = [
        (line, offset, subject.text.decode([clean]), clean != corrupted)
        for line, pair in pairs.items()
        for offset, clean, corrupted in zip(count(0, -1), pair.donor[::-1], pair.base[::-1])
    ]
    tokens = pd.DataFrame(from_the_end, columns=["example", "offset", "token", "differs"])
    excluded = pd.DataFrame(left_out.items(), columns=["example", "fate"])
    save_tables(job.outputs, {"patches": pd.concat(batches), "tokens": tokens, "fates": excluded})
