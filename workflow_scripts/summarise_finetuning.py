"""The fine-tuning tables, over all seeds and regimes."""

from job import running

import pandas as pd

from arithlens.repair.finetuning import finetuning_tables
from arithlens.storage import load_table

with running() as job:
    outcomes = pd.concat(map(load_table, job.inputs("outcomes")), ignore_index=True)
    job.save_tables(finetuning_tables(outcomes), model="sequence")
