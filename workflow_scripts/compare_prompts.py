"""Paired differences between two models on a user's task."""

from job import running

from arithlens.repair.summaries import paired_differences

with running() as job:
    table = paired_differences(job.input("base"), job.input("other"))
    job.save_tables({"prompts_paired": table}, base=job.settings["base"])
