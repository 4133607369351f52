"""One model on a user's own task."""

from pathlib import Path

from arithlens.io.storage import load_table, save_tables
from arithlens.jobs.job import Job, Loading
from arithlens.repair.analyses.prompts.preparation import user_prompts
from arithlens.repair.data.task_files import OTHER_TARGET
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.settings.repair import PromptTask


def measure_task(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    rows: Path,
    task: str,
    options: PromptTask,
    alphas: list[float],
    seed: int,
) -> None:
    subject, items = job.open_subject(checkpoint, loading), load_table(rows)
    given = items.drop(columns=["data", "unused", OTHER_TARGET])
    prompts, item_counts = user_prompts(given, task, subject, options, seed)
    if lines := item_counts.lines[0]:
        print(f"Left out, since one token spans the prompt's end and the target: lines {lines}")
    tables = measure_prompts(subject, prompts, alphas, special=not options.chat, answers=True)
    item_counts = item_counts.assign(data=items.data[0], unused_columns=items.unused[0])
    save_tables(job.outputs, tables | {"fates": item_counts, "prompts": prompts})
