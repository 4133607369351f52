"""Faulty procedures. Each yields a `Match` for every way in which it gives exactly an answer."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations

from arithlens.diagnosis.causes import names
from arithlens.diagnosis.causes.carries import faulty_carries
from arithlens.diagnosis.causes.matches import (
    CHANGED,
    OMITTED,
    REPEATED,
    TRANSPOSED,
    USUAL_PLACES,
    Kind,
    Match,
    Mistake,
    edits_between,
    trailing_zeros,
)
from arithlens.diagnosis.reading.numerals import Number, decimals, magnitude
from arithlens.diagnosis.reading.problems import MIXED, PRODUCT, SUM

Procedure = Callable[[Mistake], Iterator[Match]]
# A digit that occurs more often is taken to be misread once or everywhere.
MOST_OCCURRENCES = 4
LARGEST_SHIFT = 3
MISCOPIED = {
    CHANGED: "one digit miscopied",
    TRANSPOSED: "two digits transposed",
    OMITTED: "one digit skipped",
    REPEATED: "one digit read twice",
}
MISWRITTEN = {
    TRANSPOSED: (names.SWAPPED, "two neighbouring digits swapped"),
    OMITTED: (names.DROPPED, "a digit dropped"),
    REPEATED: (names.DROPPED, "a digit repeated"),
}


def _weights(mistake: Mistake) -> list[int]:
    """Return by how much the result grows if each operand's digits grow by one unit."""
    operands, operation = mistake.operands, mistake.problem.operation
    signs = [-1 if operand < 0 else 1 for operand in operands]
    if operation == SUM:
        return signs
    if operation == MIXED or not (product := math.prod(operands)):
        return []
    return [product // abs(operand) for operand in operands]


def _error_in_operand_units(mistake: Mistake) -> int | None:
    if mistake.problem.operation != PRODUCT:
        return mistake.error
    places = sum(map(decimals, mistake.problem.operands))
    error, rest = divmod(mistake.error * 10**places, 10**mistake.scale)
    return None if rest else error


def _operands_implied(mistake: Mistake) -> Iterator[tuple[int, int]]:
    """Yield each operand, unsigned, with what it would have to be for the answer to be right."""
    if (error := _error_in_operand_units(mistake)) is None:
        return
    for operand, weight in zip(mistake.operands, _weights(mistake), strict=False):
        if error % weight == 0 and abs(operand) + error // weight >= 0:
            yield abs(operand), abs(operand) + error // weight


def _operand_place(mistake: Mistake, place: int) -> int:
    return place - mistake.scale if mistake.problem.operation == SUM else place


def miscopied_operand(mistake: Mistake) -> Iterator[Match]:
    for operand, implied in _operands_implied(mistake):
        for edit in edits_between(str(operand), str(implied)) if implied else ():
            how, ways = MISCOPIED[edit.slip], edit.ways * len(mistake.operands)
            # Nearly any error in one place could be a miscopied digit, so that needs more evidence.
            kind = Kind(names.MISREAD, how, 90 if edit.slip == CHANGED else 1)
            yield Match(kind, ways, how, _operand_place(mistake, edit.place))


def confused_digit(mistake: Mistake) -> Iterator[Match]:
    """One digit of the operands is read as another, wherever it occurs or in some places."""
    error, weights = _error_in_operand_units(mistake), _weights(mistake)
    if error is None or not weights:
        return
    occurrences: dict[int, list[int]] = {}
    for operand, weight in zip(mistake.operands, weights, strict=True):
        for place, written in enumerate(reversed(str(abs(operand)))):
            occurrences.setdefault(int(written), []).append(weight * 10**place)
    for digit, effects in occurrences.items():
        sizes = range(1, len(effects) if len(effects) <= MOST_OCCURRENCES else 2)
        some = [sum(chosen) for size in sizes for chosen in combinations(effects, size)]
        everywhere = _read_everywhere_as(mistake, digit, error, sum(effects))
        somewhere = [digit + error // total for total in some if total and error % total == 0]
        for read_as in [*everywhere, *somewhere]:
            if 0 <= read_as <= 9:
                how = f"{digit} read as {read_as}"
                place = _operand_place(mistake, trailing_zeros(error))
                yield Match(Kind(names.MISREAD, (how, "some"), 90), len(some) + 1, how, place)
                if read_as in everywhere:
                    yield Match(Kind(names.MISREAD, (how, "all"), 90), 1, how, place)


def _read_everywhere_as(mistake: Mistake, digit: int, error: int, effect: int) -> list[int]:
    if mistake.problem.operation == SUM:
        return [digit + error // effect] if effect and error % effect == 0 else []
    factors, product = list(map(str, mistake.operands)), math.prod(mistake.operands) + error
    return [
        other
        for other in range(10)
        if math.prod(int(factor.replace(str(digit), str(other))) for factor in factors) == product
    ]


def misaligned_operands(mistake: Mistake) -> Iterator[Match]:
    if mistake.problem.operation != SUM:
        return
    operands = mistake.operands
    for operand, implied in _operands_implied(mistake):
        small, large = sorted((operand, implied))
        if any(large == small * 10**shift for shift in range(1, LARGEST_SHIFT + 1)):
            how = f"one operand shifted to the {'left' if implied > operand else 'right'}"
            yield Match(Kind(names.MISALIGNED, how), LARGEST_SHIFT * len(operands), how)
    width = max(len(str(abs(operand))) for operand in operands)
    without_points = [int(n * 10 ** decimals(n)) for n in mistake.problem.operands]
    results = {
        "aligned at their first digits": sum(
            n * 10 ** (width - len(str(abs(n)))) for n in operands
        ),
        "aligned at their last digits, and not at the point": sum(without_points),
        "added in threes from the left, as tokenizers split them": _in_threes(operands),
    }
    for how, result in results.items():
        if result == mistake.value:
            yield Match(Kind(names.MISALIGNED, how), 1, how)


def _in_threes(operands: list[int]) -> int:
    total, texts = 0, [str(abs(operand)) for operand in operands]
    for start in range(0, max(map(len, texts)), 3):
        groups = [text[start : start + 3] for text in texts]
        signed = (int(g or 0) * (-1 if n < 0 else 1) for g, n in zip(groups, operands, strict=True))
        total = total * 10 ** max(map(len, groups)) + sum(signed)
    return total


def wrong_operation(mistake: Mistake) -> Iterator[Match]:
    problem = mistake.problem
    first, *rest = problem.operands
    added, product = first + sum(map(magnitude, rest)), first * math.prod(map(magnitude, rest))
    results = {
        "added": {added},
        "subtracted": {2 * first - added, added - 2 * first},
        "multiplied": {product, first * math.prod(rest)},
    }
    if problem.operation == SUM and len(rest) > 1:
        results["one operand's operator reversed"] = {problem.truth - 2 * term for term in rest}
    for how, values in results.items():
        # A difference the wrong way round has only the wrong sign.
        if mistake.value != -mistake.truth and mistake.value in _scaled(values, mistake):
            yield Match(Kind(names.WRONG_OPERATION, how), len(values), how)


def _scaled(values: set[Number], mistake: Mistake) -> list[Number]:
    return [value * 10**mistake.scale for value in values]


def wrong_sign(mistake: Mistake) -> Iterator[Match]:
    if mistake.value == -mistake.truth:
        how = "the minus sign is missing" if mistake.truth < 0 else "a minus sign is added"
        yield Match(Kind(names.SIGN, "result"), 1, how)
    elif mistake.problem.operation == SUM and mistake.error == -2 * mistake.operands[0] > 0:
        yield Match(Kind(names.SIGN, "operand"), 1, "the first operand's minus sign is ignored")


def missing_operands(mistake: Mistake) -> Iterator[Match]:
    operands = mistake.problem.operands
    for index, operand in enumerate(operands):
        if mistake.value in _scaled({operand, magnitude(operand)}, mistake):
            which = {0: "the first", len(operands) - 1: "the last"}.get(index, "a middle")
            yield Match(Kind(names.COPIED, "any"), len(operands), f"{which} operand is the answer")
    if len(operands) > 2:
        left_out = 0 if mistake.problem.operation == SUM else 1
        for _, implied in _operands_implied(mistake):
            if implied == left_out:
                yield Match(Kind(names.SKIPPED, "any"), len(operands))


def miswritten_result(mistake: Mistake) -> Iterator[Match]:
    if not mistake.has_right_sign:
        return
    true, written = mistake.digits
    if "." in mistake.problem.text:
        if true.rstrip("0") == written.rstrip("0"):
            yield Match(Kind(names.DECIMAL_POINT, "any"), 2 * LARGEST_SHIFT)
        # Zeros that only fill up the decimals were not written.
        true, written = (
            digits[: len(digits) - min(mistake.scale, trailing_zeros(int(digits)))] or "0"
            for digits in mistake.digits
        )
    for edit in edits_between(true, written):
        if edit.slip in MISWRITTEN:
            cause, how = MISWRITTEN[edit.slip]
            yield Match(Kind(cause, how), edit.ways, how, edit.place - mistake.scale)
    if len(written) < len(true) and true.startswith(written):
        yield Match(Kind(names.DROPPED, "end"), len(true) - 1, "the answer stops early")
    if len(true) > 2 and written == true[::-1].lstrip("0"):
        yield Match(Kind(names.SWAPPED, "all"), 1, "all digits in reverse")


def rounded_result(mistake: Mistake) -> Iterator[Match]:
    true, zeros = mistake.digits[0], trailing_zeros(mistake.value)
    if mistake.value and mistake.has_right_sign and abs(mistake.error) < 10**zeros:
        # Rounded or cut, at any of the places from which on it has only zeros.
        for lost in range(len(str(abs(mistake.error))), min(zeros + 1, len(true))):
            kept = len(true) - lost
            how = f"only the first {kept} digits are kept"
            yield Match(Kind(names.ROUNDED, kept, USUAL_PLACES), 2, how)
            yield Match(Kind(names.ROUNDED, "any"), 2 * (len(true) - 1), how)


# To add a cause, name it in `names.py`, and list its procedure here.
PROCEDURES: tuple[Procedure, ...] = (
    faulty_carries,
    miscopied_operand,
    confused_digit,
    misaligned_operands,
    wrong_operation,
    wrong_sign,
    missing_operands,
    miswritten_result,
    rounded_result,
)
