"""Extraction streamed to disk a shard at a time, in the format that `activations` reads."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.addition.extraction import stored_states, trace_addition
from arithlens.addition.migration import STORE_VERSION
from arithlens.addition.task.prompting import SumFormat, digit_anchors
from arithlens.arithmetic.problems import problems_of, task_size
from arithlens.io.storage import MANIFEST, is_whole, save_arrays, save_table
from arithlens.models.memory import release_freed_memory
from arithlens.models.parts import part_size
from arithlens.models.subject import Subject
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import Prompt


def extract_shards(
    subject: Subject,
    problems: pd.DataFrame,
    layer_problems: int,
    storage: Storage,
    prompt: Prompt,
    folder: Path,
    row_counts: Sequence[int] | None = None,
) -> None:
    """Store the final state of every problem, and all layers of the first `layer_problems`.

    Every row is stored. A control is given the trained model's `row_counts` up to its first errors,
    so that both mark the same rows as `after_error`.

    Shards that are already complete in `folder` are kept, so an interrupted job resumes.
    """
    form, operands = SumFormat.of(subject, prompt), problems_of(problems.expression)
    anchors = digit_anchors(subject, form) if form.groups else np.empty(0, np.float32)
    stored = stored_states(
        subject, None if storage.layers == "all" else storage.layers, storage.components
    )
    layers = sorted({layer for _, layer in stored}) if layer_problems else []
    tokens = len(form.encode([form.render(operands[0])])[0])
    starts = range(
        0, len(problems), min(storage.shard_problems, part_size(subject.weight_count, tokens))
    )
    edges = sorted({*starts, min(layer_problems, len(problems)), len(problems)})

    def write_shard(first: int, end: int, rows_path: Path) -> None:
        release_freed_memory()
        trace = trace_addition(
            subject,
            operands[first:end],
            layers=layers if first < layer_problems else [],
            components=storage.components,
            prompt=prompt,
            row_counts=None if row_counts is None else row_counts[first:end],
            all_rows=True,
        )
        rows = trace.rows.assign(problem=trace.rows.problem + first)
        save_arrays(rows_path.with_suffix(".safetensors"), trace.states)
        save_table(rows_path, rows.join(problems, on="problem"))

    with tqdm(total=len(problems), desc=f"extracting {folder.name}", unit="problem") as bar:
        for first, end in pairwise(edges):
            rows_path = folder / f"shard-{first:07d}.parquet"
            if not (is_whole(rows_path) and is_whole(rows_path.with_suffix(".safetensors"))):
                write_shard(first, end, rows_path)
            bar.update(end - first)

    save_arrays(
        folder / MANIFEST,
        {"anchors": anchors},
        version=STORE_VERSION,
        model=subject.name,
        **task_size(operands),
        depth=subject.layers,
        layers=layers,
        components=sorted({part for part, _ in stored}),
        problems=len(problems),
        layer_problems=layer_problems,
        prompt=form.render(operands[0]),
    )
