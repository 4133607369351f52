"""The carries of a sum, and the faults in them that would yield a wrong answer."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import neg
from typing import NamedTuple

from arithlens.diagnosis.causes.matches import USUAL_PLACES, Kind, Match, Mistake
from arithlens.diagnosis.causes.names import CARRY
from arithlens.diagnosis.reading.problems import SUM

# A potential within this distance of a whole number is near a threshold.
NEAR = 0.25
# Where a carry and a mere description of the digit fit equally well, this makes the carry win. It
# is less than the evidence that a carry was due, which with two operands it is half of the time.
PREFERENCE, PREFERENCE_IF_TWO = 1.1, 1.5
NONE_MADE = "no carry or borrow is ever made"
_DIGIT_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))


class Columns(NamedTuple):
    """A sum's columns from the units up, with an empty one on top, and the carry into each.

    A sum below 0 is turned round first. `lowest` and `highest` bound the carries that can occur.
    """

    sums: list[int]
    carries: list[int]
    potentials: list[float]
    lowest: int
    highest: int

    @classmethod
    def of(cls, operands: Sequence[int]) -> "Columns":
        if sum(operands) < 0:
            operands = [-operand for operand in operands]
        texts = [str(abs(operand)).encode()[::-1].translate(_DIGIT_VALUES) for operand in operands]
        digits = [
            text if n > 0 else map(neg, text) for n, text in zip(operands, texts, strict=True)
        ]
        sums: list[int] = [*map(sum, zip_longest(*digits, fillvalue=0)), 0]
        carries, potentials = [0], [0.0]
        for total in sums[:-1]:
            carries.append((total + carries[-1]) // 10)
            potentials.append((total + potentials[-1]) / 10)
        added, subtracted = sum(n > 0 for n in operands), sum(n < 0 for n in operands)
        return cls(sums, carries, potentials, -subtracted, max(added - 1, 0))


class Fault(NamedTuple):
    """A carry into `place` that is off by `step`: by one either way, or lost altogether."""

    place: int
    step: int


def off_by_one(columns: Columns, value: int) -> list[Fault] | None:
    """Return the carries that must have been one off, or None if that cannot yield the digits.

    A fault may run on into the carries above it, or leave them as they truly are.
    """
    faults, passed_on, top = [], 0, len(columns.sums) - 1
    for place in range(top + 1):
        value, digit = divmod(value, 10) if place < top else (0, value)
        true = columns.carries[place]
        step = digit - columns.sums[place] - true
        believed = true + (step if place == top else (step + 5) % 10 - 5)
        if believed not in (true, passed_on):
            if not place or (believed and abs(believed - true) > 1):
                return None
            faults.append(Fault(place, believed - true))
        passed_on = (columns.sums[place] + believed) // 10
    return faults


def in_words(columns: Columns, fault: Fault) -> str:
    true = columns.carries[fault.place]
    believed = true + fault.step
    what = "borrow" if min(true, believed) < 0 and columns.lowest < 0 else "carry"
    return f"a {what} {'lost' if abs(believed) < abs(true) else 'invented'}"


def possible_faults(columns: Columns) -> list[Fault]:
    """Return the faults that would leave a carry which such a sum can have."""
    return [
        Fault(place, step)
        for place, carry in enumerate(columns.carries[1:], start=1)
        for step in ((-1, 1, -carry) if abs(carry) > 1 else (-1, 1))
        if columns.lowest <= carry + step <= columns.highest
    ]


def near_faults(columns: Columns) -> list[Fault]:
    """Return the faults that a slight misjudgement of the carry potential would make."""
    pairs = enumerate(zip(columns.potentials, columns.carries, strict=True))
    margins = [(place, potential - carry) for place, (potential, carry) in pairs if place]
    return [
        Fault(place, -1 if margin < NEAR else 1)
        for place, margin in margins
        if not NEAR <= margin <= 1 - NEAR
    ]


def faulty_carries(mistake: Mistake) -> Iterator[Match]:
    if mistake.problem.operation != SUM or not mistake.has_right_sign:
        return
    columns, value = Columns.of(mistake.operands), abs(mistake.value)
    yield from _without_carrying(columns, value)
    if not (faults := off_by_one(columns, value)):
        return
    possible, hows = possible_faults(columns), {in_words(columns, fault) for fault in faults}
    how = hows.pop() if len(hows) == 1 else "a carry lost and another invented"
    alike = [fault for fault in possible if in_words(columns, fault) == how]
    is_one = len(faults) == 1
    place = faults[0].place - mistake.scale if is_one else None
    for form, sites in ((how, alike), ("any", possible), ("near", near_faults(columns))):
        if set(faults) <= set(sites):
            # Each further fault is taken to be half as common.
            ways = math.comb(len(sites), len(faults)) * 2 ** (len(faults) - 1)
            yield Match(Kind(CARRY, (form, is_one)), ways, how, place)
    if is_one and faults[0] in alike:
        preference = PREFERENCE_IF_TWO if len(mistake.operands) == 2 else PREFERENCE
        for where in (("place", place), ("position", len(mistake.digits[0]) - faults[0].place)):
            yield Match(Kind(CARRY, (how, where), USUAL_PLACES), 1 / preference, how, place)


def _number(digits: Sequence[int]) -> int:
    return sum(digit * 10**place for place, digit in enumerate(digits))


def _without_carrying(columns: Columns, value: int) -> Iterator[Match]:
    sums = columns.sums[:-1]
    results = {NONE_MADE: _number([total % 10 for total in sums])}
    if columns.lowest < 0:
        results["the smaller digit is taken from the larger"] = _number(list(map(abs, sums)))
    else:
        results["the column sums are written out in full"] = int("".join(map(str, sums[::-1])))
        results["no carry is made, but for the last"] = _number(
            [*(total % 10 for total in sums[:-1]), sums[-1]]
        )
    for how, result in results.items():
        if result == value:
            yield Match(Kind(CARRY, how), 1, how)
