"""The linearity test on one language task."""

from job import open_subject, running

from arithlens.repair.measurement import measure_prompts
from arithlens.repair.text_tasks import language_prompts
from arithlens.settings.repair import LanguageTasks
from arithlens.storage import load_table, save_tables

with running() as job:
    subject, settings = open_subject(job), LanguageTasks(**job.settings["language"])
    items = load_table(job.input("rows"))
    prompts, fates = language_prompts(
        items, job.wildcards["task"], subject.text, settings, job.settings["seed"]
    )
    joined = settings.space == "target"
    tables = measure_prompts(
        subject, prompts, job.settings["alphas"], joined=joined, readouts=False
    )
    save_tables(job.output(), tables | {"items": fates.assign(data=items.data[0])}, ".parquet")
