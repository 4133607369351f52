"""Reading a task from a CSV or JSON Lines file, as people and spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.errors import InputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
MAX_CELL = csv.field_size_limit()
DELIMITERS = ",;\t|"
LAYOUTS = ({"prefix", "target"}, {"clean", "corrupted"})
COLUMNS = ("prefix", "clean", "corrupted", "target")
# Only patching reads it, and its cells may be empty.
OTHER_TARGET = "corrupted_target"
NEEDED = (
    "It needs the columns prefix and target, or clean, corrupted and perhaps target. If yours have "
    "other names, give them in the task, as in  columns: {prefix: question, target: answer}"
)
TOO_LONG = f"a cell is over the limit of {MAX_CELL:,} characters"
# A row's line, and its cells by the file's own names for them.
Record = tuple[int, dict[str, object]]


@dataclass(frozen=True)
class _Columns:
    """The user's own name for each column that has one, in lower case."""

    named: Mapping[str, str]

    def among(self, names: list[str]) -> dict[str, str]:
        """The file's name for each of our columns that it has."""
        usual = {role: role for role in (*COLUMNS, OTHER_TARGET) if role not in self.named.values()}
        if "prefix" in self.named:
            usual = {role: role for role in usual if role == "target"}
        elif self.named.keys() & {"clean", "corrupted"}:
            usual.pop("prefix", None)
        return {role: name for role, name in {**usual, **self.named}.items() if name in names}

    def layouts(self, names: list[str]) -> list[set[str]]:
        return [layout for layout in LAYOUTS if layout <= self.among(names).keys()]


def read_task(
    path: Path, encoding: str = "utf-8", columns: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """`prefix, target` or `clean, corrupted, target`, as typed, with each row's `line`.

    `target` and `corrupted_target` are empty where the file has none, and `unused` lists its other
    columns. `columns` gives the file's own names.
    """
    text = _text(path, encoding)
    own = _Columns({role: _name(name) for role, name in (columns or {}).items()})
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    records = list(islice(_json(text, path) if is_json else _csv(text, path, own), MAX_ROWS + 1))
    if len(records) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows. Split it into tasks.")
    if not records:
        raise InputError(f"{path} has no rows.")

    names = list(dict.fromkeys(name for _, cells in records for name in cells if name))
    if missing := [name for name in own.named.values() if name not in names]:
        raise InputError(f"{path} has no column {missing[0]}, only {', '.join(names)}.")
    if len(layouts := own.layouts(names)) != 1:
        fault = "is ambiguous" if layouts else f"has the columns {', '.join(names)}"
        raise InputError(f"{path} {fault}. {NEEDED}")
    read = layouts[0] | {"target"} | ({OTHER_TARGET} if "clean" in layouts[0] else set())
    roles = {role: name for role, name in own.among(names).items() if role in read}
    rows = [
        {
            "line": line,
            **{
                role: _cell(cells, name, role, f"{path}, line {line}")
                for role, name in roles.items()
            },
        }
        for line, cells in records
    ]
    table = pd.DataFrame(rows).reindex(
        columns=["line", *sorted(read | {OTHER_TARGET})], fill_value=""
    )
    return table.assign(unused=", ".join(name for name in names if name not in roles.values()))


def _text(path: Path, encoding: str) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it into tasks."
        )
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding} text. Save it as 'CSV UTF-8', or give the task its "
            "`encoding`, such as cp1252 or utf-16."
        )
    return text


def _name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower())


def _cell(cells: Mapping[str, object], name: str, role: str, where: str) -> str:
    cell = "" if cells.get(name) is None else cells[name]
    if not isinstance(cell, str):
        raise InputError(f"{where}: {name} is a {type(cell).__name__}. Give it as text, in quotes.")
    if len(cell) > MAX_CELL:
        raise InputError(f"{where}: {TOO_LONG}. Shorten it.")
    if not cell.strip() and role != OTHER_TARGET:
        raise InputError(f"{where} has no {name}. Fill it in or remove the row.")
    return cell


def _json(text: str, path: Path) -> Iterator[Record]:
    """One object on each line, or one list of objects, whose places then count as lines."""

    def parsed(written: str, line: int) -> Any:
        try:
            # Numbers stay as they were typed, and pairs show a key that is given twice.
            return json.loads(written, parse_int=str, parse_float=str, object_pairs_hook=tuple)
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
        cells = {_name(name): cell for name, cell in row}
        if len(cells) < len(row):
            raise InputError(f"{path}, line {line} gives a key twice. Keep one.")
        yield line, cells


def _csv(text: str, path: Path, columns: _Columns) -> Iterator[Record]:
    lines = list(io.StringIO(text))
    start, delimiter = _find_header(lines, path, columns)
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
            rows += [(line, cells)] * any(cell.strip() for cell in cells)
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

    header = list(map(_name, rows[0][1]))
    named = max(index for index, name in enumerate(header) if name) + 1
    for line, cells in rows[1:]:
        if any(cell.strip() for cell in cells[named:]):
            raise InputError(
                f"{path}, line {line} has more cells than the header. Put quotes round a cell that "
                "holds the separator."
            )
        if list(map(_name, cells)) != header:
            yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _find_header(lines: list[str], path: Path, columns: _Columns) -> tuple[int, str]:
    """The header's line number and delimiter. Whatever stands above it is a title."""
    for number, line in enumerate(lines[:100], start=1):
        for delimiter in DELIMITERS:
            header = list(map(_name, line.split(delimiter)))
            layouts, used = columns.layouts(header), columns.among(header).values()
            if len(layouts) > 1 or (layouts and any(header.count(name) > 1 for name in used)):
                raise InputError(
                    f"{path}, line {number}: the header is ambiguous. Keep one column of each "
                    "kind, and either prefix or clean and corrupted."
                )
            if layouts:
                return number, delimiter
    first = next((line.strip()[:80] for line in lines if line.strip()), "")
    hint = " If it is JSON Lines, end its name in .jsonl." * first.startswith("{")
    raise InputError(f"{path} has no header that fits; it begins {first!r}.{hint} {NEEDED}")
