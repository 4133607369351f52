"""Making Python check the bytecode of users' modules against their content."""

import sys
import sysconfig
import zlib
from importlib import machinery
from pathlib import Path

INSTALLED = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])


class ContentLoader(machinery.SourceFileLoader):
    """A loader that reuses a `.pyc` only for a source with the same content.

    Python's own reuses it for any source of the same size and the same mtime in seconds.
    """

    def path_stats(self, path: str) -> dict[str, int]:
        source = self.get_data(path)
        return {"mtime": zlib.crc32(source), "size": len(source)}


def is_installed(path: Path) -> bool:
    """Return whether a path is part of Python, of an installed package or of this library."""
    path = path.resolve()
    in_package = bool({"site-packages", "dist-packages"} & {*path.parts})
    return in_package or any(path.is_relative_to(folder) for folder in INSTALLED)


def _finder(folder: str) -> machinery.FileFinder:
    if is_installed(Path(folder)) or not Path(folder).is_dir():
        raise ImportError("Python's own finders take this path.")
    return machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (ContentLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def import_by_content() -> None:
    """Load every module that is not installed with `ContentLoader` from now on."""
    sys.path_hooks.insert(0, _finder)
    for folder in [name for name in sys.path_importer_cache if not is_installed(Path(name))]:
        del sys.path_importer_cache[folder]
