"""A few problems of many shapes, to show where a model errs often enough to fit sigma."""

from itertools import product

from job import open_subject, running

import pandas as pd
from tqdm import tqdm

from arithlens.addition.error_rates import pilot_row
from arithlens.addition.extraction import trace_addition
from arithlens.addition.problems import natural_problems
from arithlens.settings.addition import Pilot, Prompt, distinct_problems
from arithlens.storage import save_table

with running() as job:
    subject, pilot, prompt = (
        open_subject(job),
        Pilot(**job.settings["pilot"]),
        Prompt(**job.settings["prompt"]),
    )
    rows = []
    for operands, digits in tqdm(
        list(product(pilot.operands, pilot.digits)), desc="pilot", unit="task"
    ):
        count = min(pilot.problems, distinct_problems(operands, digits))
        problems = natural_problems(operands, digits, count, job.settings["seed"]).tolist()
        trace = trace_addition(subject, problems, layers=[], prompt=prompt)
        rows.append({"operands": operands, "digits": digits, **pilot_row(trace.rows)})
    table = pd.DataFrame(rows)
    save_table(job.output(), table)
    shown = ["operands", "digits", "digit_accuracy", "problems_for_200_errors", "advice"]
    print(table[shown].round(2).to_string(index=False))
