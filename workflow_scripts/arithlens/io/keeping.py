"""Replacing generated files without losing any that a user put or edited among them."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from arithlens.io.checksums import checksum, files_in
from arithlens.io.files import unwritable

# Where a file goes that was in the way and that arithlens did not write.
KEPT = "kept"


def set_aside(path: Path, root: Path, subfolder: str = KEPT) -> Path:
    """Move `path` to the same place under `root / subfolder`, and return its new path.

    Nothing is overwritten: a name that is taken gets a suffix.
    """
    kept = root / subfolder / path.relative_to(root)
    while os.path.lexists(kept):
        kept = kept.with_name(f"{kept.name}.again")
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        path.rename(kept)
    except OSError as error:
        raise unwritable(kept, error) from None
    return kept


def keep(path: Path, root: Path) -> None:
    """Move a user's file out of the way, and say where to."""
    kept = set_aside(path, root)
    print(f"There is no record that arithlens wrote {path}. Moved it to {kept}.", file=sys.stderr)


def replace_generated(new: Path, folder: Path, generated: Collection[str]) -> None:
    """Move the files of `new` into `folder`, in place of those that `generated` names there.

    Any other file stays where it is, unless a different one needs its name.
    """
    files = files_in(new)
    for name, path in files.items():
        target = folder / name
        is_foreign = name not in generated and os.path.lexists(target)
        if is_foreign and not (target.is_file() and checksum(target) == checksum(path)):
            keep(target, folder)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        except OSError as error:
            raise unwritable(target, error) from None
    for name in set(generated) - files.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()
