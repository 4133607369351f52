"""Patching one component of one model on a user's pairs."""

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
    """Heads are patched at the last position, and the other components at every position."""
    subject = job.open_subject(checkpoint, loading)
    sweep = Sweep(component, component != "head", range(subject.layers))
    pairs, left_out = contrasts(subject, load_table(rows), task, options, sweep.every_position)
    for fate in set(left_out.values()):
        lines = [line for line in left_out if left_out[line] == fate]
        print(f"Left out, since {fate} for {subject.name}: lines", *lines)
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
    tokens = pd.DataFrame(
        [
            (line, -back, subject.text.decode([own]), own != other)
            for line, pair in pairs.items()
            for back, (own, other) in enumerate(
                zip(pair.donor[::-1], pair.base[::-1], strict=False)
            )
        ],
        columns=["example", "offset", "token", "differs"],
    )
    fates = pd.DataFrame(left_out.items(), columns=["example", "fate"])
    save_tables(job.outputs, {"patches": pd.concat(batches), "tokens": tokens, "fates": fates})
