"""The accuracy of one seed's tuned copies, their controls and the base model, in one regime."""

from job import open_subject, running

import pandas as pd
from tqdm import tqdm

from arithlens.models.checkpoints import steps_of
from arithlens.repair.sequence_prompts import SweepScorer
from arithlens.storage import load_table, save_table

with running() as job:
    base = open_subject(job)
    scorer = SweepScorer(base.text, load_table(job.input("sweep")))
    parts = [scorer.outcomes(base).assign(data="none", tuned_rate=0, steps=0)]
    for tuned in tqdm(job.inputs("tuned"), desc="scoring", unit="rate"):
        for data, folder in (("corrupted", tuned), ("clean", job.input("controls") / tuned.name)):
            outcomes = scorer.outcomes(open_subject(job, folder))
            parts.append(
                outcomes.assign(data=data, tuned_rate=int(tuned.name), steps=steps_of(folder))
            )
    save_table(job.output(), pd.concat(parts).assign(seed=int(job.wildcards["seed"])))
