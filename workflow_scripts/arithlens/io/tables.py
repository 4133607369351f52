"""Joining the parts of a table that separate jobs wrote, and naming it for publication."""

from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.settings.addition import DRAWN_SHAPE, FILE_SHAPE, FROM_FILE, drawn_shape
from arithlens.spec.declarations import DRAWS, INTERIOR_ROWS, with_intervals


def by_table(parts: Collection[Path], names: Iterable[str]) -> dict[str, list[Path]]:
    return {name: [part for part in parts if part.stem == name] for name in names}


def gather(parts: Iterable[Path]) -> pd.DataFrame:
    """Concatenate the parts of a table. The result is empty if no part has rows."""
    tables = [table for table in map(load_table, parts) if not table.empty]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def of_task(table: pd.DataFrame, shape: str) -> pd.DataFrame:
    """Return the rows of one addition task.

    Rows whose `task` names no task are matched by their operands and digits.
    """
    matches = table.task == shape
    if matches.any() or shape.startswith(FROM_FILE):
        return table[matches]
    operands, digits, _ = drawn_shape(shape)
    named = table.task.astype("string").str.fullmatch(f"{DRAWN_SHAPE}|{FILE_SHAPE}", na=False)
    return table[~named & (table.operands == operands) & (table.digits == digits)]


def is_interior(table: pd.DataFrame) -> pd.Series:
    """Return which rows are from the interior positions together, and not the paper's selection."""
    return table.reindex(columns=["selection"]).selection.isin([INTERIOR_ROWS])


def main_selection(table: pd.DataFrame) -> pd.DataFrame:
    """Return one model's rows from the interior positions, or all of them if it has none."""
    return table[kept] if (kept := is_interior(table)).any() else table


def telling_apart(table: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """Return those of `columns` that distinguish some rows which the earlier columns do not."""
    found: list[str] = []
    labels: list[tuple[str, ...]] = [()] * len(table)
    for name in columns:
        finer = [
            (*label, str(value)) for label, value in zip(labels, table[name].tolist(), strict=True)
        ]
        if len(set(finer)) > len(set(labels)):
            found, labels = [*found, name], finer
    return found


def blank_noted(table: pd.DataFrame, estimates: Iterable[str]) -> pd.DataFrame:
    """Return the table with NaN for `estimates` and their intervals in rows that have a `note`."""
    return table.assign(**table[table.note.isna()].filter(with_intervals(estimates)))


def draws_in(table: pd.DataFrame) -> list[str]:
    return [name for name in table if str(name).endswith(DRAWS)]


def published(table: pd.DataFrame, mains: Collection[str]) -> pd.DataFrame:
    """Return a table as published: no draws, and the main interval as `ci_low` and `ci_high`.

    A figure's numbers may stack several tables, so `mains` may name several main estimates.
    """
    table = table.drop(columns=draws_in(table)).reset_index(drop=True)
    for end in ("_low", "_high"):
        if bounds := [name for name in table if name in {main + end for main in mains}]:
            table[bounds[0]] = table[bounds].bfill(axis=1)[bounds[0]]
            table = table.drop(columns=bounds[1:]).rename(columns={bounds[0]: f"ci{end}"})
    return table
