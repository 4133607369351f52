"""The tables of one component's patches."""

from pathlib import Path

from arithlens.io.storage import load_table
from arithlens.jobs.job import Job
from arithlens.repair.analyses.patching.effects import effect_table, pair_table


def summarise_patching(
    job: Job, patches: Path, tokens: Path, fates: Path, task: str, component: str
) -> None:
    rows = load_table(patches)
    tables = {
        "patching_effects": effect_table(rows, load_table(tokens), component == "head"),
        "patching_pairs": pair_table(rows, load_table(fates)),
    }
    job.save_tables(tables, family=task, component=component)
