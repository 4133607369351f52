"""Turning the words and markup of a problem or a reply into plain arithmetic."""

import re

from arithlens.diagnosis.reading.numerals import NUMERAL, plain_signs

_TERM = rf"\(*-?\(*{NUMERAL}\)*"
# One number, or several that operators join on one line.
EXPRESSION = re.compile(
    rf"(?<![0-9])\(*(?:(?<![A-Za-z0-9)-])-)?\(*{NUMERAL}\)*(?: *[-+*/^] *{_TERM})*"
)
NUMERALS = re.compile(NUMERAL)

_LATEX = {r"\times": "*", r"\cdot": "*", r"\div": "/", "{,}": ",", r"\,": " ", r",\!": ","}
_HAS_MARKUP = re.compile(r'[\\<$`{}"&*_]')
_MARKUP = re.compile(
    r"(?:\\(?:text\w*|math\w+|left|right|displaystyle|(?:begin|end)\{\w+\*?\}|[()\[\]!;\\])"
    r'|</?(?:b|i|em|strong|code|p)>|[$`{}"&]|\*\*|__)+'
)
_EMPHASIS = re.compile(r"(?<![\w)])[*_](-?[0-9][0-9,.]*)[*_](?![\w(])")
_INFIX_SIGNS = {
    **dict.fromkeys(["plus", "add", "added to", "increased by"], "+"),
    **dict.fromkeys(["minus", "less", "take away", "decreased by"], "-"),
    **dict.fromkeys(["times", "multiplied by", "x"], "*"),
    "divided by": "/",
}
# 0x10 is no product.
_INFIX = re.compile(rf"([0-9)])(?!(?<=\b0)x) *((?ai:{'|'.join(_INFIX_SIGNS)})) *(?=[-(.]*[0-9])")
_NEGATIVE = re.compile(r"\b(?:negative|minus) (?=[0-9])", re.I)
_N = rf"-?{NUMERAL}"
_THE_NUMBERS = r"(?:(?:the|these) (?:two |following )?numbers:? )?"
_LIST = rf"{_THE_NUMBERS}(?P<list>(?>{_N}(?:(?:, and|,| and) {_N})+))"
# Each phrase, with its operator. `first` and `second` are in the order of the operation.
_PHRASE_WORDS = [
    (rf"(?:(?:sum|total) of|sum|(?:add(?:ing)?|put)(?: together| up)?) {_LIST}", "+"),
    (rf"(?:product of|multiply(?:ing)?) {_LIST}", "*"),
    (rf"add(?:ing)? (?P<first>{_N}) to (?P<second>{_N})", "+"),
    (rf"multiply(?:ing)? (?P<first>{_N}) (?:by|with) (?P<second>{_N})", "*"),
    (rf"(?:subtract(?:ing)?|take(?: away)?) (?P<second>{_N}) from (?P<first>{_N})", "-"),
    (rf"difference (?:of|between) (?P<first>{_N}) and (?P<second>{_N})", "-"),
    (rf"(?P<second>{_N}) (?:subtracted from|less than) (?P<first>{_N})", "-"),
    (rf"(?P<second>{_N}) more than (?P<first>{_N})", "+"),
]
# Beside another operator a phrase is ambiguous, as in "the sum of 1 and 2 times 3".
_PHRASES = [
    (re.compile(rf"(?<![\w.,-])(?<![-+*/] ){words}(?! *[-+*/^] *[-(0-9])", re.I), sign)
    for words, sign in _PHRASE_WORDS
]
_HAS_PHRASE = re.compile(r"[0-9](?:,| (?:and|to|by|with|from|subtracted from|\w+ than)) -?[0-9.]")


def plain_arithmetic(text: str) -> str:
    """Return the text without markup, and with `the sum of 1 and 2` or `1 plus 2` as `1 + 2`."""
    text = plain_signs(text)
    if _HAS_MARKUP.search(text):
        for command, sign in _LATEX.items():
            text = text.replace(command, sign)
        text = _EMPHASIS.sub(r"\1", _MARKUP.sub(_without_markup, text))
    text = _INFIX.sub(lambda found: f"{found[1]} {_INFIX_SIGNS[found[2].lower()]} ", text)
    text = _NEGATIVE.sub("-", text)
    for pattern, sign in _PHRASES if _HAS_PHRASE.search(text) else []:
        for found in reversed(list(pattern.finditer(text))):
            parts = found.groupdict()
            terms = re.findall(_N, parts.get("list") or f"{parts['first']}; {parts['second']}")
            text = text[: found.start()] + f" {sign} ".join(terms) + text[found.end() :]
    return text


def _without_markup(found: re.Match[str]) -> str:
    """Drop markup, unless that would join two numbers, as in `2**10` or `\\frac{1}{2}`."""
    around = found.string[found.start() - 1 : found.start()] + found.string[found.end() :][:1]
    return "^" if len(around) == 2 and around.isdigit() else ""
