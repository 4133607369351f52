"""Real wrong answers of a cause, laid out in columns with the faulty digits marked."""

from collections.abc import Iterator
from typing import NamedTuple

from arithlens.diagnosis.explanation import Explanation
from arithlens.diagnosis.reading.numerals import Number, decimals, magnitude, written
from arithlens.diagnosis.reading.problems import PRODUCT, SUM, Problem
from arithlens.diagnosis.reading.responses import NO_ANSWER, UNSUPPORTED

EXAMPLES, LONGEST_SHOWN = 4, 400


class Example(NamedTuple):
    """`working` has the operands' lines. `answer` has each character, and whether it is wrong."""

    line: int
    working: list[str]
    truth: str
    answer: list[tuple[str, bool]]
    how: str


def examples_of(found: Explanation, cause: str) -> list[Example]:
    """Return answers to distinct problems, first one for each way in which the cause struck."""
    rows = found.answers[(found.answers.cause == cause) & found.answers.value.notna()]
    if not found.is_chosen[rows.index].all():
        rows = rows[~found.is_chosen[rows.index]]
    texts = [found.responses.problems[index].text for index in rows.index]
    rows = rows[~rows.assign(text=texts).text.duplicated()]
    ways = rows.groupby("detail").detail
    order = rows.assign(turn=ways.cumcount(), size=-ways.transform("size"))
    shown = []
    for index in order.sort_values(["turn", "size"], kind="stable").index[:EXAMPLES]:
        problem, value = found.responses.problems[index], found.responses.replies[index].value
        if isinstance(problem, Problem) and value is not None:
            shown.append(_example(problem, value, found.responses.lines[index], rows.detail[index]))
    return shown


def _example(problem: Problem, value: Number, line: int, how: str) -> Example:
    addends = problem.operands if problem.operation == SUM else ()
    places = max(map(decimals, (problem.truth, value, *addends)))
    first, *rest = problem.operands
    if problem.operation == SUM:
        terms = [("-" if n < 0 else "+", written(magnitude(n), places)) for n in rest]
        terms.insert(0, ("", written(first, places)))
    elif problem.operation == PRODUCT:
        terms = [("", written(first)), *(("×", written(factor)) for factor in rest)]
    else:
        terms = [("", problem.text)]
    truth, answer = written(problem.truth, places), written(value, places)
    width = 2 + max(len(truth), len(answer), *(len(digits) for _, digits in terms))
    truth, answer = truth.rjust(width), answer.rjust(width)
    return Example(
        line,
        [sign + digits.rjust(width - len(sign)) for sign, digits in terms],
        truth,
        [(char, char != true) for char, true in zip(answer, truth, strict=True)],
        how,
    )


def unread_rows(found: Explanation) -> Iterator[tuple[int, str, str, str]]:
    """Yield the line, problem, reason and reply of each row that was not scored."""
    unread = found.answers.detail[found.answers.status.isin([NO_ANSWER, UNSUPPORTED])]
    responses = found.responses
    for index, reason in zip(unread.index, unread, strict=True):
        problem, reply = responses.problems[index].text, responses.texts[index]
        yield responses.lines[index], _shortened(problem), reason, _shortened(reply)


def _shortened(text: str) -> str:
    half = LONGEST_SHOWN // 2
    return text if len(text) <= LONGEST_SHOWN else f"{text[:half]} […] {text[-half:]}"
