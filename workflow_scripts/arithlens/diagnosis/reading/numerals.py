"""Numbers as people and models write them, read exactly."""

import re
from fractions import Fraction

# A number with decimals is a Fraction, whose arithmetic never rounds.
Number = int | Fraction
# Python refuses to convert thousands of digits, which a model in a loop can write.
LONGEST_NUMERAL = 2000
# All that could belong to one number, so that a part of 3.14 or 1,23 is never taken for it.
NUMERAL = (
    r"(?>(?:[0-9]+|(?<![\w.)])\.[0-9]+)"
    r"(?:[.,'_][0-9]+|[eE][+-]?[0-9]+| [0-9]{1,3}(?![0-9]))*)"
)
SEPARATOR = re.compile(r"[,'_ ]")
_REGULAR = re.compile(
    r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[,'_ ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]+)?"
)
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3}){2,}")
_THREE_GROUPS = re.compile(r"[0-9]+(?:[, ][0-9]+){2,}(?:\.[0-9]+)?")
_SCIENTIFIC = re.compile(r"[0-9]+(?:\.([0-9]+))?[eE]([+-]?[0-9]{1,3})")
_VARIANTS = str.maketrans(
    "−–＋－＝×·⋅✕÷’\u00a0\u2009\u202f\t０１２３４５６７８９", "--+-=****/'    0123456789"
)


def plain_signs(text: str) -> str:
    """Replace typographic signs, spaces and digits by those of ASCII."""
    return text.replace("\t", " ") if text.isascii() else text.translate(_VARIANTS)


def read_number(numeral: str, any_grouping: bool = False) -> Number | None:
    """Return the value of `-1,234.5`, and None for the likes of `1,23` or `1.2e5`.

    With `any_grouping`, three or more groups of digits of any size are one number: `123,456,7`.
    """
    sign, digits = -1 if numeral.startswith("-") else 1, numeral.lstrip("+-")
    if not 0 < len(digits) <= LONGEST_NUMERAL or len(numeral) > len(digits) + 1:
        return None
    if digits.isascii() and digits.isdigit():
        return sign * int(digits)
    if _DOTTED_THOUSANDS.fullmatch(digits):
        return sign * int(digits.replace(".", ""))
    if (
        _REGULAR.fullmatch(digits)
        or (any_grouping and _THREE_GROUPS.fullmatch(digits))
        or (_SCIENTIFIC.fullmatch(digits) and not has_lost_digits(digits))
    ):
        digits = SEPARATOR.sub("", digits)
        return sign * int(digits) if digits.isdigit() else simplest(sign * Fraction(digits))
    return None


def has_lost_digits(numeral: str) -> bool:
    """Return whether a numeral such as `1.23457e11` stops short of its units."""
    found = _SCIENTIFIC.fullmatch(numeral.lstrip("+-"))
    return found is not None and len(found[1] or "") < int(found[2])


def float_numeral(value: float) -> str:
    """Write the 15 digits that a float holds. From 1e15 on, that does not reach the units."""
    return f"{value:.15g}"


def simplest(value: Number) -> Number:
    return int(value) if value.denominator == 1 else value


def magnitude(value: Number) -> Number:
    """Return `abs(value)`, with the type that type checkers do not infer for it."""
    return -value if value < 0 else value


def whole_digits(value: Number) -> str:
    return str(abs(int(value)))


def decimals(value: Number) -> int:
    """Return how many digits a number has after its point."""
    if isinstance(value, int):
        return 0
    count = 0
    while 10**count % value.denominator:
        count += 1
    return count


def written(value: Number, places: int | None = None) -> str:
    """Write a number in full, with no separators, and with `places` decimals if that is given."""
    places = decimals(value) if places is None else places
    if not places:
        return str(value)
    digits = str(abs(int(value * 10**places))).zfill(places + 1)
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:]}"
