"""The linearity test on one language task."""

from pathlib import Path

from arithlens.io.storage import load_table, save_tables
from arithlens.jobs.job import Job, Loading
from arithlens.repair.analyses.language.items import language_prompts
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.settings.repair import LanguageTasks


def measure_language(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    rows: Path,
    task: str,
    language: LanguageTasks,
    alphas: list[float],
    seed: int,
) -> None:
    subject, items = job.open_subject(checkpoint, loading), load_table(rows)
    prompts, item_counts = language_prompts(items, task, subject.text, language, seed)
    joined = language.space == "target"
    tables = measure_prompts(subject, prompts, alphas, joined=joined, readouts=False)
    save_tables(job.outputs, tables | {"fates": item_counts.assign(data=items.data[0])})
