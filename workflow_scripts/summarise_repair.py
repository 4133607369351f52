"""One model's tables, over all regimes."""

from job import running

from arithlens.repair.summaries import summarise_all

with running() as job:
    job.save_tables(summarise_all(job.inputs("measurements"), "repair"))
