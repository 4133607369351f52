"""Joining the parts of a table that separate jobs wrote, and naming it for publication."""

from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.settings.addition import DRAWN_SHAPE, FILE_SHAPE, FROM_FILE, drawn_shape
from arithlens.spec.declarations import DRAWS, with_intervals


def by_table(parts: Collection[Path], names: Iterable[str]) -> dict[str, list[Path]]:
    return {name: [part for part in parts if part.stem == name] for name in names}


def gather(parts: Iterable[Path]) -> pd.DataFrame:
    """Empty if no part has rows."""
    tables = [table for table in map(load_table, parts) if not table.empty]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def of_task(table: pd.DataFrame, shape: str) -> pd.DataFrame:
    """The rows of one addition task. Where `task` names none, operands and digits decide."""
    own = table.task == shape
    if own.any() or shape.startswith(FROM_FILE):
        return table[own]
    operands, digits, _ = drawn_shape(shape)
    named = table.task.astype("string").str.fullmatch(f"{DRAWN_SHAPE}|{FILE_SHAPE}", na=False)
    return table[~named & (table.operands == operands) & (table.digits == digits)]


def telling_apart(table: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """Each of `columns` that tells apart some rows which those before it do not."""
    found: list[str] = []
    labels: list[tuple[str, ...]] = [()] * len(table)
    for name in columns:
        finer = [
            (*own, str(value)) for own, value in zip(labels, table[name].tolist(), strict=True)
        ]
        if len(set(finer)) > len(set(labels)):
            found, labels = [*found, name], finer
    return found


def blank_noted(table: pd.DataFrame, estimates: Iterable[str]) -> pd.DataFrame:
    """In each row that has a `note`, the estimates and their intervals become NaN."""
    return table.assign(**table[table.note.isna()].filter(with_intervals(estimates)))


def draws_in(table: pd.DataFrame) -> list[str]:
    return [name for name in table if str(name).endswith(DRAWS)]


def published(table: pd.DataFrame, mains: Collection[str]) -> pd.DataFrame:
    """The interval of each row's main estimate as `ci_low` and `ci_high`, and no draws.

    A figure's numbers may stack several tables, each with a main estimate of its own.
    """
    table = table.drop(columns=draws_in(table)).reset_index(drop=True)
    for end in ("_low", "_high"):
        if own := [name for name in table if name in {main + end for main in mains}]:
            table[own[0]] = table[own].bfill(axis=1)[own[0]]
            table = table.drop(columns=own[1:]).rename(columns={own[0]: f"ci{end}"})
    return table
