"""Reading problems, replies and further columns from a user's file or log."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from arithlens.diagnosis.reading.logs import LOG_COLUMNS, log_rows, path_name
from arithlens.diagnosis.reading.numerals import Number, magnitude, read_number
from arithlens.diagnosis.reading.problem_columns import (
    ROLES,
    SAMPLE,
    ProblemColumns,
    check_named,
    problem_columns,
    refuse_twice,
    sample,
    words_of,
)
from arithlens.diagnosis.reading.problems import Problem, Unsupported, numeral_of
from arithlens.diagnosis.reading.replies import Reply, read_reply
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
# Words in the names of columns: the model's reply, the right answer, and what is known only after
# the reply, which would predict errors without explaining them.
REPLY = {"response", "output", "prediction", "pred", "predicted", "completion", "reply"}
REPLY |= {"generation", "generated", "assistant"}
GOLD = {"expected", "gold", "target", "truth", "true", "correct", "reference", "solution"}
FINISH = ("finish_reason", "stop_reason", "done_reason")
AFTERWARDS = REPLY | GOLD | {"answer", "result", "score", "scores", "acc", "accuracy", "match"}
AFTERWARDS |= {"error", "wrong", "right", "pass", "passed", "success", "reward", "grade", "usage"}
AFTERWARDS |= {"logprob", "logprobs", "latency", "duration", "cost", "total", "reasoning"}
# Yet these say how the model was asked.
SETTING = {"format", "style", "max", "effort", "type", "mode", "template"}
NEEDED = (
    "It needs a column problem, such as 12 + 34, or columns a and b, and a column answer. If "
    "yours have other names, give them, as in  --column problem=task --column answer=reply.text"
)
# Above this share of replies that fit another operation, bare operands are not assumed to be added.
OTHER_OPERATION_SHARE = 0.05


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
    answer = _answer_column(names, records, named, problems, path)
    cells = [row.get(answer) for _, row in records]
    replies = [
        read_reply(cell, problem, row.get(finish)) if isinstance(problem, Problem) else Reply(None)
        for cell, problem, (_, row) in zip(cells, problems, records, strict=True)
    ]
    golds = _gold_values(names, records, answer)
    _check_operation(problems, is_assumed, replies, golds, path)

    by = options.by and path_name(options.by)
    used = {*found.names, answer, finish}
    further = [name for name in names if name == by or (name not in used and _is_condition(name))]
    return Responses(
        list(map(_checked_against_gold, problems, golds)),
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
    if unknown := [role for role in options.columns if role not in ANSWER_ROLES]:
        raise InputError(f"No column {unknown[0]} is read. Name one of {', '.join(ANSWER_ROLES)}.")
    is_nested = path.suffix.lower() in (*JSON_SUFFIXES, ".eval")
    spell = path_name if is_nested else column_name
    named = {role: spell(name) for role, name in options.columns.items()}

    def is_header(names: list[str], where: str) -> bool:
        problem, answer = problem_columns(names, named), _answer_candidates(names, named)
        if is_found := bool(problem and answer and len({*problem, *answer}) > 1):
            refuse_twice(problem + answer, names, where)
        return is_found

    kind = FileKind(
        *(is_header, NEEDED, "Use a sample of its rows.", "give its --encoding"),
        *(MAX_ANSWERS, MAX_BYTES, MAX_BYTES),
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


def _answer_candidates(names: list[str], named: Mapping[str, str]) -> list[str]:
    if "answer" in named:
        return [name for name in names if name == named["answer"]]

    def may_be_reply(name: str) -> bool:
        words = [word for word in words_of(name) if word not in ("text", "content", "message")]
        words = words[:-1] if words[-1:] == ["choices"] else words
        return bool(words) and words[-1] in (*REPLY, "answer") and not GOLD & {*words}

    return [name for name in names if name not in named.values() and may_be_reply(name)]


def _answer_column(
    names: list[str],
    records: Sequence[Record],
    named: Mapping[str, str],
    problems: Sequence[Problem | Unsupported],
    path: Path,
) -> str:
    """Return the column of the model's replies. Ask the user if it could be another."""
    if "answer" in named:
        return named["answer"]
    rows = [
        (p, row) for p, (_, row) in zip(problems, records, strict=True) if isinstance(p, Problem)
    ]

    def values(name: str, step: int = 1) -> list[Number | None]:
        return [read_reply(row.get(name), problem).value for problem, row in rows[::step]]

    def share_right(name: str, step: int = 1 + len(rows) // SAMPLE) -> float:
        pairs = zip(values(name, step), rows[::step], strict=True)
        return sum(value == problem.truth for value, (problem, _) in pairs) / len(rows[::step])

    candidates = _answer_candidates(names, named)
    fullest = max(candidates, key=lambda n: sum(len(str(c or "")) for c in sample(records, n)))
    if len(candidates) > 1:
        # A reply and the answer that was extracted from it agree. `answer` is often the gold one.
        agree = all(len({*row} - {None}) < 2 for row in zip(*map(values, candidates), strict=True))
        if agree and not any(name.rpartition(".")[2] == "answer" for name in candidates):
            return fullest
    elif rows and share_right(fullest) == 1 and share_right(fullest, 1) == 1:
        others = [name for name in names if name != fullest and not GOLD & {*words_of(name)}]
        candidates += [
            name for name in others if share_right(name) > 0.2 and share_right(name, 1) < 1
        ]
    if len(candidates) > 1:
        raise InputError(
            f"{path}: the model's answer could be in {' or '.join(candidates)}. Say which, as in  "
            f"--column answer={candidates[-1]}"
        )
    return fullest


def _gold_values(names: list[str], records: Sequence[Record], answer: str) -> list[Number | None]:
    """Return the file's own right answers, where it has them."""
    for name in names:
        if name != answer and GOLD & {*words_of(name)} and {*words_of(name)} <= GOLD | AFTERWARDS:
            golds = [read_number(numeral_of(row.get(name))) for _, row in records]
            if {*golds} - {None, 0, 1} and not {"score", "logprob"} & {*words_of(name)}:
                return golds
    return [None] * len(records)


def _differs(gold: Number | None, problem: Problem) -> bool:
    # A right answer that was worked out in floats is right to 15 digits.
    return gold is not None and magnitude(gold - problem.truth) * 10**14 > magnitude(problem.truth)


def _checked_against_gold(
    problem: Problem | Unsupported, gold: Number | None
) -> Problem | Unsupported:
    if isinstance(problem, Problem) and _differs(gold, problem):
        return Unsupported(problem.text, "the file's own right answer is another")
    return problem


def _check_operation(
    problems: Sequence[Problem | Unsupported],
    is_assumed: Sequence[bool],
    replies: Sequence[Reply],
    golds: Sequence[Number | None],
    path: Path,
) -> None:
    """Ask for the operation if none is given, and the file suggests another than addition."""
    assumed = other = 0
    for problem, is_bare, reply, gold in zip(problems, is_assumed, replies, golds, strict=True):
        if is_bare and isinstance(problem, Problem):
            first, *rest = problem.operands
            value = reply.value if gold is None else gold
            assumed += 1
            other += value not in (None, problem.truth) and (
                gold is not None
                or value in (first - sum(rest), sum(rest) - first, first * math.prod(rest))
                or (value or 0) * math.prod(rest) == first
            )
    if other > OTHER_OPERATION_SHARE * assumed:
        raise InputError(
            f"{path} does not say what is done with the operands, and {other:,} of {assumed:,} "
            "rows fit another operation than addition. Name the column that says so, as in  "
            "--column operator=task, or give one for all:  --operation add, subtract or multiply."
        )


def _is_condition(name: str) -> bool:
    words = {*words_of(name)}
    return not words & AFTERWARDS or bool(words & SETTING)


def _label(cell: object) -> str | None:
    return None if cell is None or isinstance(cell, list | dict) else str(cell).strip() or None
