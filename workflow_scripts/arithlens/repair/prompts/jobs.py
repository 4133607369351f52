"""The tables of a user's task."""

from pathlib import Path

from arithlens.repair.prompts.pairing import last_layer, paired_differences
from arithlens.repair.robustness import CELL, accuracy_table, robustness_table
from arithlens.repair.summaries import curvature_tables, depth_tables, labelled, stacked
from arithlens.storage import load_table
from arithlens.workflow.job import Job


def summarise_prompts(
    job: Job, outcomes: Path, readouts: Path, linearity: Path, fates: Path
) -> None:
    own, curvature = load_table(outcomes), curvature_tables(labelled(linearity, outcomes), CELL)
    tables = {
        "accuracy": accuracy_table(own),
        "robustness": robustness_table(own),
        **depth_tables(labelled(readouts, outcomes), curvature["auc"]),
        **curvature,
        "items": load_table(fates),
    }
    job.save_tables(stacked("prompts", [tables]))


def compare_prompts(job: Job, outcomes: list[Path], readouts: list[Path], base: str) -> None:
    """The first of each list is the base's."""
    first, other = (
        last_layer(*map(load_table, own)) for own in zip(outcomes, readouts, strict=True)
    )
    job.save_tables({"prompts_paired": paired_differences(first, other)}, base=base)
