"""What can be known of a problem before it is answered, as yes-or-no questions in words."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from arithlens.diagnosis.causes.carries import Columns
from arithlens.diagnosis.causes.matches import whole_operands
from arithlens.diagnosis.reading.numerals import whole_digits
from arithlens.diagnosis.reading.problems import PRODUCT, SUM, Problem
from arithlens.diagnosis.wording import label, place_name

MOST_LEVELS, MOST_THRESHOLDS, NAMED_PLACES = 30, 8, 6
# A potential this close to a whole number only just makes a carry, or only just fails to.
CLOSE = 0.1
# A column of marks that correlates so strongly with the errors is taken for a score.
MARK_AGREEMENT = 0.9
SEPARATORS = "separators"
# Each property of a problem, as it is worded if it holds and if it does not.
FLAGS = {
    SEPARATORS: ("the operands have separators", "the operands have no separators"),
    "irregular": (
        "the digits are grouped from the left",
        "the digits are not grouped from the left",
    ),
    "product": ("it is a multiplication", "it is no multiplication"),
    "subtracts": ("something is subtracted", "nothing is subtracted"),
    "negative": ("the result is negative", "the result is not negative"),
    "decimals": ("it has decimals", "it has no decimals"),
    "outgrows": ("the result outgrows its operands", "the result does not outgrow its operands"),
    "unequal": ("the operands differ in length", "the operands are of one length"),
    "first shorter": ("the first operand is the shorter", "the first operand is not the shorter"),
    **{
        f"has {digit}": (f"an operand has a {digit}", f"no operand has a {digit}")
        for digit in range(10)
    },
    **{
        f"carry {place}": (f"a carry goes into {name}", f"no carry goes into {name}")
        for place, name in enumerate(map(place_name, range(1, NAMED_PLACES + 1)), start=1)
    },
}
COUNTS = {
    "operands": "the number of operands",
    "longest": "the longest operand's number of digits",
    "shortest": "the shortest operand's number of digits",
    "length": "the result's number of digits",
    "carries": "the number of carries",
    "run": "the longest run of carries",
    "close": "the number of columns that only just make or miss a carry",
}
_IDENTIFIER = re.compile(r"(?:^|[\W_])(?:id|idx|index|key|hash|uuid|unnamed)(?:$|[\W_])", re.I)
_MARKS = {"0", "1", "0.0", "1.0", "true", "false", "yes", "no", "c", "i", "pass", "fail"}
_MARKS |= {"correct", "incorrect", "right", "wrong"}


class Question(NamedTuple):
    """Whether `variable` is `value`, or with `at_least`, that much or more.

    `is_given` is set for one of the user's own columns.
    """

    variable: str
    value: object
    at_least: bool = False
    is_given: bool = False

    @property
    def is_about_asking(self) -> bool:
        """Whether it is about how a problem was asked, and not about its numbers."""
        return self.is_given or self.variable in (SEPARATORS, "irregular")

    def in_words(self, answer: bool) -> str:
        if not self.is_given and self.variable in FLAGS:
            return FLAGS[self.variable][not answer]
        name = label(self.variable) if self.is_given else COUNTS[self.variable]
        if self.at_least:
            return f"{name} is {'at least' if answer else 'under'} {self.value:g}"
        return f'{name} is {"" if answer else "not "}"{label(self.value)}"'


def properties(problems: Sequence[Problem]) -> pd.DataFrame:
    """Return a row for each problem, with a column for each of `FLAGS` and `COUNTS`."""
    table = np.zeros((len(problems), len(FLAGS) + len(COUNTS)), np.int16)
    for row, problem in enumerate(problems):
        table[row] = _properties(problem)
    return pd.DataFrame(table, columns=[*FLAGS, *COUNTS])


def _properties(problem: Problem) -> list[int]:
    lengths = [len(whole_digits(operand)) for operand in problem.operands]
    length, carries, close = len(whole_digits(problem.truth)), [], 0
    if problem.operation == SUM:
        operands, scale = whole_operands(problem)
        columns = Columns.of(operands)
        carries = [carry != 0 for carry in columns.carries]
        close = sum(
            abs(potential - round(potential)) <= CLOSE + 1e-9
            and columns.lowest < round(potential) <= columns.highest
            for potential in columns.potentials[1:]
        )
    into = [*(carries[scale + 1 :] if carries else []), *[False] * NAMED_PLACES][:NAMED_PLACES]
    return [
        problem.separators == "thousands",
        problem.separators == "irregular",
        problem.operation == PRODUCT,
        problem.operation != PRODUCT and "-" in problem.text,
        problem.truth < 0,
        "." in problem.text,
        length > max(lengths),
        min(lengths) < max(lengths),
        lengths[0] < lengths[1],
        *(digit in problem.text for digit in "0123456789"),
        *into,
        *(len(lengths), max(lengths), min(lengths), length, sum(carries)),
        max((len(list(run)) for carried, run in groupby(carries) if carried), default=0),
        close,
    ]


def questions_about(table: pd.DataFrame, groups: pd.DataFrame, wrong: np.ndarray) -> list[Question]:
    """Return the questions that the `properties` in `table` and the user's columns can answer."""
    questions = [Question(name, 1) for name in FLAGS if table[name].nunique() > 1]
    questions += [Question(n, value, True) for n in COUNTS for value in _thresholds(table[n])]
    for name, column in groups.items():
        texts, numbers = _texts(column), _numbers(column)
        levels = sorted(texts.dropna().unique())
        if _IDENTIFIER.search(str(name)) or _is_a_mark(texts, levels, wrong):
            continue
        if len(levels) > 2 and numbers.count() == texts.count():
            questions += [Question(str(name), value, True, True) for value in _thresholds(numbers)]
        elif len(levels) <= MOST_LEVELS and texts.nunique(dropna=False) > 1:
            questions += [Question(str(name), level, False, True) for level in levels]
    return questions


def _texts(column: pd.Series) -> pd.Series:
    """Return a column as text, with whole numbers alike whether they were kept as floats or not."""
    return column.astype("str").str.replace(r"^(-?[0-9]+)\.0$", r"\1", regex=True)


def _numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(_texts(column), errors="coerce").astype(float)


def _thresholds(values: pd.Series) -> Iterator[float]:
    distinct = np.unique(values.dropna())
    if len(distinct) > MOST_THRESHOLDS + 1:
        shares = np.linspace(0, 1, MOST_THRESHOLDS + 1, endpoint=False)
        distinct = np.unique(np.quantile(values.dropna(), shares, method="nearest"))
    yield from distinct[1:].tolist()


def _is_a_mark(texts: pd.Series, levels: list[str], wrong: np.ndarray) -> bool:
    """Return whether a column is a score, which only repeats what is to be explained."""
    if len(levels) != 2 or len({*wrong}) < 2 or not {level.lower() for level in levels} <= _MARKS:
        return False
    return bool(abs((texts == levels[0]).corr(pd.Series(wrong, texts.index))) > MARK_AGREEMENT)


def answer_questions(
    questions: Sequence[Question], table: pd.DataFrame, groups: pd.DataFrame
) -> np.ndarray:
    """Return [rows, questions]: 1 for yes, 0 for no, and NaN where `groups` lacks the column."""
    answers = np.full((len(table), len(questions)), np.nan, np.float32)
    for key, asked in groupby(enumerate(questions), lambda pair: pair[1]._replace(value=None)):
        if key.is_given and key.variable not in groups:
            continue
        column = (groups if key.is_given else table)[key.variable]
        if key.is_given:
            column = _numbers(column) if key.at_least else _texts(column)
        for index, question in asked:
            answers[:, index] = (
                column >= question.value if key.at_least else column == question.value
            )
    return answers
