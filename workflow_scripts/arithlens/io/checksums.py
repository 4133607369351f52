"""SHA-256 checksums of files, cached so that a file is read again only after it has changed."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from arithlens.io.files import save_cache

CACHE = Path(".snakemake/arithlens-checksums.json")
# File timestamps can be this coarse, so a younger file could change unnoticed and is not cached.
SETTLED_NANOSECONDS = 2 * 10**9


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> dict[str, Path]:
    """Return the files at any depth by their relative names, without hidden files or bytecode."""
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        paths = (Path(parent, name) for name in names if name[0] != ".")
        found |= {str(path.relative_to(folder)): path for path in paths if path.is_file()}
    return dict(sorted(found.items()))


class Checksums:
    """Checksums of files and folders, with a cache on disk.

    A cached checksum is used while the file's size, inode, mtime and ctime are the same. Programs
    such as `cp -p` can set the mtime, but every write moves the ctime.
    """

    def __init__(self, cache: Path = CACHE) -> None:
        self._cache, self._is_changed = cache, False
        self._known: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError, TypeError):
            self._known = dict(json.loads(cache.read_bytes()))

    def of_file(self, path: Path) -> str:
        name, status = str(path.absolute()), path.stat()
        signature = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        if (known := self._known.get(name)) and known[1:] == signature:
            return str(known[0])
        is_settled = time.time_ns() - status.st_ctime_ns > SETTLED_NANOSECONDS
        found = checksum(path)
        if is_settled:
            self._known[name], self._is_changed = [found, *signature], True
        return found

    def of_folder(self, folder: Path) -> str:
        files = [(name, self.of_file(path)) for name, path in files_in(folder).items()]
        return hashlib.sha256(repr(files).encode()).hexdigest()

    def save(self) -> None:
        if self._is_changed:
            present = {name: known for name, known in self._known.items() if Path(name).exists()}
            save_cache(self._cache, present)
            self._is_changed = False
