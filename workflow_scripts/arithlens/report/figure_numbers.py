"""A figure's numbers for display. Its file may stack the rows of several tables, one per panel."""

from collections.abc import Iterator, Sequence

import pandas as pd

from arithlens.report.readable import Readable, readable

MOST_ROWS = 30


def unstacked(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield the runs of rows that come from one table.

    A run ends before a row that fills a new column, and also lacks one that the whole run fills.
    """
    filled, start = table.notna().to_numpy(), 0
    if not len(filled):
        return
    in_any = in_all = filled[0]
    for index, row in enumerate(filled):
        if (row & ~in_any).any() and (in_all & ~row).any():
            yield table[start:index]
            start, in_any, in_all = index, row, row
        in_any, in_all = in_any | row, in_all & row
    yield table[start:]


def figure_numbers(table: pd.DataFrame, mains: Sequence[str]) -> list[Readable]:
    """Return each stacked table with every column. `ci_low` belongs to one of the `mains`."""
    shown = []
    for rows in unstacked(table.drop(columns="sampled_from", errors="ignore")):
        rows = rows.dropna(axis=1, how="all")
        if main := next((name for name in mains if name in rows), None):
            rows = rows.rename(columns={"ci_low": f"{main}_low", "ci_high": f"{main}_high"})
        shown.append(readable(rows, most_rows=MOST_ROWS, most_columns=len(rows.columns)))
    return shown
