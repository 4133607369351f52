"""The number that a model gave as its answer, if its text leaves no doubt."""

import re
from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import NamedTuple

from arithlens.diagnosis.numerals import NUMERAL, plain_signs, whole_number

# In a longer reply, only the end is read, and only a declared result ("the answer is") counts.
MOST_CHARACTERS = 1000
_MARKUP = re.compile(r"\\text(?:bf)?|\\[()\[\]!,]|[*$`{}\"]")
_NUMBER = re.compile(rf"(?:(?<![\w)])-)?{NUMERAL}")
# What stands before a result: words that lead to one, that declare one, or a sentence's start.
_LEADS_IN = re.compile(
    r"(?:[=:]|\b(?<!not )(?:is|equals?|equal to|be|gives?|gets?|makes?|it'?s))\s*$", re.I
)
_DECLARES = re.compile(r"(?:\\boxed|####|<answer>|\banswer(?:\s+is)?\s*[:=]?)\s*$", re.I)
_OPENS = re.compile(r"(?:^|[.!?]\s|\n)[\s(\[]*$")
# What follows a number that is only a step, or a part of a larger value.
_GOES_ON = re.compile(
    r"[^\W\d]|[.,]{2}|…|[ \t]*(?:[-+×÷/^=%]|(?:hundred|thousand|[mb]illion|or)\b)", re.I
)
_LIST_MARK = re.compile(r"^ *[0-9][.)] +(?=[^\W\d])", re.M)


class _Mention(NamedTuple):
    """A number in a reply that is not an operand. A declared result overrules earlier numbers."""

    value: int | None
    is_result: bool
    is_declared: bool


def read_answer(answer: object, operands: Sequence[int]) -> int | None:
    """Return the whole number that `answer` is, or gives as its only result; otherwise None."""
    if isinstance(answer, Real):
        # A larger float has lost its last digits.
        is_exact = isinstance(answer, Integral) or abs(float(answer)) < 2**53
        return whole_number(str(answer)) if is_exact else None
    if not isinstance(answer, str):
        return None
    text = answer.rpartition("</think>")[2].strip()
    mentions = list(_mentions(text[-MOST_CHARACTERS:], sorted(map(abs, operands))))
    if not mentions or "<think>" in text:
        return None
    last = mentions[-1].value
    is_only = len(text) <= MOST_CHARACTERS and {mention.value for mention in mentions} == {last}
    is_declared = {mention.value for mention in mentions if mention.is_declared} == {last}
    return last if is_declared or (is_only and any(m.is_result for m in mentions)) else None


def _mentions(text: str, operands: list[int]) -> Iterator[_Mention]:
    text = _LIST_MARK.sub("", _MARKUP.sub("", plain_signs(text)))
    values = [whole_number(numeral) for numeral in _NUMBER.findall(text)]
    between = _NUMBER.split(text)
    index, follows_problem = 0, False
    while index < len(values):
        run = values[index : index + len(operands)]
        if sorted(abs(value) for value in run if value is not None) == operands:
            index, follows_problem = index + len(operands), True
            continue
        before, ends = between[index][-40:], not _GOES_ON.match(between[index + 1])
        is_led_in = bool(_LEADS_IN.search(before))
        is_alone = len(values) == 1 and bool(_OPENS.search(between[0]))
        is_declared = bool(_DECLARES.search(before)) or (follows_problem and is_led_in)
        yield _Mention(values[index], ends and (is_led_in or is_alone), ends and is_declared)
        index, follows_problem = index + 1, False
