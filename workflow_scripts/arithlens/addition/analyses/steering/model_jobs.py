"""Pushing states along a trajectory, and in random directions."""

from pathlib import Path

from arithlens.addition.activations import digit_states
from arithlens.addition.analyses.steering.pushes import steering_tables
from arithlens.addition.task.prompting import SumFormat
from arithlens.jobs.job import Job, Loading
from arithlens.settings.prompt import Prompt


def steer_carry(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    states: Path,
    prompt: Prompt,
    raw_sum: int,
    carry: int,
    position: int,
    seed: int,
) -> None:
    subject = job.open_subject(checkpoint, loading)
    rows, final = digit_states(states, "stratified").read("final", position)
    digits = subject.tensor(SumFormat.of(subject, prompt).endings(rows.lead)).view(-1, 10)
    tables, nulls = (
        steering_tables(subject, digits, rows, final, raw_sum, carry, seed, fixed_carry)
        for fixed_carry in (False, True)
    )
    job.save_tables(tables | job.as_nulls(nulls), position=position)
