"""Making do with the machine as it is: an awkward path to Python, or a home that is read-only."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

SPARE_CACHE = Path(".snakemake/cache")


def name_python_plainly() -> None:
    """Find Python by `PATH` if its path needs quotes, which Snakemake's commands leave out."""
    if shlex.quote(sys.executable) != sys.executable:
        python = Path(sys.executable)
        os.environ["PATH"] = os.pathsep.join([str(python.parent), os.environ["PATH"]])
        sys.executable = python.name


def is_writable(folder: Path) -> bool:
    """Try writing to a folder, since permissions say nothing of a read-only mount."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def use_writable_caches(spare: Path) -> None:
    """Point the libraries' caches at `spare` if the user's cache folder cannot be written."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    if is_writable(usual):
        return
    os.environ["XDG_CACHE_HOME"] = str(spare.resolve())
    os.environ.setdefault("MPLCONFIGDIR", str(spare.resolve() / "matplotlib"))
    if "HF_HOME" not in os.environ:
        os.environ.setdefault("HF_TOKEN_PATH", str(usual / "huggingface" / "token"))
    print(
        f"{usual} cannot be written, so caches go to {spare}. Set XDG_CACHE_HOME to choose "
        "another place, or HF_HOME for the models alone.",
        file=sys.stderr,
    )
