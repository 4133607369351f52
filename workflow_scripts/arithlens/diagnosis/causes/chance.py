"""How a wrong answer of the same size would come about by chance, with no faulty procedure.

A cause must explain the answers better than any mixture of these does.
"""

import math
from collections.abc import Iterator

from arithlens.diagnosis.causes.carries import Columns, off_by_one
from arithlens.diagnosis.causes.matches import Kind, Match, Mistake, trailing_zeros
from arithlens.diagnosis.causes.names import UNEXPLAINED, WRONG_DIGIT
from arithlens.diagnosis.reading.problems import SUM

# An error of any size, which every wrong answer matches.
ANYTHING = Kind(UNEXPLAINED, "anything")
ONE_OFF = "one off"


def _any_error(mistake: Mistake) -> Iterator[Match]:
    size = len(str(abs(mistake.error)))
    yield Match(ANYTHING, 18 * 10 ** (size - 1) * (max(len(mistake.digits[0]), size) + 1))


def _error_of_its_size(mistake: Mistake) -> Iterator[Match]:
    true, written = mistake.digits
    length, size = len(true), len(str(abs(mistake.error)))
    yield Match(Kind(UNEXPLAINED, ("length", len(written) - length)), 9 * 10 ** (len(written) - 1))
    # Within an order of size, errors may be spread evenly, or evenly on a log scale.
    even_ways = 18 * 10 ** (size - 1)
    log_ways = 2 / math.log10(1 + 1 / abs(mistake.error)) if size < 10 else even_ways
    for spread, ways in (("even", even_ways), ("log", log_ways)):
        yield Match(Kind(UNEXPLAINED, ("size", spread, size)), ways)
        yield Match(Kind(UNEXPLAINED, ("digits right", spread, length - size)), ways)


def _error_in_a_span(mistake: Mistake) -> Iterator[Match]:
    size = len(str(abs(mistake.error)))
    if (width := size - trailing_zeros(mistake.error)) > 1:
        spans = max(len(mistake.digits[0]), size) - width + 1
        yield Match(Kind(UNEXPLAINED, ("span", width)), spans * 162 * 10 ** (width - 2))
    else:
        # Two random digits differ by 1 far more often than by 9.
        step = abs(mistake.error) // 10 ** (size - 1)
        yield from _at_one_place(mistake, "any step", 18, size - 1)
        yield from _at_one_place(mistake, "small step", 90 / (10 - step), size - 1)


def _replaced_digits(mistake: Mistake) -> Iterator[Match]:
    true, written = mistake.digits
    if len(written) > len(true) or not mistake.has_right_sign:
        return
    pairs = zip(true[::-1], written.zfill(len(true))[::-1], strict=True)
    places = [place for place, (digit, other) in enumerate(pairs) if digit != other]
    ways = math.comb(len(true), len(places)) * 9 ** len(places)
    if len(places) > 1:
        yield Match(Kind(UNEXPLAINED, ("digits replaced", len(places))), ways)
    else:
        yield from _at_one_place(mistake, "replaced", 9, places[0])


def _digits_off_by_one(mistake: Mistake) -> Iterator[Match]:
    """The digits are one off as a carry would leave them, but whatever the true carries are."""
    if not mistake.has_right_sign:
        return
    value, length = abs(mistake.value), len(mistake.digits[0])
    is_sum = mistake.problem.operation == SUM
    faults = off_by_one(Columns.of([abs(mistake.truth)]), value)
    if abs(mistake.error) == 1:
        yield from _at_one_place(mistake, (ONE_OFF, value - abs(mistake.truth)), 1, 0)
    elif faults and len(faults) == 1:
        yield from _at_one_place(mistake, (ONE_OFF, faults[0].step), 1, faults[0].place)
    elif is_sum and (faults := off_by_one(Columns.of(mistake.operands), value)):
        ways = math.comb(max(length - 1, len(faults)), len(faults)) * 2 ** len(faults)
        yield Match(Kind(UNEXPLAINED, ((ONE_OFF, 0), len(faults))), ways)


def _at_one_place(mistake: Mistake, form: object, ways: float, place: int) -> Iterator[Match]:
    length, shown = max(len(mistake.digits[0]), place + 1), place - mistake.scale
    yield Match(Kind(WRONG_DIGIT, (form, "anywhere")), ways * length, place=shown)
    if place:
        yield Match(
            Kind(WRONG_DIGIT, (form, "above the last")), ways * max(1, length - 1), place=shown
        )
    if place < (width := max(len(str(abs(operand))) for operand in mistake.operands)):
        yield Match(Kind(WRONG_DIGIT, (form, "under an operand")), ways * width, place=shown)
    for where in (("place", shown), ("position", length - place)):
        yield Match(Kind(WRONG_DIGIT, (form, where), 2), ways, place=shown)


def is_off_by_one(kind: Kind) -> bool:
    """Return whether a kind of error is a step of one in some digits, whatever the carries are."""
    form = kind.form[0] if isinstance(kind.form, tuple) else None
    return isinstance(form, tuple) and form[0] == ONE_OFF


BY_CHANCE = (_any_error, _error_of_its_size, _error_in_a_span, _replaced_digits, _digits_off_by_one)
