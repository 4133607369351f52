"""Bringing the activations and probes of earlier releases up to date as they are read.

No file is rewritten. `tests/stored` holds what each release wrote.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.errors import InputError

# Stores of version 1, which do not name it, end each problem's rows at its first error.
STORE_VERSION = 2
PROBES_VERSION = 2
# What probes are taken to have if their file does not say. Files of version 1 have none of these,
# and the first files of version 2 lack `asked` and `helps`.
PROBE_DEFAULTS = {"version": 1, "ahead": False, "subtracts": False, "asked": None, "helps": True}


def _check_version(version: object, latest: int, path: Path, what: str) -> None:
    if version not in range(1, latest + 1):
        raise InputError(
            f"{path} holds {what} of version {version}, and this release reads up to "
            f"{latest}. Open it with the release of arithlens that wrote it."
        )


def upgrade_store(
    notes: dict[str, Any], shards: dict[Path, pd.DataFrame], folder: Path
) -> tuple[dict[str, Any], dict[Path, pd.DataFrame]]:
    """Return a store's notes with a count of its `problems`, and its rows with every column.

    The first release stored no count and no `width`. Its rows are single digits, and its count is
    taken from the last problem that is there, so only a gap between shards shows that one is lost.
    """
    _check_version(notes.get("version", 1), STORE_VERSION, folder, "states")
    last = max((int(rows.problem.max()) for rows in shards.values()), default=0)
    shards = {
        path: rows.assign(width=rows.get("width", 1), after_error=rows.get("after_error", False))
        for path, rows in shards.items()
    }
    return {"problems": last + 1} | notes, shards


def upgrade_probes(notes: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return the notes of the probes at `path` with every key of the current version."""
    notes = PROBE_DEFAULTS | notes
    _check_version(notes["version"], PROBES_VERSION, path, "probes")
    return notes
