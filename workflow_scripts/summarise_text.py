"""One model's tables for the language tasks, or for a user's task."""

from job import running

from arithlens.repair.summaries import summarise_all

with running() as job:
    job.save_tables(
        summarise_all(job.inputs("measurements"), job.settings["prefix"], residuals_by_family=True)
    )
