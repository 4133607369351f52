"""Reading rows from a CSV or JSON Lines file, as people and spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from arithlens.errors import InputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
MAX_CELL = csv.field_size_limit()
DELIMITERS = ",;\t|"
TOO_LONG = f"a cell is over the limit of {MAX_CELL:,} characters"
# A row's line, and its cells by the file's own names for them.
Record = tuple[int, dict[str, object]]


@dataclass(frozen=True)
class FileKind:
    """How to recognise the header of a kind of file, and what to advise if it cannot be read."""

    # Takes a line's cells as column names, and the file and line to cite in any error.
    is_header: Callable[[list[str], str], bool]
    needed: str
    if_too_large: str
    to_name_encoding: str


def read_records(path: Path, encoding: str, kind: FileKind) -> tuple[list[str], list[Record]]:
    """Return a file's column names, as `column_name` spells them, and its rows."""
    text = _text(path, encoding, kind)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    records = list(islice(_json(text, path) if is_json else _csv(text, path, kind), MAX_ROWS + 1))
    if len(records) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows. {kind.if_too_large}")
    if not records:
        raise InputError(f"{path} has no rows.")
    return list(dict.fromkeys(name for _, cells in records for name in cells if name)), records


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower())


def text_cell(cells: Mapping[str, object], name: str, where: str, required: bool = True) -> str:
    cell = "" if cells.get(name) is None else cells[name]
    if not isinstance(cell, str):
        raise InputError(f"{where}: {name} is a {type(cell).__name__}. Give it as text, in quotes.")
    if len(cell) > MAX_CELL:
        raise InputError(f"{where}: {TOO_LONG}. Shorten it.")
    if required and not cell.strip():
        raise InputError(f"{where} has no {name}. Fill it in or remove the row.")
    return cell


def _text(path: Path, encoding: str, kind: FileKind) -> str:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name, and the folder you are in.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES // 10**6} MB. {kind.if_too_large}"
        )
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    except LookupError:
        raise InputError(f"{encoding} is no encoding. Name one such as cp1252 or utf-16.") from None
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding} text. Save it as 'CSV UTF-8', or {kind.to_name_encoding}, "
            "such as cp1252 or utf-16."
        )
    return text


def _json(text: str, path: Path) -> Iterator[Record]:
    """Yield the rows of JSON Lines, or of one JSON list, whose positions then count as lines."""

    def parsed(written: str, line: int) -> Any:
        try:
            # Numbers stay as they were typed, and pairs show a key that is given twice.
            return json.loads(
                written,
                parse_int=str,
                parse_float=str,
                parse_constant=lambda _: None,
                object_pairs_hook=tuple,
            )
        except json.JSONDecodeError as error:
            where = f"{path}, line {line + error.lineno - 1}"
            raise InputError(f"{where} is not JSON: {error.msg}. Correct it.") from None

    rows: Iterable[tuple[int, Any]]
    if text.lstrip().startswith("["):
        rows = enumerate(parsed(text, 1), start=1)
    else:
        lines = enumerate(map(str.strip, text.split("\n")), start=1)
        rows = ((line, parsed(written, line)) for line, written in lines if written)
    for line, row in rows:
        if not isinstance(row, tuple):
            raise InputError(f"{path}, line {line} is not a JSON object with named columns.")
        cells = {column_name(name): cell for name, cell in row}
        if len(cells) < len(row):
            raise InputError(f"{path}, line {line} gives a key twice. Keep one.")
        yield line, cells


def _csv(text: str, path: Path, kind: FileKind) -> Iterator[Record]:
    lines = list(io.StringIO(text))
    start, delimiter = _find_header(lines, path, kind)
    # People type spaces round a quoted cell, and the reader would then keep its quote marks.
    mark = re.escape(delimiter)
    quoted = re.compile(rf'(?:^|(?<={mark})) *+("(?:[^"]++|"")*+") *+(?={mark}|$)', re.MULTILINE)
    body = quoted.sub(r"\1", "".join(lines[start - 1 :]))
    # A header typed with a space after each separator says that such spaces are no part of a cell.
    is_spaced = all(cell.startswith(" ") for cell in lines[start - 1].split(delimiter)[1:])
    reader = csv.reader(
        io.StringIO(body), delimiter=delimiter, strict=True, skipinitialspace=is_spaced
    )
    line, rows = start, []
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append((line, cells))
            line = start + reader.line_num
            if len(rows) > 2 * MAX_ROWS:
                break
    except csv.Error as error:
        advice = 'Close each quoted cell, and write a quote inside one as "".'
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {line}: {TOO_LONG}. Shorten it, or close its quote."
            ) from None
        raise InputError(f"{path}, line {line}: {error}. {advice}") from None

    header = list(map(column_name, rows[0][1]))
    named = max(index for index, name in enumerate(header) if name) + 1
    for line, cells in rows[1:]:
        if any(cell.strip() for cell in cells[named:]):
            raise InputError(
                f"{path}, line {line} has more cells than the header. Put quotes round a cell that "
                "holds the separator."
            )
        if list(map(column_name, cells)) != header:
            yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _find_header(lines: list[str], path: Path, kind: FileKind) -> tuple[int, str]:
    """Return the header's line number and delimiter. Lines above it are taken for a title."""
    for number, line in enumerate(lines[:100], start=1):
        for delimiter in DELIMITERS:
            header = list(map(column_name, line.split(delimiter)))
            if kind.is_header(header, f"{path}, line {number}"):
                return number, delimiter
    first = next((line.strip()[:80] for line in lines if line.strip()), "")
    hint = " If it is JSON Lines, end its name in .jsonl." if first.startswith("{") else ""
    raise InputError(f"{path} has no header that fits; it begins {first!r}.{hint} {kind.needed}")
