"""The corpora, and one model's tables over all language tasks."""

from pathlib import Path

from arithlens.io.storage import load_table, save_table
from arithlens.jobs.job import Job
from arithlens.repair.analyses.language.corpora import TITLES, corpus_items
from arithlens.repair.statistics.robustness import CONDITION, accuracy_table
from arithlens.repair.statistics.summaries import (
    curvature_nulls,
    curvature_tables,
    labelled,
    stacked,
)


def fetch_corpus(task: str, local_copies: Path | None, rows: Path) -> None:
    """Download a corpus or take its local copy, check it, and cut it into items."""
    save_table(rows, corpus_items(task, local_copies).assign(data=TITLES[task]))


def summarise_language(
    job: Job, outcomes: list[Path], linearity: list[Path], fates: list[Path]
) -> None:
    parts = []
    for labels, patched, items in zip(outcomes, linearity, fates, strict=True):
        scored, rows = load_table(labels), labelled(patched, labels)
        tables = curvature_tables(rows, CONDITION) | curvature_nulls(rows)
        clean = scored[scored.rate == 0].groupby("item").correct.first().mean()
        for name in ("auc", "scaling", "rivals"):
            tables[name]["clean_accuracy"] = clean
        parts.append({"accuracy": accuracy_table(scored), **tables, "items": load_table(items)})
    job.save_tables(stacked("language", parts))
