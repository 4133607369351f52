"""The version of the stored formats, and writing a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arithlens.errors import InputError

FORMAT = 1


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary name, which becomes `path` only once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    yield partial
    partial.replace(path)


def check_format(found: object, path: Path) -> None:
    if found != FORMAT:
        raise InputError(
            f"{path} has format {found}, and this release reads format {FORMAT}. "
            "Open it with the release of arithlens that wrote it, or a later one."
        )
