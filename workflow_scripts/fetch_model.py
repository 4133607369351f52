"""Download a model once, so that every other job loads it by path and can be offline."""

from job import running

from arithlens.models.sources import locate

with running() as job:
    locate(job.settings["source"], job.settings["revision"]).save(job.output())
