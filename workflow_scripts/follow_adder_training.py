"""How the bathtub develops over the adder's training."""

from job import open_subject, running

import pandas as pd

from arithlens.addition.error_rates import accuracy_row, fit_rows, interior
from arithlens.addition.extraction import trace_addition
from arithlens.addition.problems import natural_problems
from arithlens.models.checkpoints import read_timeline

with running() as job:
    problems = natural_problems(**job.settings["problems"]).tolist()
    table = []
    for folder, record in read_timeline(job.input("timeline")):
        rows = trace_addition(open_subject(job, folder), problems, layers=[]).rows
        progress = {"step": record["step"], "teacher_forced_accuracy": record["accuracy"]}
        table.append(progress | accuracy_row(rows) | fit_rows(interior(rows)))
    job.save_tables({"addition_training": pd.DataFrame(table)}, model="adder")
