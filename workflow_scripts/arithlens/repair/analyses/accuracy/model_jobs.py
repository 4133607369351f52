"""How robustness develops over the sequence model's training."""

from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.training.checkpoints import read_timeline
from arithlens.repair.data.sequence_prompts import SweepScorer
from arithlens.repair.statistics.robustness import robustness_table

SEQUENCES_PER_FAMILY = 100


def follow_sequence_training(job: Job, timeline: Path, loading: Loading, sweep: Path) -> None:
    checkpoints = read_timeline(timeline)
    sequences = load_table(sweep).query(f"item < {SEQUENCES_PER_FAMILY}")
    scorer = SweepScorer(job.open_subject(checkpoints[0][0], loading).text, sequences)
    table = pd.concat(
        robustness_table(scorer.outcomes(job.open_subject(folder, loading))).assign(
            step=record["step"], validation_accuracy=record["accuracy"]
        )
        for folder, record in checkpoints
    )
    job.save_tables({"repair_training": table}, model="sequence")
