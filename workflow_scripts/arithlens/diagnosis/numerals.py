"""Sums and whole numbers as people and models write them."""

import re
from collections.abc import Sequence

from arithlens.arithmetic.problems import MAX_DIGITS, MAX_OPERANDS

LONGEST_PROBLEM = 2000
# Thousands are grouped by commas, apostrophes or unbreakable spaces. 1.234 may be a fraction.
WHOLE = r"(?:[1-9][0-9]{0,2}(?:[,'’\u00a0\u2009\u202f][0-9]{3})+|[0-9]+)(?:\.00?)?"
# All that could belong to one number, so that a part of 3.14 or 1,23 is never taken for it.
NUMERAL = r"[0-9]+(?:(?:[.,'’\u00a0\u2009\u202f]|[eE][+-]?)[0-9]+)*"
SUM = rf"-?{NUMERAL}(?:\s*[+-]\s*(?:-?{NUMERAL}|\(-?{NUMERAL}\)))+"
_SIGNS = str.maketrans("−–＋＝", "--+=")


def plain_signs(text: str) -> str:
    return text.translate(_SIGNS)


def whole_number(numeral: str) -> int | None:
    """Return the value of `-1,234` or `1234.0`, and None for the likes of `1.234` or `1e5`."""
    # Python refuses to convert thousands of digits, which a model in a loop can write.
    if len(numeral) > 100 or not re.fullmatch(rf"[+-]?{WHOLE}", numeral):
        return None
    return int(re.sub(r"[^0-9-]", "", numeral.partition(".")[0]))


def terms(expression: str) -> list[int] | None:
    """Return the operands of a text that matches `SUM`, with a subtracted one negative."""
    found = []
    for signs, numeral in re.findall(rf"([^0-9]*)({NUMERAL})", expression):
        if (value := whole_number(numeral)) is None:
            return None
        found.append(value * (-1) ** signs.count("-"))
    return found


def sum_in(text: str) -> list[int] | None:
    """Return the operands of `12 + 34`, `What is 1,200 - 34?` or `[12, 34]`.

    Return None unless the text asks for exactly one sum.
    """
    text = plain_signs(text).strip()
    if len(text) > LONGEST_PROBLEM:
        return None
    if listed := re.fullmatch(r"[\[(]\s*(-?[0-9]+(?:[,\s]+-?[0-9]+)+)\s*[\])]", text):
        return terms(listed[1])
    # A spreadsheet turns 12-3 into a date.
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return None
    sums = [terms(found) for found in re.findall(rf"(?<![0-9]){SUM}", text)]
    rest = re.sub(rf"(?<![0-9]){SUM}", "#", text)
    if not sums or sums.count(sums[0]) < len(sums) or re.search(r"\d|\.#|#[%²³]|[×÷^]", rest):
        return None
    return sums[0]


def fault_of(operands: Sequence[int]) -> str:
    """Return why a problem cannot be studied, with the remedy, or "" if it can be."""
    if not 2 <= len(operands) <= MAX_OPERANDS:
        return f"has {len(operands)} operands. Give 2 to {MAX_OPERANDS}."
    if max(map(abs, operands)) >= 10**MAX_DIGITS:
        return f"has an operand of over {MAX_DIGITS} digits. Leave it out."
    if sum(operands) < 0:
        return "has a result below 0. Put the larger number first, or leave it out."
    return ""
