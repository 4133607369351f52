"""Simulated models that err in known ways. They share no code with `explain_errors`."""

import math
import random
from collections.abc import Callable, Sequence

# Given the raw sums to the right, nearest first, the true carry, and the carries that can occur.
Carrier = Callable[[list[int], int, range, random.Random], int]
POTENTIAL = [10.0**-k for k in range(18)]
ONE_COLUMN = [1.0]


def draw_problems(
    count: int, operands: int, digits: int, seed: int = 0, subtract: bool = False
) -> list[list[int]]:
    rng = random.Random(f"problems {seed}")
    drawn = [
        [rng.randrange(10 ** (digits - 1), 10**digits) for _ in range(operands)]
        for _ in range(count)
    ]
    return [[max(pair), -min(pair)] for pair in drawn] if subtract else drawn


def answer_all(problems: Sequence[list[int]], carrier: Carrier, seed: int = 0) -> list[str]:
    """Write each digit from its column's sum and the carry that `carrier` believes in."""
    rng, answers = random.Random(f"answers {seed}"), []
    for problem in problems:
        subtracted = sum(n < 0 for n in problem)
        possible = range(-subtracted, len(problem) - subtracted)
        later: list[int] = []
        carry, written = 0, ""
        for place in range(len(str(sum(problem)))):
            column = sum(abs(n) // 10**place % 10 * (-1 if n < 0 else 1) for n in problem)
            believed = carrier(later, carry, possible, rng) if later else 0
            written = str((column + believed) % 10) + written
            later, carry = [column, *later], (column + carry) // 10
        answers.append(written)
    return answers


def perceiver(
    weights: Sequence[float], sigma: float, bias: float = 0.0, bounded: bool = True
) -> Carrier:
    def carrier(later: list[int], carry: int, possible: range, rng: random.Random) -> int:
        seen = sum(weight * column for weight, column in zip(weights, later, strict=False)) / 10
        found = math.floor(seen + bias + rng.gauss(0, sigma))
        return min(max(found, possible[0]), possible[-1]) if bounded else found

    return carrier


def careless(rate: float) -> Carrier:
    return lambda later, carry, possible, rng: carry + (rng.random() < rate) * rng.choice([-1, 1])


def dropper(share: float) -> Carrier:
    return lambda later, carry, possible, rng: 0 if rng.random() < share else carry


def chain(sigma: float, bias: float = 0.0) -> Carrier:
    """Return a model with no potential: it misreads a column's sum, and looks on only at a 9."""

    def carrier(later: list[int], carry: int, possible: range, rng: random.Random) -> int:
        believed = 0
        for index, column in reversed(list(enumerate(later))):
            read = round(column + rng.gauss(0 if index else bias, sigma))
            believed = min(max((read + believed) // 10, possible[0]), possible[-1])
        return believed

    return carrier


def sometimes(share: float, faulty: Carrier) -> Carrier:
    def carrier(later: list[int], carry: int, possible: range, rng: random.Random) -> int:
        return faulty(later, carry, possible, rng) if rng.random() < share else carry

    return carrier
