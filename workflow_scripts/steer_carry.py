"""Push states along a trajectory, and in random directions."""

from job import open_subject, running

from arithlens.addition.activations import Activations
from arithlens.addition.prompting import SumFormat
from arithlens.addition.steering import steering_tables
from arithlens.settings.addition import Prompt

with running() as job:
    subject, position = open_subject(job), job.settings["position"]
    digits = subject.tensor(SumFormat.of(subject, Prompt(**job.settings["prompt"])).digit_tokens)
    rows, states = Activations(job.input("states") / "stratified").read("final", position)
    tables = steering_tables(
        subject,
        digits,
        rows,
        states,
        job.settings["raw_sum"],
        job.settings["carry"],
        job.settings["seed"],
    )
    job.save_tables(tables, position=position)
