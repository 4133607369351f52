"""Fibres against a clock: in the stored states, then by swaps in the model."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from arithlens.addition.activations import digit_states
from arithlens.addition.analyses.fibres.swaps import Subspaces, swap_table, swapped_layers
from arithlens.addition.shape_designs import Design
from arithlens.addition.shape_variance import interior_states, variance_table
from arithlens.addition.task.prompting import SumFormat
from arithlens.diagnosis.scoring import interior
from arithlens.jobs.job import Job, Loading
from arithlens.settings.analyses import Swaps
from arithlens.settings.prompt import Prompt


def compare_shapes(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    states: Path,
    prompt: Prompt,
    swaps: Swaps,
    seed: int,
) -> None:
    stored = digit_states(states)
    layers, depth = stored.notes["layers"], stored.notes["depth"]
    rows, read = interior_states(stored)
    by_layer = ((layer, read(layer)) for layer in tqdm(layers, desc="fitting", unit="layer"))
    variance, swapped = variance_table(rows, by_layer, seed), pd.DataFrame()
    if not variance.empty and (chosen := swapped_layers(variance, depth, swaps.layers)):
        design = Design(rows, (rows.split != "test").to_numpy())
        subspaces = {layer: Subspaces.of(design, read(layer)) for layer in chosen}
        subject = job.open_subject(checkpoint, loading)
        right = stored.rows.query("split == 'test' and error == 'none'")
        form = SumFormat.of(subject, prompt)
        swapped = swap_table(subject, form, interior(right), subspaces, swaps.pairs, seed)
    job.save_tables({"addition_fibres": variance, "addition_swaps": swapped}, layers=depth)
