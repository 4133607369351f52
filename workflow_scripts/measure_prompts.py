"""One model on a user's own task."""

from job import open_subject, running

from arithlens.repair.measurement import measure_prompts
from arithlens.repair.text_tasks import user_prompts
from arithlens.settings.repair import PromptTask
from arithlens.storage import load_table, save_tables

with running() as job:
    subject, settings = open_subject(job), PromptTask(**job.settings["prompts"])
    rows = load_table(job.input("rows"))
    prompts, fates = user_prompts(
        rows.drop(columns="data"), job.wildcards["task"], subject, settings, job.settings["seed"]
    )
    if lines := fates.lines[0]:
        print(f"Left out, since one token spans the prompt's end and the target: lines {lines}")
    tables = measure_prompts(subject, prompts, job.settings["alphas"], special=not settings.chat)
    save_tables(
        job.output(),
        tables | {"items": fates.assign(data=rows.data[0]), "prompts": prompts},
        ".parquet",
    )
