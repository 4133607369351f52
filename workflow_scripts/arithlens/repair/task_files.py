"""Reading a task from a CSV file as people and spreadsheets save it."""

import csv
import io
from pathlib import Path

import pandas as pd

from arithlens.errors import InputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
DELIMITERS = ",;\t|"
LAYOUTS = ({"prefix", "target"}, {"clean", "corrupted"})
COLUMNS = ("prefix", "clean", "corrupted", "target")
# Only patching reads it, and its cells may be empty.
OTHER_TARGET = "corrupted_target"


def read_task(path: Path) -> pd.DataFrame:
    """`prefix, target` or `clean, corrupted, target`, as typed, with each row's `line`.

    `corrupted_target` is empty where the file has none.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it into tasks."
        )
    try:
        lines = list(io.StringIO(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    start, delimiter, header = _find_header(lines, path)
    wanted = [name for name in COLUMNS if name in header]

    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True)
    rows: list[dict[str, object]] = []
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) and _names(cells) != header:
                rows.append({"line": line, **_row(cells, header, wanted, f"{path}, line {line}")})
            if len(rows) > MAX_ROWS:
                raise InputError(
                    f"{path} is over the limit of {MAX_ROWS:,} rows. Split it into tasks."
                )
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Close each quoted cell, and write a quote inside one "
            'as "".'
        ) from None
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    table = pd.DataFrame(rows)
    return table if "target" in table else table.assign(target="")


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().strip('"').lower() for cell in cells]


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line number and delimiter. Whatever stands above it is a title."""
    for number, line in enumerate(lines[:100], start=1):
        for delimiter in DELIMITERS:
            header = _names(line.split(delimiter))
            layouts = [layout for layout in LAYOUTS if layout <= set(header)]
            if len(layouts) > 1 or (layouts and any(header.count(name) > 1 for name in COLUMNS)):
                raise InputError(
                    f"{path}, line {number}: the header is ambiguous. Keep one column of each "
                    "kind, and either prefix or clean and corrupted."
                )
            if layouts:
                return number, delimiter, header
    raise InputError(
        f"{path} has no header. Start it with prefix,target or clean,corrupted[,target]."
    )


def _row(cells: list[str], header: list[str], wanted: list[str], where: str) -> dict[str, str]:
    named = max(index for index, name in enumerate(header) if name) + 1
    if any(cell.strip() for cell in cells[named:]):
        raise InputError(
            f"{where} has more cells than the header. Put quotes round a cell that holds the "
            "separator."
        )
    row = dict(zip(header, cells, strict=False))
    for name in wanted:
        if not row.get(name, "").strip():
            raise InputError(f"{where} has no {name}. Fill it in or remove the row.")
    return {name: row.get(name, "") for name in (*wanted, OTHER_TARGET)}
