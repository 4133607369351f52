"""Reading rows from a CSV or JSON file, as people and spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import ne
from pathlib import Path
from typing import Any

from arithlens.errors import InputError

MAX_CELL = csv.field_size_limit()
DELIMITERS = ",;\t|"
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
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
    max_rows: int = 100_000
    max_bytes: int = 50_000_000
    max_cell: int = MAX_CELL


def read_records(path: Path, encoding: str, kind: FileKind) -> tuple[list[str], list[Record]]:
    """Return a file's column names, as `column_name` spells them, and its rows."""
    if path.suffix.lower() not in JSON_SUFFIXES:
        return collect(_csv(_text(path, encoding, kind), path, kind), path, kind)
    objects = json_objects(path, encoding, kind)
    rows = ((line, {column_name(k): cell for k, cell in row.items()}) for line, row in objects)
    return collect(rows, path, kind)


def collect(rows: Iterable[Record], path: Path, kind: FileKind) -> tuple[list[str], list[Record]]:
    """Return the column names of some rows, and the rows, if they are within the limit."""
    records = list(islice(rows, kind.max_rows + 1))
    if len(records) > kind.max_rows:
        raise _too_many_rows(path, kind)
    if not records:
        raise InputError(f"{path} has no rows.")
    return list(dict.fromkeys(name for _, cells in records for name in cells if name)), records


def _too_many_rows(path: Path, kind: FileKind) -> InputError:
    return InputError(f"{path} is over the limit of {kind.max_rows:,} rows. {kind.if_too_large}")


def _too_long(limit: int) -> str:
    return f"a cell is over the limit of {limit:,} characters"


@lru_cache(maxsize=4096)
def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower())


def text_cell(cells: Mapping[str, object], name: str, where: str, required: bool = True) -> str:
    cell = "" if cells.get(name) is None else cells[name]
    if not isinstance(cell, str):
        raise InputError(f"{where}: {name} is a {type(cell).__name__}. Give it as text, in quotes.")
    if len(cell) > MAX_CELL:
        raise InputError(f"{where}: {_too_long(MAX_CELL)}. Shorten it.")
    if required and not cell.strip():
        raise InputError(f"{where} has no {name}. Fill it in or remove the row.")
    return cell


def check_size(path: Path, kind: FileKind) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name, and the folder you are in.")
    if path.stat().st_size > kind.max_bytes:
        raise InputError(
            f"{path} is over the limit of {kind.max_bytes // 10**6} MB. {kind.if_too_large}"
        )


def _text(path: Path, encoding: str, kind: FileKind) -> str:
    check_size(path, kind)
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


def json_objects(path: Path, encoding: str, kind: FileKind) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the objects of JSON Lines, one object, or a list, whose positions count as lines.

    Numbers stay text, as they were typed.
    """
    text = _text(path, encoding, kind)
    where = 1

    def checked(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise InputError(f"{path}, line {where} gives a key twice. Keep one.")
        return found

    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=checked
    )

    def parsed(written: str) -> Any:
        try:
            return decoder.decode(written)
        except json.JSONDecodeError as error:
            line = where + error.lineno - 1
            raise InputError(f"{path}, line {line} is not JSON: {error.msg}. Correct it.") from None

    rows: Iterable[tuple[int, Any]]
    # A list is one value, and so is an object that goes on after its first line.
    if is_lines := not re.match(r'\s*(?:\[|\{.*\n\s*["}])|\s*\{.*[\[{:,] *\n', text):
        lines = enumerate(map(str.strip, text.split("\n")), start=1)
        rows = [(line, written) for line, written in lines if written]
        if len(rows) > kind.max_rows:
            raise _too_many_rows(path, kind)
    else:
        whole = parsed(text)
        rows = enumerate(whole if isinstance(whole, list) else [whole], start=1)
    del text
    for where, written in rows:
        row = parsed(written) if is_lines else written
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {where} is not a JSON object with named columns.")
        if len(set(map(column_name, row))) < len(row):
            raise InputError(f"{path}, line {where} gives a key twice. Keep one.")
        yield where, row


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
    line, rows, usual_limit = start, [], csv.field_size_limit(kind.max_cell)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append((line, cells))
            line = start + reader.line_num
            if len(rows) > 2 * kind.max_rows:
                break
    except csv.Error as error:
        advice = 'Close each quoted cell, and write a quote inside one as "".'
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {line}: {_too_long(kind.max_cell)}. Shorten it, or close its quote."
            ) from None
        raise InputError(f"{path}, line {line}: {error}. {advice}") from None
    finally:
        csv.field_size_limit(usual_limit)

    header = list(map(column_name, rows[0][1]))
    named = max(index for index, name in enumerate(header) if name) + 1
    for line, cells in rows[1:]:
        if any(cell.strip() for cell in cells[named:]):
            raise InputError(
                f"{path}, line {line} has more cells than the header. Put quotes round a cell that "
                "holds the separator."
            )
        if len(cells) != len(header) or any(map(ne, map(column_name, cells), header)):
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
