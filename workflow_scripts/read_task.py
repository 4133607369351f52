"""Check a task's CSV file and store its rows, before any model is loaded."""

from job import running

from arithlens.repair.task_files import read_task
from arithlens.storage import save_table

with running() as job:
    save_table(job.output(), read_task(job.input("file")).assign(data=job.settings["data"]))
