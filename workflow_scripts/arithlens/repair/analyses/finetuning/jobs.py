"""The fine-tuning tables, over all seeds and regimes."""

from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.jobs.job import Job
from arithlens.repair.analyses.finetuning.gains import finetuning_tables


def summarise_finetuning(job: Job, outcomes: list[Path], model: str) -> None:
    """Summarise one regime at a time, to save memory. Each seed has a file named for the regime."""
    parts = [
        finetuning_tables(
            pd.concat((_compact(path) for path in outcomes if path.name == name), ignore_index=True)
        )
        for name in dict.fromkeys(path.name for path in outcomes)
    ]
    tables = {name: pd.concat(part[name] for part in parts) for name in parts[0]}
    job.save_tables(tables, model=model)


def _compact(path: Path) -> pd.DataFrame:
    return load_table(path).astype(dict.fromkeys(["data", "family", "regime"], "category"))
