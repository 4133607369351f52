"""Keeping the library's code hashes between runs, since finding them takes most of a second."""

import hashlib
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from arithlens.io.files import save_cache
from arithlens.workflow.fingerprint import Sources


class RememberedSources(Sources):
    """Sources whose hashes are cached in `file` for as long as no file of `library` changes."""

    def __init__(self, library: Path, file: Path) -> None:
        super().__init__(library.parent)
        texts = [(str(p.relative_to(library)), self.text(p)) for p in sorted(library.rglob("*.py"))]
        self._version = hashlib.sha256(repr((sys.version, texts)).encode()).hexdigest()
        self._file, self._prefix = file, f"{library.name}."
        self._known: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(file.read_text()).get(self._version, {})

    def parameters(self, entry: str) -> dict[str, str] | None:
        return self._recall(super().parameters, entry)

    def fingerprint(self, *entries: str) -> str:
        return self._recall(super().fingerprint, *entries)

    def _recall(self, find: Callable[..., Any], *entries: str) -> Any:
        if not all(entry.startswith(self._prefix) for entry in entries):
            return find(*entries)
        key = " ".join([find.__name__, *entries])
        if key not in self._known:
            self._known[key] = find(*entries)
            save_cache(self._file, {self._version: self._known})
        return self._known[key]
