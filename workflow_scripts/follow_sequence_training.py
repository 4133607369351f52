"""How robustness develops over the sequence model's training."""

from job import open_subject, running

import pandas as pd

from arithlens.models.checkpoints import read_timeline
from arithlens.repair.robustness import robustness_table
from arithlens.repair.sequence_prompts import SweepScorer
from arithlens.storage import load_table

SEQUENCES_PER_FAMILY = 100

with running() as job:
    timeline = read_timeline(job.input("timeline"))
    sweep = load_table(job.input("sweep")).query(f"item < {SEQUENCES_PER_FAMILY}")
    scorer = SweepScorer(open_subject(job, timeline[0][0]).text, sweep)
    table = pd.concat(
        robustness_table(scorer.outcomes(open_subject(job, folder))).assign(
            step=record["step"], validation_accuracy=record["accuracy"]
        )
        for folder, record in timeline
    )
    job.save_tables({"repair_training": table}, model="sequence")
