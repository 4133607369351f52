"""The tables of a user's task."""

from pathlib import Path

import pandas as pd

from arithlens.errors import InputError
from arithlens.io.storage import as_text, load_table
from arithlens.jobs.job import Job
from arithlens.repair.analyses.prompts.audit import (
    answer_table,
    counted_accuracy,
    is_near_chance,
    supported_elbows,
)
from arithlens.repair.analyses.prompts.pairing import last_layer, paired_differences
from arithlens.repair.statistics.robustness import CONDITION, measure_of, robustness_table
from arithlens.repair.statistics.summaries import curvature_tables, depth_tables, labelled, stacked
from arithlens.settings.names import ModelId


def summarise_prompts(
    job: Job,
    model: str,
    outcomes: Path,
    readouts: Path,
    linearity: Path,
    fates: Path,
    prompts: Path,
    floor: Path | None = None,
) -> None:
    """Write a task's tables. `floor` holds the outcomes of the model's random-weight control."""
    scored, patched = load_table(outcomes), labelled(linearity, outcomes)
    curvature = curvature_tables(patched, CONDITION)
    depth = depth_tables(labelled(readouts, outcomes), patched)
    measure, items = measure_of(load_table(prompts)), load_table(fates)
    control = load_table(floor) if floor else None
    near_chance = measure == "accuracy" and is_near_chance(scored, control)
    accuracy = counted_accuracy(scored, measure)
    tables = {
        "accuracy": accuracy,
        "robustness": robustness_table(scored).assign(measure=measure),
        "readouts": depth["readouts"],
        "elbow": supported_elbows(depth["elbow"], near_chance, accuracy),
        **curvature,
        "items": items.assign(unused_columns=as_text(items.unused_columns)),
        "answers": pd.DataFrame() if ModelId.parse(model).untrained else answer_table(scored),
    }
    job.save_tables(stacked("prompts", [tables]))


def compare_prompts(
    job: Job, outcomes: list[Path], readouts: list[Path], prompts: list[Path], model: str, base: str
) -> None:
    """Write the paired differences from the `base` model, whose files come first in each list."""
    first, other = (
        last_layer(*map(load_table, files)) for files in zip(outcomes, readouts, strict=True)
    )
    table = paired_differences(first, other)
    if table.empty:
        raise InputError(f"No row of the task can be measured on both {base} and {model}.")
    if not table.difference.any():
        print(f"Warning: {model} gives the very numbers of {base}. Check their sources.")
    if measure_of(load_table(prompts[0])) != "accuracy":
        table = table[table.measure != "accuracy"]
    job.save_tables({"prompts_paired": table}, base=base)
