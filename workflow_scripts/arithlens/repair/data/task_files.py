"""Reading a task's prompts from a user's file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from arithlens.errors import InputError
from arithlens.io.user_files import FileKind, column_name, read_records, text_cell

LAYOUTS = ({"prefix", "target"}, {"clean", "corrupted"})
COLUMNS = ("prefix", "clean", "corrupted", "target")
# Only patching reads it, and its cells may be empty.
OTHER_TARGET = "corrupted_target"
NEEDED = (
    "It needs the columns prefix and target, or clean, corrupted and perhaps target. If yours have "
    "other names, give them in the task, as in  columns: {prefix: question, target: answer}"
)


@dataclass(frozen=True)
class _Columns:
    """The names that the user gave for our columns, in lower case."""

    named: Mapping[str, str]

    def among(self, names: list[str]) -> dict[str, str]:
        """Return the file's name for each of our columns that it has."""
        usual = {role: role for role in (*COLUMNS, OTHER_TARGET) if role not in self.named.values()}
        if "prefix" in self.named:
            usual = {role: role for role in usual if role == "target"}
        elif self.named.keys() & {"clean", "corrupted"}:
            usual.pop("prefix", None)
        return {role: name for role, name in {**usual, **self.named}.items() if name in names}

    def layouts(self, names: list[str]) -> list[set[str]]:
        return [layout for layout in LAYOUTS if layout <= self.among(names).keys()]

    def is_header(self, names: list[str], where: str) -> bool:
        layouts, used = self.layouts(names), self.among(names).values()
        if len(layouts) > 1 or (layouts and any(names.count(name) > 1 for name in used)):
            raise InputError(
                f"{where}: the header is ambiguous. Keep one column of each kind, and either "
                "prefix or clean and corrupted."
            )
        return bool(layouts)


def read_task(
    path: Path, encoding: str = "utf-8", columns: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Read `prefix, target` or `clean, corrupted, target`, as typed, with each row's `line`.

    `target` and `corrupted_target` are empty where the file has none, and `unused` lists its other
    columns. `columns` gives the file's own names.
    """
    given = _Columns({role: column_name(name) for role, name in (columns or {}).items()})
    kind = FileKind(given.is_header, NEEDED, "Split it into tasks.", "give the task its `encoding`")
    names, records = read_records(path, encoding, kind)
    if missing := [name for name in given.named.values() if name not in names]:
        raise InputError(f"{path} has no column {missing[0]}, only {', '.join(names)}.")
    if len(layouts := given.layouts(names)) != 1:
        fault = "is ambiguous" if layouts else f"has the columns {', '.join(names)}"
        raise InputError(f"{path} {fault}. {NEEDED}")
    read = layouts[0] | {"target"} | ({OTHER_TARGET} if "clean" in layouts[0] else set())
    roles = {role: name for role, name in given.among(names).items() if role in read}
    rows: list[dict[str, object]] = []
    for line, cells in records:
        rows.append({"line": line})
        for role, name in roles.items():
            rows[-1][role] = text_cell(cells, name, f"{path}, line {line}", role != OTHER_TARGET)
    table = pd.DataFrame(rows).reindex(
        columns=["line", *sorted(read | {OTHER_TARGET})], fill_value=""
    )
    return table.assign(unused=", ".join(name for name in names if name not in roles.values()))
