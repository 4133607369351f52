"""Problems and the replies to them, once they are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from arithlens.diagnosis.reading.problems import Problem, Unsupported, read_problem
from arithlens.diagnosis.reading.replies import NOT_LOGGED, Reply, read_reply
from arithlens.errors import InputError

MAX_ANSWERS = 250_000
RIGHT, WRONG, NO_ANSWER, UNSUPPORTED = "right", "wrong", "no answer", "unsupported"
Groups: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Sequence[Any]] | None


@dataclass(frozen=True)
class Responses:
    """For each row: its problem, its reply as read and as written, further columns and line.

    `has_operands` says that the problems were given as lists of operands, and not as text.
    """

    problems: list[Problem | Unsupported]
    replies: list[Reply]
    texts: list[str]
    groups: pd.DataFrame
    lines: Sequence[int]
    has_operands: bool = False

    def statuses(self) -> list[str]:
        return list(map(_status, self.problems, self.replies))

    def require_a_problem(self, advice: str) -> None:
        """Refuse input of which nothing can be scored: it was given in the wrong way."""
        first = self.problems[0]
        if isinstance(first, Unsupported) and set(self.statuses()) == {UNSUPPORTED}:
            raise InputError(
                f"No problem can be scored. The first is {first.text[-80:]!r}: {first.reason}. "
                f"{advice}"
            )

    def take(self, rows: Sequence[int]) -> "Responses":
        return Responses(
            [self.problems[row] for row in rows],
            [self.replies[row] for row in rows],
            [self.texts[row] for row in rows],
            self.groups.iloc[rows].reset_index(drop=True),
            [self.lines[row] for row in rows],
            self.has_operands,
        )


def _status(problem: Problem | Unsupported, reply: Reply) -> str:
    if isinstance(problem, Unsupported):
        return UNSUPPORTED
    if reply.value is None and reply.reason != NOT_LOGGED:
        return NO_ANSWER
    return RIGHT if reply.value == problem.truth else WRONG


def read_responses(
    problems: Iterable[Any],
    answers: Iterable[Any],
    groups: Groups,
    finish_reasons: Iterable[Any] | None,
) -> Responses:
    """Read the arguments of `explain_errors`."""
    asked, written = as_list(problems, "problems"), as_list(answers, "answers")
    own_reasons = (getattr(answer, "finish_reason", None) for answer in written)
    finishes = list(own_reasons if finish_reasons is None else finish_reasons)
    for name, given in (("answers", written), ("finish reasons", finishes)):
        if len(given) != len(asked):
            raise InputError(
                f"There are {len(asked):,} problems and {len(given):,} {name}. Pass one for each, "
                "with None where there was none."
            )
    if not 0 < len(asked) <= MAX_ANSWERS:
        raise InputError(f"There are {len(asked):,} problems. Pass 1 to {MAX_ANSWERS:,}.")
    further, read = as_frame(groups, len(asked)), list(map(read_problem, asked))
    replies = list(map(read_reply, written, read, finishes))
    texts = [answer if isinstance(answer, str) else "" for answer in written]
    has_operands = not any(isinstance(problem, str) for problem in asked)
    return Responses(read, replies, texts, further, range(len(asked)), has_operands)


def as_list(values: Iterable[Any], name: str) -> list[Any]:
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise InputError(f"Pass the {name} as a list, not as one {type(values).__name__}.")
    if not isinstance(values, pd.DataFrame):
        return list(values)
    return list(values.iloc[:, 0] if values.shape[1] == 1 else values.itertuples(index=False))


def as_frame(groups: Groups, rows: int) -> pd.DataFrame:
    """Return the user's further columns, matched with the problems by position."""
    if groups is None:
        return pd.DataFrame(index=range(rows))
    try:
        frame = pd.DataFrame(groups).rename(columns=str).reset_index(drop=True)
    except ValueError as error:
        raise InputError(f"Pass groups as a frame with a row per problem: {error}") from None
    if len(frame) != rows or frame.columns.has_duplicates:
        raise InputError(
            f"There are {rows:,} problems, and groups has {len(frame):,} rows in the columns "
            f"{', '.join(frame.columns)}. Pass a row for each, and no column twice."
        )
    return frame
