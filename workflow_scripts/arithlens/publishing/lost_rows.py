"""Which published rows a new reference would no longer hold."""

from collections import defaultdict

import pandas as pd

from arithlens.publishing.reference import Reference


def _values(rows: pd.DataFrame) -> str:
    """Write rows out without regard to the columns and types that their neighbours gave them."""
    filled = rows.dropna(axis=1, how="all").sort_index(axis=1)
    numbers = dict.fromkeys(filled.select_dtypes("number"), float)
    return filled.astype(numbers).to_csv(index=False)


def lost_rows(old: Reference, new: Reference) -> list[str]:
    """Return a line for each model that has rows in `old` which `new` drops or changes."""
    lost = defaultdict(list)
    for table, parts in old.parts.items():
        for key, part in parts.items():
            successor = new.parts.get(table, {}).get(key)
            if len(part.rows) and (not successor or _values(successor.rows) != _values(part.rows)):
                lost[part.units[0].model].append((table, part))
    seeded = {identity.model for identity in old.identities if identity.seeds}
    lines = []
    for model, found in lost.items():
        rows, tables = sum(len(part.rows) for _, part in found), len({name for name, _ in found})
        seeds = sorted({unit.seed for _, part in found for unit in part.units})
        which = f", seeds {seeds}" if model in seeded else ""
        lines.append(f"{model}{which}: {rows:,} rows of {tables} table{'s' if tables > 1 else ''}")
    return lines
