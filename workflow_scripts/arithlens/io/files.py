"""The version of the stored formats, and writing a file whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from arithlens.errors import InputError

FORMAT = 1


def flush(path: Path) -> None:
    """Wait until a file is on the disk, so that a power cut cannot leave its name without it."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary name, which becomes `path` only once the block has finished."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.touch()
        # This is the umask's choice, which safetensors would replace with 600.
        mode = partial.stat().st_mode
        yield partial
        if partial.stat().st_mode != mode:
            partial.chmod(mode)
        flush(partial)
        partial.replace(path)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise unwritable(path, error) from None


def write_text(path: Path, text: str) -> None:
    with atomically(path) as partial:
        partial.write_text(text, encoding="utf-8")


def save_cache(path: Path, content: object) -> None:
    """Write a cache as JSON, if there is room. Without it, work is only done again."""
    # A unique name, because runs in one folder and a cluster's jobs may save at the same time.
    partial = path.with_suffix(f".{uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(json.dumps(content))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} could not be written: {error.strerror or error}. Check the room on its disk and "
        "your right to write there. Then the same command goes on from here."
    )


def check_format(found: object, path: Path) -> None:
    if found != FORMAT:
        raise InputError(
            f"{path} has format {found}, and this release reads format {FORMAT}. "
            "Open it with the release of arithlens that wrote it, or a later one."
        )


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or an empty one if there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Save or download it again.") from None


def read_record(path: Path) -> dict[str, Any]:
    """Return a manifest or a run's provenance. One that is absent or damaged counts as empty."""
    try:
        return read_json(path)
    except (InputError, FileNotFoundError):
        return {}
