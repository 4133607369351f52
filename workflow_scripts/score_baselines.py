"""The floor and the ceiling on one audience's sequences."""

from job import running

import pandas as pd

from arithlens.repair.baselines import baseline_outcomes
from arithlens.repair.robustness import accuracy_table
from arithlens.storage import load_table

with running() as job:
    outcomes = pd.concat(baseline_outcomes(load_table(path)) for path in job.inputs("sweeps"))
    table = accuracy_table(outcomes, ["baseline", "family", "regime", "rate"])
    job.save_tables({"repair_baselines": table}, audience=job.wildcards["audience"])
