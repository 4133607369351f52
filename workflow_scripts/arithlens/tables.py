"""Joining the tables that separate analysis jobs wrote."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from arithlens.storage import load_table


def gather(folders: Iterable[Path], name: str) -> pd.DataFrame:
    """The table `name` from every folder that has it; empty if none has rows."""
    paths = [folder / f"{name}.csv" for folder in folders]
    parts = [table for path in paths if path.exists() and not (table := load_table(path)).empty]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
