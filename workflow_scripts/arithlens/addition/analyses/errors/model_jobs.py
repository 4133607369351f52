"""Errors on problems whose states are not stored: over training, and in a pilot."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from arithlens.addition.analyses.errors.pilot import pilot_row, recommendation
from arithlens.addition.extraction import trace_addition
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.diagnosis.scoring import accuracy_row, fit_row
from arithlens.io.storage import save_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.training.checkpoints import read_timeline
from arithlens.settings.addition import Pilot, distinct_problems
from arithlens.settings.prompt import Prompt

TIMELINE_PROBLEMS = 2000


def follow_adder_training(
    job: Job, timeline: Path, loading: Loading, operands: int, digits: int, seed: int
) -> None:
    count = min(TIMELINE_PROBLEMS, distinct_problems(operands, digits))
    problems, table = natural_problems(operands, digits, count, seed).tolist(), []
    for folder, record in read_timeline(timeline):
        rows = trace_addition(job.open_subject(folder, loading), problems, layers=[]).rows
        progress = {"step": record["step"], "teacher_forced_accuracy": record["accuracy"]}
        table.append(progress | accuracy_row(rows) | fit_row(rows))
    job.save_tables({"addition_training": pd.DataFrame(table)}, model="adder")


def run_pilot(
    job: Job,
    checkpoint: Path,
    loading: Loading,
    model: str,
    pilot: Pilot,
    prompt: Prompt,
    seed: int,
    advice: Path,
) -> None:
    """Try a few problems of many shapes, to show where a model errs often enough to fit sigma."""
    subject, rows = job.open_subject(checkpoint, loading), []
    for operands, digits in tqdm(pilot.shapes, desc="pilot", unit="task"):
        count = min(pilot.problems, distinct_problems(operands, digits))
        problems = natural_problems(operands, digits, count, seed, pilot.operation).tolist()
        trace = trace_addition(subject, problems, layers=[], prompt=prompt)
        rows.append({"operands": operands, "digits": digits, **pilot_row(trace.rows)})
    table = pd.DataFrame(rows).assign(operation=pilot.operation)
    cuts_freely = SumFormat.of(subject, prompt).groups is None
    next_step = recommendation(table, model, pilot.operation, cuts_freely)
    save_table(advice, table.assign(next_step=" ".join(next_step.split())))
    shown = ["operands", "digits", "digit_accuracy", "problems_for_200_errors", "advice"]
    print(table[shown].round(2).to_string(index=False))
    print(next_step)
