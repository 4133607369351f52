"""Reading problems, replies and further columns from a user's file or log."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from arithlens.diagnosis.reading.answer_columns import (
    FINISH,
    answer_candidates,
    answer_column,
    gold_values,
    is_condition,
)
from arithlens.diagnosis.reading.cross_checks import (
    check_operation,
    check_points,
    checked_against_gold,
)
from arithlens.diagnosis.reading.logs import LOG_COLUMNS, log_rows, path_name
from arithlens.diagnosis.reading.problem_columns import (
    ROLES,
    ProblemColumns,
    check_named,
    check_roles,
    problem_columns,
    refuse_twice,
)
from arithlens.diagnosis.reading.replies import read_reply
from arithlens.diagnosis.reading.responses import MAX_ANSWERS, Responses
from arithlens.errors import InputError
from arithlens.io.user_files import (
    JSON_SUFFIXES,
    FileKind,
    Record,
    collect,
    column_name,
    read_records,
)

MAX_BYTES = 200_000_000
ANSWER_ROLES = (*ROLES, "answer", "finish_reason")
NEEDED = (
    "It needs a column problem, such as 12 + 34, or columns a and b, and a column answer. If "
    "yours have other names, give them, as in  --column problem=task --column answer=reply.text"
)


@dataclass(frozen=True)
class FileOptions:
    """What a user may say about a file of answers. `columns` has its own name for some roles."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    operation: str | None = None
    rows: str | None = None
    requests: Path | None = None
    by: str | None = None


def read_answers(path: Path, options: FileOptions) -> Responses:
    """Read a CSV or JSON file of problems and a model's replies, or the log of an evaluation."""
    names, records, named = _read_rows(path, options)
    found = ProblemColumns.find(names, records, named, options.operation)
    problems, is_assumed = zip(*(found.read(cells) for _, cells in records), strict=True)
    found.refuse_a_result_as_operand(problems, str(path))

    finish = named.get("finish_reason") or next((n for n in names if n.endswith(FINISH)), "")
    answer = answer_column(names, records, named, problems, path)
    cells = [row.get(answer) for _, row in records]
    replies = list(map(read_reply, cells, problems, (row.get(finish) for _, row in records)))
    golds = gold_values(names, records, answer)
    check_operation(problems, is_assumed, replies, golds, path)
    check_points(found, records, problems, replies, path)

    by = options.by and path_name(options.by)
    used = {*found.names, answer, finish}
    further = [name for name in names if name == by or (name not in used and is_condition(name))]
    return Responses(
        list(map(checked_against_gold, problems, golds)),
        replies,
        [cell if isinstance(cell, str) else "" for cell in cells],
        pd.DataFrame(
            {name: [_label(row.get(name)) for _, row in records] for name in further},
            range(len(records)),
        ),
        [line for line, _ in records],
    )


def _read_rows(path: Path, options: FileOptions) -> tuple[list[str], list[Record], dict[str, str]]:
    """Return the file's column names and rows, and the columns whose roles are known."""
    check_roles(options.columns, ANSWER_ROLES)
    is_nested = path.suffix.lower() in (*JSON_SUFFIXES, ".eval")
    spell = path_name if is_nested else column_name
    named = {role: spell(name) for role, name in options.columns.items()}

    def is_header(names: list[str], where: str) -> bool:
        problem, answer = problem_columns(names, named), answer_candidates(names, named)
        if is_found := bool(problem and answer and len({*problem, *answer}) > 1):
            refuse_twice(problem + answer, names, where)
        return is_found

    kind = FileKind(
        is_header,
        NEEDED,
        "Use a sample of its rows.",
        "give its --encoding",
        max_rows=MAX_ANSWERS,
        max_bytes=MAX_BYTES,
        max_cell=MAX_BYTES,
    )
    if is_nested:
        rows, is_known = log_rows(
            path, options.encoding, kind, named.values(), options.rows, options.requests
        )
        names, records = collect(rows, path, kind)
        named = LOG_COLUMNS | named if is_known else named
    else:
        names, records = read_records(path, options.encoding, kind)
    check_named(names, named | ({"by": path_name(options.by)} if options.by else {}), str(path))
    if not is_header(names, str(path)):
        raise InputError(f"{path} has the columns {', '.join(names):.600}. {NEEDED}")
    return names, records, named


def _label(cell: object) -> str | None:
    return None if cell is None or isinstance(cell, list | dict) else str(cell).strip() or None
