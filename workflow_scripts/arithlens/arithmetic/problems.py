"""Sums and differences: drawn uniformly, or stratified by (carry, digit)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import carry, sum_length
from arithlens.errors import InputError
from arithlens.settings.addition import Kind, distinct_problems
from arithlens.stats.seeds import fraction, stream

DRAWS_PER_ROUND = 20_000
# Stratifying fills the strata that turn up at least this often in uniform draws.
RAREST_STRATUM = 5e-4
ROUNDS = 400
MAX_OPERANDS, MAX_DIGITS = 9, 17


def expression(operands: Iterable[int]) -> str:
    return " + ".join(map(str, operands)).replace("+ -", "- ")


def problems_of(expressions: Iterable[str]) -> list[list[int]]:
    return [list(map(int, text.replace("- ", "+ -").split(" + "))) for text in expressions]


def operands_of(expressions: Iterable[str]) -> np.ndarray:
    """Return a [problems, operands] array. A problem with fewer operands is padded with zeros."""
    problems = problems_of(expressions)
    most = max(map(len, problems), default=0)
    return np.array([problem + [0] * (most - len(problem)) for problem in problems], dtype=np.int64)


def task_size(problems: Sequence[Sequence[int]]) -> dict[str, int]:
    """Return the most `operands` that any problem has, and the most `digits` of any operand."""
    lengths = (len(str(abs(n))) for problem in problems for n in problem)
    return {"operands": max(map(len, problems), default=0), "digits": max(lengths, default=0)}


def checked(problems: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the problems as lists of Python integers, refusing any that cannot be studied."""
    if not len(problems):
        raise InputError("There are no problems. Pass a list such as [[123, 392, 136]].")
    for index, problem in enumerate(problems):
        sized = isinstance(problem, Sequence | np.ndarray) and 2 <= len(problem) <= MAX_OPERANDS
        if not sized or not all(
            isinstance(n, Integral) and abs(int(n)) < 10**MAX_DIGITS for n in problem
        ):
            raise InputError(
                f"Problem {index} is {problem!r}. A problem is a list of 2 to {MAX_OPERANDS} "
                f"integers of at most {MAX_DIGITS} digits."
            )
        if sum(map(int, problem)) < 0:
            raise InputError(
                f"Problem {index} is {expression(problem)}, and results below 0 are not studied. "
                "Put the larger number first, as in [503, -178]."
            )
    return [[int(n) for n in problem] for problem in problems]


def has_kind(sums: np.ndarray, digits: int, kind: Kind) -> np.ndarray:
    """Return which `sums` of operands with so many `digits` have the result of that `kind`."""
    outgrows = sum_length(sums) > digits
    return {"fits": ~outgrows, "outgrows": outgrows}.get(kind, np.ones_like(outgrows))


def _draws(
    operands: int, digits: int, kind: Kind, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    if kind == "subtract" and operands != 2:
        raise InputError(f"A subtraction has 2 operands, not {operands}.")
    for _ in range(ROUNDS):
        draws = rng.integers(10 ** (digits - 1), 10**digits, (DRAWS_PER_ROUND, operands))
        if kind == "subtract":
            yield np.column_stack([draws.max(1), -draws.min(1)])
        else:
            yield draws[has_kind(draws, digits, kind)]


def _too_few(operands: int, digits: int, count: int, what: str) -> InputError:
    return InputError(
        f"There are too few distinct {what} of {operands} operands of {digits} digits to draw "
        f"{count}. Ask for fewer, or for more digits."
    )


def natural_problems(
    operands: int, digits: int, count: int, seed: int, kind: Kind = "add"
) -> np.ndarray:
    """Draw [count, operands] numbers of exactly `digits` digits, no two rows alike in any order.

    A subtraction takes the smaller from the larger, of the same pairs that addition draws.
    """
    found: dict[tuple[int, ...], list[int]] = {}
    if count <= distinct_problems(operands, digits):
        for draws in _draws(operands, digits, kind, stream(seed, "natural", operands, digits)):
            for problem in draws.tolist():
                found.setdefault(tuple(sorted(problem)), problem)
                if len(found) == count:
                    return np.array(list(found.values()))
    raise _too_few(operands, digits, count, "problems")


def commonest_length(operands: int, digits: int, kind: Kind = "add") -> int:
    sample = next(_draws(operands, digits, kind, stream("length", operands, digits)))
    return int(np.bincount(sum_length(sample)).argmax())


def stratified_problems(
    operands: int, digits: int, count: int, position: int, seed: int, kind: Kind = "add"
) -> np.ndarray:
    """Draw sums of the commonest length, evenly over the (carry, digit) strata at `position`.

    Strata differ in size by one at most. They take turns, so the first so many problems are
    stratified too.
    """
    length = commonest_length(operands, digits, kind)
    place = length - 1 - position
    if place < 0:
        raise InputError(
            f"Most sums of this task have {length} digits, so no position {position}. Lower it."
        )
    strata: dict[int, dict[tuple[int, ...], list[int]]] = {}
    for draws in _draws(operands, digits, kind, stream(seed, "stratified", operands, digits)):
        draws = draws[sum_length(draws) == length]
        labels = 10 * carry(draws, place) + draws.sum(1) // 10**place % 10
        if not strata:
            common = Counter(labels.tolist()).items()
            strata = {label: {} for label, n in sorted(common) if n >= RAREST_STRATUM * len(draws)}
        per_stratum = -(-count // len(strata))
        for label, found in strata.items():
            for problem in draws[labels == label][: per_stratum - len(found)].tolist():
                found.setdefault(tuple(sorted(problem)), problem)
        if all(len(found) == per_stratum for found in strata.values()):
            grid = np.array([list(found.values()) for found in strata.values()])
            return grid.swapaxes(0, 1).reshape(-1, operands)[:count]
    raise _too_few(operands, digits, count, "stratified problems")


def problem_table(
    problems: np.ndarray | list[list[int]], shares: Sequence[float], seed: int
) -> pd.DataFrame:
    """Return each problem's `expression` and `split`. The split ignores the operands' order."""
    places = [fraction(seed, "problem", *sorted(problem)) for problem in problems]
    split = np.array(["train", "validation", "test"])[np.digitize(places, np.cumsum(shares[:2]))]
    return pd.DataFrame({"expression": list(map(expression, problems)), "split": split})
