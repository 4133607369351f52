"""Download a corpus or take its local copy, check it, and cut it into items."""

from pathlib import Path

from job import running

from arithlens.repair.corpora import TITLES, corpus_items
from arithlens.storage import save_table

with running() as job:
    task, copies = job.wildcards["task"], job.settings["local_copies"]
    items = corpus_items(task, Path(copies) if copies else None)
    save_table(job.output(), items.assign(data=TITLES[task]))
