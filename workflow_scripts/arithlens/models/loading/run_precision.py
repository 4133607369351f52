"""One precision for a model throughout a run.

What `auto` and `fast` mean depends on the device. So the first job that opens a model records its
choice beside the run's results, and every later job takes that, on whichever machine it runs.
"""

import hashlib
import shutil
from pathlib import Path
from uuid import uuid4

from arithlens.io.files import read_json, unwritable
from arithlens.models.loading.sources import POINTER

DEVICE_DEPENDENT = ("auto", "fast")


def _record(checkpoint: Path, asked: str) -> Path | None:
    """Return the folder whose one file is named as the precision. Other weights get another."""
    source = read_json(checkpoint / POINTER)
    if asked not in DEVICE_DEPENDENT or not source:
        return None
    weights = hashlib.sha256((source.get("weights") or source["version"]).encode()).hexdigest()
    return checkpoint.parent.parent / "precisions" / checkpoint.name / f"{asked}-{weights[:12]}"


def recorded_precision(checkpoint: Path, asked: str) -> str:
    """Return what `asked` has come to mean for this fetched model, or else `asked` itself."""
    record = _record(checkpoint, asked)
    return min((path.name for path in record.glob("*float*")), default=asked) if record else asked


def record_precision(checkpoint: Path, asked: str, chosen: str) -> str:
    """Record `chosen` unless another job was first, and return the precision that stands."""
    if not (record := _record(checkpoint, asked)):
        return chosen
    draft = record.with_name(f".{uuid4().hex}")
    try:
        draft.mkdir(parents=True)
        (draft / chosen).touch()
        # Renaming onto a folder that has a file fails, so one job wins, even with no locks.
        draft.rename(record)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        if not record.is_dir():
            raise unwritable(record, error) from None
    return recorded_precision(checkpoint, asked)
