"""A problem's operation, operands and true result, from its text or its operands."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np

from arithlens.diagnosis.reading.notation import EXPRESSION, NUMERALS, plain_arithmetic
from arithlens.diagnosis.reading.numerals import (
    SEPARATOR,
    Number,
    float_numeral,
    has_lost_digits,
    plain_signs,
    read_number,
    simplest,
    written,
)

SUM, PRODUCT, MIXED = "sum", "product", "mixed"
MOST_OPERANDS, MOST_DIGITS, MOST_RESULT_DIGITS, LONGEST_TEXT = 100, 200, 1000, 30_000
OTHER_OPERATION = "only addition, subtraction and multiplication are scored"

_ITEM = r"""['"]?-?[0-9.]++(?:[eE][+-]?[0-9]+)?['"]?"""
_LISTED = re.compile(rf"[\[(]\s*{_ITEM}(?:[,\s]+{_ITEM})+\s*[\])]|{_ITEM}(?:[,;] {_ITEM})+")
_BARE_SUM = re.compile(r"([0-9]+(?: *\+ *[0-9]+)+) *=?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_FROM_THE_LEFT = re.compile(r"(?:[0-9]{3}[, ]){2,}[0-9]{1,2}")
# All up to the last answered example of a few-shot prompt.
_EXAMPLES = re.compile(
    r".*(?:=|\b(?:answer(?: is)?|a|output|assistant)\W{0,20}?[:>\n])\s*"
    r"(?>-?[0-9]+(?:[, ][0-9]{3}(?![0-9]))*(?:\.[0-9]+)?),?+(?! *[-+*/^])(?=[^0-9]*[0-9])",
    re.I | re.S,
)
_LABELS = re.compile(
    r"\b(?:q|question|problem|task|exercise) ?#?[0-9]+[:.)]|^ *[0-9]+[.)] |\b[0-9]+-digit\b",
    re.I | re.M,
)
_ABOUT_THE_REPLY = re.compile(
    r"\b(?:answer|format|respond|reply|words?|sentences?|steps?|lines?|you are|date)\b", re.I
)
_ASKS_FOR_MORE = re.compile(
    r"\b(?:half|twice|double|triple|squared?|cubed?|root|divided?|mod|modulo|remainder|percent"
    r"|round(?:ed)?|base|binary|octal|hex\w*|(?:last|first|units|ones|tens) digit|digits? (?:of|in)"
    r"|(?:add|subtract|multiply) [^.\n]*[0-9])\b|[-+*/^√] *@|@ *[-+*/^%²³|]|[A-Za-z.]@|@[A-Za-z]",
    re.I,
)


class Problem(NamedTuple):
    """A problem that can be scored. In a sum, a subtracted operand is negative.

    `text` is its plain form, which is the same however it was worded. `separators` is "" for none,
    "thousands", or "irregular" for digits grouped from the left.
    """

    operation: str
    operands: tuple[Number, ...]
    truth: Number
    text: str
    separators: str = ""


class Unsupported(NamedTuple):
    """A problem that cannot be scored, and why."""

    text: str
    reason: str


def read_problem(problem: object) -> Problem | Unsupported:
    """Read a text such as `What is 12 plus 34?`, operands to add, or a row like `[12, "*", 3]`."""
    if isinstance(problem, str):
        return _from_text(problem)
    if not isinstance(problem, Sequence | np.ndarray):
        return Unsupported(str(problem), "it is neither text nor a list of operands")
    cells = [numeral_of(cell) for cell in problem]
    if len(cells) > 2 and all(cell in ("+", "-", "*", "x") for cell in cells[1::2]):
        return _from_text(" ".join(cells))
    return from_numerals(cells, "+")


def spelled(problem: Problem) -> str:
    """Return a problem's text with the separators that it had."""

    def grouped(found: re.Match[str]) -> str:
        if problem.separators == "thousands":
            return f"{int(found[0]):,}"
        # With fewer groups, digits that are grouped from the left would read as a list.
        is_long = len(found[0]) > 6
        return ",".join(re.findall("[0-9]{1,3}", found[0])) if is_long else found[0]

    whole_parts = r"(?<![0-9.])[0-9]+"
    return re.sub(whole_parts, grouped, problem.text) if problem.separators else problem.text


def numeral_of(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return float_numeral(float(cell))
    if isinstance(cell, Integral) and int(cell).bit_length() > 10 * MOST_DIGITS:
        return "9" * (MOST_DIGITS + 1)
    return plain_signs(str(cell)).strip()


def listed_operands(text: str) -> list[str]:
    """Return the numerals of a list such as `[12, 34]` or `12, 34`, and none for another text."""
    is_list = _LISTED.fullmatch(text.strip())
    return re.findall(r"-?[0-9.]+(?:[eE][+-]?[0-9]+)?", text) if is_list else []


def from_numerals(numerals: Sequence[str], operator: str) -> Problem | Unsupported:
    """Return the problem that puts `operator` between all the numerals."""
    return _evaluate(operator.join("n" * len(numerals)), numerals, f" {operator} ".join(numerals))


def _from_text(original: str) -> Problem | Unsupported:
    text = plain_signs(original[-LONGEST_TEXT:]).strip()
    if bare := _BARE_SUM.fullmatch(text):
        return from_numerals(bare[1].replace(" ", "").split("+"), "+")
    if listed := listed_operands(text):
        return from_numerals(listed, "+")
    if _DATE.fullmatch(text):
        return Unsupported(original, "it is a date, which a spreadsheet makes of the likes of 12-3")
    if examples := _EXAMPLES.match(text):
        text = text[examples.end() :]
    text = plain_arithmetic(_LABELS.sub(" ", text))
    asked = [found for found in EXPRESSION.findall(text) if len(NUMERALS.findall(found)) > 1]
    if len(set(asked)) != 1:
        return Unsupported(
            original, f"it has {'several calculations' if asked else 'no operation'}"
        )
    rest = text.replace(asked[0], "@")
    if rest != "@" and _has_more_to_it(rest):
        return Unsupported(original, "its other words or numbers may change what is asked")
    template = NUMERALS.sub("n", asked[0]).replace(" ", "")
    problem = _evaluate(template, NUMERALS.findall(asked[0]), original)
    if isinstance(problem, Problem) and problem.truth < 0 and "ifference between" in original:
        return Unsupported(original, "a difference between two numbers may or may not have a sign")
    return problem


@lru_cache(maxsize=1024)
def _has_more_to_it(rest: str) -> bool:
    """Return whether the text round a calculation, which is marked @, may change its result."""
    return bool(_ASKS_FOR_MORE.search(rest)) or any(
        re.search(r"\d", sentence) and ("@" in sentence or not _ABOUT_THE_REPLY.search(sentence))
        for sentence in re.split(r"(?<!e\.g)[.?!]\s|\n", rest)
    )


def _evaluate(template: str, numerals: Sequence[str], original: str) -> Problem | Unsupported:
    """Return the problem that `template`, such as `n-(n+n)`, makes of the numerals."""
    if not 2 <= len(numerals) <= MOST_OPERANDS:
        return Unsupported(original, f"it does not have 2 to {MOST_OPERANDS} operands")
    if (tree := _parse(template)) is None:
        return Unsupported(original, OTHER_OPERATION)
    values, separators = [], ""
    for numeral in numerals:
        is_irregular = bool(_FROM_THE_LEFT.fullmatch(numeral))
        if (value := read_number(numeral, is_irregular)) is None:
            fault = "has lost digits" if has_lost_digits(numeral) else "is not one clear number"
            return Unsupported(original, f"an operand {fault}")
        if len(numeral) > MOST_DIGITS and sum(map(str.isdigit, numeral)) > MOST_DIGITS:
            return Unsupported(original, f"an operand has over {MOST_DIGITS} digits")
        if is_irregular or (not separators and SEPARATOR.search(numeral)):
            separators = "irregular" if is_irregular else "thousands"
        values.append(value)

    if "*" not in template:
        terms = tuple(sign * value for sign, value in zip(_signs(tree), values, strict=True))
        text = " + ".join(map(written, terms)).replace("+ -", "- ")
        return Problem(SUM, terms, simplest(sum(terms)), text, separators)
    if sum(map(len, numerals)) > MOST_RESULT_DIGITS:
        return Unsupported(original, f"its result may have over {MOST_RESULT_DIGITS:,} digits")
    if re.fullmatch(r"-?n(?:\*-?n)+", bare := re.sub(r"[()]", "", template)):
        signs = [-1 if "-" in factor else 1 for factor in bare.split("*")]
        factors = tuple(sign * value for sign, value in zip(signs, values, strict=True))
        text = " * ".join(map(written, factors))
        return Problem(PRODUCT, factors, simplest(math.prod(factors)), text, separators)
    text = ast.unparse(tree).replace("n", "{}").format(*map(written, values))
    return Problem(MIXED, tuple(values), simplest(_value(tree, iter(values))), text, separators)


@lru_cache(maxsize=1024)
def _parse(template: str) -> ast.expr | None:
    # A bracket of the sentence may cling to either end.
    extra = template.count("(") - template.count(")")
    if extra > 0 and template.startswith("(" * extra):
        template = template[extra:]
    elif extra < 0 and template.endswith(")" * -extra):
        template = template[:extra]
    try:
        return None if re.search(r"[/^]", template) else ast.parse(template, mode="eval").body
    except SyntaxError:
        return None


@lru_cache(maxsize=1024)
def _signs(tree: ast.expr) -> list[int]:
    """Return the sign with which each operand enters a sum."""
    if isinstance(tree, ast.UnaryOp):
        return [-sign for sign in _signs(tree.operand)]
    if isinstance(tree, ast.BinOp):
        turn = -1 if isinstance(tree.op, ast.Sub) else 1
        return _signs(tree.left) + [turn * sign for sign in _signs(tree.right)]
    return [1]


def _value(tree: ast.expr, operands: Iterator[Number]) -> Number:
    if isinstance(tree, ast.UnaryOp):
        return -_value(tree.operand, operands)
    if not isinstance(tree, ast.BinOp):
        return next(operands)
    left, right = _value(tree.left, operands), _value(tree.right, operands)
    if isinstance(tree.op, ast.Mult):
        return left * right
    return left - right if isinstance(tree.op, ast.Sub) else left + right
