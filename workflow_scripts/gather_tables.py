"""Join one kind of analysis over its models and tasks."""

from job import running

from arithlens.storage import save_table
from arithlens.tables import gather

with running() as job:
    for path in job.outputs():
        save_table(path, gather(job.inputs("analyses"), path.stem))
