"""Store a model's states on one task, or an untrained twin's at the same rows."""

from job import open_subject, running

from arithlens.addition.activations import Activations
from arithlens.addition.shards import extract_shards
from arithlens.settings.addition import Prompt, Storage
from arithlens.storage import load_table

with running() as job:
    subject = open_subject(job)
    storage, prompt = Storage(**job.settings["storage"]), Prompt(**job.settings["prompt"])
    for kind, (count, layer_problems) in job.settings["counts"].items():
        problems = load_table(job.input("problems") / f"{kind}.parquet")[:count]
        row_counts = None
        for trained in job.inputs("trained"):
            row_counts = Activations(trained / kind).rows.groupby("problem").size().tolist()
        extract_shards(
            subject, problems, layer_problems, storage, prompt, job.scratch / kind, row_counts
        )
    job.output().parent.mkdir(parents=True, exist_ok=True)
    job.scratch.rename(job.output())
