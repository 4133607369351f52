"""Versioned tensor files and tables, written whole or not at all."""

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from arithlens.errors import DamagedFile
from arithlens.io.files import FORMAT, atomically, check_format

# Columns that hold what users named, which may look like a number: 007, 1e3.
NAME_COLUMNS = ("model", "base", "family", "regime", "target")
TEXT_COLUMNS = ("clean", "corrupted", "answer", "unused_columns", "cell", "id")
# The file that holds the notes of a folder of shards.
MANIFEST = "manifest.safetensors"
CSV_NUMBERS = "%.6g"


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray], **notes: Any) -> None:
    """Store named arrays, with notes that JSON can hold."""
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    with atomically(path) as partial:
        try:
            save_file(contiguous, partial, {"arithlens": json.dumps({"format": FORMAT, **notes})})
        except SafetensorError as error:
            raise OSError(str(error)) from None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turn a reader's error into one that names the file, which the libraries' errors do not."""
    try:
        yield
    except (SafetensorError, ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DamagedFile(path, str(error).strip()) from None


def is_whole(path: Path) -> bool:
    """Return whether a stored file is there and opens."""
    try:
        load_notes(path) if path.suffix == ".safetensors" else load_table(path)
    except (DamagedFile, OSError):
        return False
    return True


def raw_notes(path: Path) -> dict[str, Any]:
    """Return the notes of a Parquet table or a tensor file, without checking their format."""
    with _reading(path):
        if path.suffix == ".parquet":
            return dict(pd.read_parquet(path, columns=[]).attrs)
        with safe_open(path, "numpy") as file:
            return dict(json.loads((file.metadata() or {}).get("arithlens", "{}")))


def load_notes(path: Path) -> dict[str, Any]:
    """Return the notes that a file was saved with, refusing any other format than the current."""
    notes = raw_notes(path)
    check_format(notes.pop("format", None), path)
    return notes


def load_arrays(path: Path, *names: str) -> dict[str, np.ndarray]:
    """Return the named arrays, or all of them. Arrays that are not named are not read."""
    load_notes(path)
    with safe_open(path, "numpy") as file:
        return {name: file.get_tensor(name) for name in names or file.keys()}


def as_text(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before any cell that a spreadsheet would run as a formula."""
    is_formula = cells.str.match(r"\s*[-+=@]") & ~cells.str.fullmatch(r"\s*[-+]?[\d.]+")
    return cells.mask(is_formula, "'" + cells)


def save_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table as Parquet, or for people to read as CSV with six significant digits."""
    with atomically(path) as partial:
        if path.suffix == ".parquet":
            table.to_parquet(partial, index=False)
        elif path.suffix == ".gz":
            # With no name or time in its header, the same table gives the same bytes.
            text = table.to_csv(index=False, float_format=CSV_NUMBERS)
            partial.write_bytes(gzip.compress(text.encode(), mtime=0))
        else:
            table.to_csv(partial, index=False, float_format=CSV_NUMBERS)


def save_noted_table(path: Path, table: pd.DataFrame, **notes: Any) -> None:
    """Write a Parquet table whose `attrs` hold the format's version and the `notes`."""
    table = table.copy(deep=False)
    table.attrs = {"format": FORMAT, **notes}
    save_table(path, table)


def save_tables(paths: Mapping[str, Path], tables: Mapping[str, pd.DataFrame]) -> None:
    for name, path in paths.items():
        save_table(path, tables[name])


def load_table(path: Path) -> pd.DataFrame:
    if path.suffix == ".parquet":
        with _reading(path):
            return pd.read_parquet(path)
    content = path.read_bytes()
    if path.suffix == ".gz":
        with _reading(path):
            content = gzip.decompress(content)
    if not content.endswith(b"\n"):
        raise DamagedFile(path, "it ends within a line")
    if not content.strip():
        return pd.DataFrame()
    # Only an empty cell is missing: a model or a target may be called NA.
    text = dict.fromkeys((*NAME_COLUMNS, *TEXT_COLUMNS), str)
    with _reading(path):
        return pd.read_csv(
            path, keep_default_na=False, na_values=[""], dtype=text, low_memory=False
        )
