"""Bringing the activations and probes of earlier releases up to date as they are read.

No file is rewritten. `tests/stored` holds what each release wrote.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.errors import InputError

PROBES_VERSION = 2
# What probes are taken to have if their file does not say. Files of version 1 have none of these,
# and the first files of version 2 lack `asked` and `helps`.
PROBE_DEFAULTS = {"version": 1, "ahead": False, "subtracts": False, "asked": None, "helps": True}


def upgrade_store(
    notes: dict[str, Any], shards: dict[Path, pd.DataFrame]
) -> tuple[dict[str, Any], dict[Path, pd.DataFrame]]:
    """Return a store's notes with a count of its `problems`, and its shards' rows with a `width`.

    The first release stored neither. Its rows are single digits, and its count is taken from the
    last problem that is there, so only a gap between shards shows that one is lost.
    """
    last = max((int(rows.problem.max()) for rows in shards.values()), default=0)
    shards = {path: rows.assign(width=rows.get("width", 1)) for path, rows in shards.items()}
    return {"problems": last + 1} | notes, shards


def upgrade_probes(notes: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return the notes of the probes at `path` with every key of the current version."""
    notes = PROBE_DEFAULTS | notes
    if notes["version"] not in range(1, PROBES_VERSION + 1):
        raise InputError(
            f"{path} holds probes of version {notes['version']}, and this release reads up to "
            f"{PROBES_VERSION}. Open it with the release of arithlens that wrote it."
        )
    return notes
