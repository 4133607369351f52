"""The file of a task's scored rows: a row per answer digit, up to each problem's first wrong one.

Every required column follows from the problems and the written answers, so these rows can come
from a traced model, a file of answers or an endpoint alike.
"""

from pathlib import Path

import pandas as pd

from arithlens.arithmetic.problems import problems_of, task_size
from arithlens.errors import InputError
from arithlens.io.storage import load_notes, load_table, save_noted_table

COLUMNS = (
    *("problem", "expression", "split"),
    *("position", "place", "length", "width"),
    *("raw_sum", "carry", "potential", "digit", "previous"),
    *("emitted", "error"),
)


def save_rows(path: Path, rows: pd.DataFrame, problems: pd.DataFrame) -> None:
    """Write scored `rows` with the `expression` and `split` of the `problems` that they number.

    The file records the size of the task, which includes problems that have no readable answer.
    """
    rows = rows.drop(columns=list(problems), errors="ignore").join(problems, on="problem")
    save_noted_table(path, rows, **task_size(problems_of(problems.expression)))


def load_rows(path: Path) -> pd.DataFrame:
    """Read scored rows, refusing a file of another format or without a required column."""
    load_notes(path)
    rows = load_table(path)
    # pandas would copy the notes at every step of an analysis.
    rows.attrs.clear()
    if missing := [name for name in COLUMNS if name not in rows]:
        raise InputError(
            f"{path} lacks the columns {', '.join(missing)}. docs/outputs.md lists those that "
            "scored rows need."
        )
    return rows
