"""Simulated faults of each cause, and wrong answers that have none.

They share no code with `explain_errors`. Each takes the operands of a sum and gives an answer,
which may happen to be right.
"""

import math
import random
from collections.abc import Callable, Sequence

Fault = Callable[[list[int], random.Random], int]


def _edit_operand(edit: Callable[[str, int, random.Random], str]) -> Fault:
    def fault(operands: list[int], rng: random.Random) -> int:
        operand = rng.choice(operands)
        digits = str(abs(operand))
        read = int(edit(digits, rng.randrange(len(digits) - 1), rng))
        return sum(operands) - operand + (read if operand > 0 else -read)

    return fault


def _edit_result(edit: Callable[[str, int, random.Random], str]) -> Fault:
    def fault(operands: list[int], rng: random.Random) -> int:
        digits = str(sum(operands))
        return int(edit(digits, rng.randrange(max(1, len(digits) - 1)), rng))

    return fault


def _replace(digits: str, at: int, rng: random.Random) -> str:
    other = rng.choice([digit for digit in "0123456789" if digit != digits[at]])
    return digits[:at] + other + digits[at + 1 :]


def _replace_any(digits: str, _: int, rng: random.Random) -> str:
    return _replace(digits, rng.randrange(len(digits)), rng)


def _swap(digits: str, at: int, _: random.Random) -> str:
    return digits[:at] + digits[at : at + 2][::-1] + digits[at + 2 :]


def _skip(digits: str, at: int, _: random.Random) -> str:
    return digits[:at] + digits[at + 1 :] or digits


def column_by_column(operands: list[int], carry_into: Callable[[int, int], int]) -> int:
    """Add from the right. `carry_into(place, due)` gives the carry that a column takes in."""
    total = due = 0
    for place in range(1 + max(len(str(abs(operand))) for operand in operands)):
        column = sum(abs(n) // 10**place % 10 * (-1 if n < 0 else 1) for n in operands)
        due, digit = divmod(column + (carry_into(place, due) if place else 0), 10)
        total += digit * 10**place
    return total


def _lose_a_carry(operands: list[int], rng: random.Random) -> int:
    at = rng.randrange(1, len(str(operands[0])) + 1)
    return column_by_column(operands, lambda place, due: 0 if place == at else due)


FAULTS: dict[str, tuple[str, Fault]] = {
    "a carry lost": ("carry", _lose_a_carry),
    "no carries": ("carry", lambda ns, _: column_by_column(ns, lambda place, due: 0)),
    "7 read as 1": (
        "operand misread",
        lambda ns, _: sum(int(str(n).replace("7", "1")) for n in ns),
    ),
    "a digit miscopied": ("operand misread", _edit_operand(_replace_any)),
    "two digits transposed": ("operand misread", _edit_operand(_swap)),
    "a digit skipped": ("operand misread", _edit_operand(_skip)),
    "an operand shifted": ("operands misaligned", lambda ns, _: sum(ns) + 9 * ns[-1]),
    "subtracted": ("wrong operation", lambda ns, _: 2 * ns[0] - sum(ns)),
    "multiplied": ("wrong operation", lambda ns, _: math.prod(ns)),
    "negated": ("sign", lambda ns, _: -sum(ns)),
    "an operand repeated": ("operand copied", lambda ns, rng: abs(rng.choice(ns))),
    "a digit dropped": ("digit dropped or repeated", _edit_result(_skip)),
    "a digit repeated": (
        "digit dropped or repeated",
        _edit_result(lambda digits, at, _: digits[: at + 1] + digits[at:]),
    ),
    "digits swapped": ("digits swapped", _edit_result(_swap)),
    "the last digit": ("wrong digit", _edit_result(lambda s, _, rng: _replace(s, len(s) - 1, rng))),
    "the second digit": ("wrong digit", _edit_result(lambda s, _, rng: _replace(s, 1, rng))),
    "rounded": ("rounded", lambda ns, _: round(sum(ns), -2)),
}
NO_CAUSE: dict[str, Fault] = {
    "any number of that length": _edit_result(
        lambda digits, _, rng: str(rng.randrange(10 ** (len(digits) - 1), 10 ** len(digits)))
    ),
    "off by up to 1,000": lambda ns, rng: sum(ns) + rng.randint(-1000, 1000),
    "off by any order of size": lambda ns, rng: (
        sum(ns) + rng.choice([-1, 1]) * int(10 ** rng.uniform(0, 4))
    ),
    "off by a power of ten": lambda ns, rng: sum(ns) + rng.choice([-1, 1]) * 10 ** rng.randrange(5),
    "off by a round number": lambda ns, rng: sum(ns) + rng.randint(-9, 9) * 10 ** rng.randrange(4),
    "any one digit": _edit_result(_replace_any),
    "any two digits": _edit_result(
        lambda s, at, rng: _replace_any(_replace_any(s, at, rng), at, rng)
    ),
}


def plant(
    problems: Sequence[list[int]], faults: Sequence[Fault], share: float = 1 / 3, seed: int = 0
) -> list[int]:
    """Answer the problems, with each of the faults at work in its own `share` of them."""
    rng, answers = random.Random(f"faults {seed}"), []
    for problem in problems:
        which = int(rng.random() / share)
        answers.append(faults[which](problem, rng) if which < len(faults) else sum(problem))
    return answers
