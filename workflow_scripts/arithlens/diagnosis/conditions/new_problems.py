"""New problems in the shapes of known ones, and those of them that a risk calls hard or easy."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from arithlens.diagnosis.conditions.risk import Risk
from arithlens.diagnosis.reading.problems import MIXED, Problem, read_problem
from arithlens.errors import InputError
from arithlens.stats.seeds import stream

MOST_PROBLEMS = 20_000
# So many candidates are written for each problem that is wanted, within these bounds.
CANDIDATES_EACH, FEWEST_CANDIDATES, MOST_CANDIDATES = 100, 5000, 200_000
# Every other candidate has some of its columns steered to these sums, where carries are decided.
CLOSE_SUMS = (9, 9, 10, 10, 8, 11)
NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


class Shape(NamedTuple):
    """A problem with each digit replaced by 9, but for a leading 0, and the sign of its result."""

    text: str
    separators: str
    is_negative: bool

    @classmethod
    def of(cls, problem: Problem) -> "Shape":
        text = re.sub(r"(?<=[0-9.])0|[1-9]", "9", problem.text)
        return cls(text, problem.separators, problem.truth < 0)


def identity(problem: Problem) -> Hashable:
    """Return what two problems share if they differ only in spelling or the operands' order."""
    if problem.operation == MIXED:
        return problem.text
    return problem.operation, *sorted(problem.operands)


def random_texts(template: str, count: int, rng: np.random.Generator, steered: bool) -> list[str]:
    """Return the `template` with random digits in place of its nines.

    If `steered`, every other one has a run of columns that only just make or miss a carry.
    """
    chars = np.tile(np.frombuffer(template.encode(), np.uint8), (count, 1))
    # For each place, the position and the sign of each number's digit there.
    columns: dict[int, list[tuple[int, int]]] = {}
    outermost = []
    for number in NUMBER.finditer(template):
        point = number.start() + len(number[0].partition(".")[0])
        sign = -1 if template[: number.start()].rstrip().endswith("-") else 1
        for at in (at for at in range(*number.span()) if template[at] == "9"):
            columns.setdefault(point - at - (at < point), []).append((at, sign))
        outermost += [number.start(), *([number.end() - 1] if "." in number[0] else [])]

    digits, is_steered = rng.integers(10, size=chars.shape), steered & (np.arange(count) % 2 == 1)
    in_run = rng.random(count) < 0.5
    for place in sorted(columns):
        in_run ^= rng.random(count) < 0.3
        (*others, last), (*signs, last_sign) = zip(*columns[place], strict=True)
        # In a difference, a column that comes to 0 passes a borrow on, as a 9 does a carry.
        wanted = rng.choice(CLOSE_SUMS, count) - 9 * (min([last_sign, *signs]) < 0)
        needed = last_sign * (wanted - digits[:, others] @ np.array(signs, int)) % 10
        digits[:, last] = np.where(is_steered & in_run & bool(others), needed, digits[:, last])
    # A zero at either end would change the number's length.
    ends = digits[:, outermost]
    digits[:, outermost] = np.where(ends == 0, rng.integers(1, 10, ends.shape), ends)
    chars = np.where(chars == ord("9"), digits + ord("0"), chars).astype(np.uint8)
    return [row.tobytes().decode() for row in chars]


def candidates(
    shapes: Counter[Shape], count: int, known: Iterable[Problem], rng: np.random.Generator
) -> list[Problem]:
    """Return up to `count` distinct problems that are not `known`, in the shapes' proportions."""
    found, seen = [], set(map(identity, known))
    sizes = rng.multinomial(count, np.array(list(shapes.values())) / shapes.total())
    for shape, size in zip(shapes, sizes.tolist(), strict=True):
        for problem in map(read_problem, random_texts(shape.text, size, rng, steered=True)):
            if not isinstance(problem, Problem) or (problem.truth < 0) != shape.is_negative:
                continue
            if (key := identity(problem)) not in seen:
                seen.add(key)
                found.append(problem._replace(separators=shape.separators))
    return found


def pool_size(wanted: int) -> int:
    if not isinstance(wanted, Integral) or not 0 < wanted <= MOST_PROBLEMS:
        raise InputError(f"{wanted!r} problems were asked for. Ask for 1 to {MOST_PROBLEMS:,}.")
    return min(max(CANDIDATES_EACH * wanted, FEWEST_CANDIDATES), MOST_CANDIDATES)


def by_risk(risk: Risk, pool: Sequence[Problem]) -> list[tuple[Problem, float]]:
    """Return each problem with its risk, hardest first."""
    risks = risk.of(pool, pd.DataFrame(index=range(len(pool))))
    return [(pool[index], risks[index]) for index in np.argsort(-risks, kind="stable")]


def hardest(risk: Risk, known: Sequence[Problem], n: int, seed: int) -> list[Problem]:
    """Return the `n` new problems of the `known` shapes that have the most risk, hardest first."""
    pool = candidates(Counter(map(Shape.of, known)), pool_size(n), known, stream("hard", seed))
    if len(pool) < n:
        raise InputError(
            f"Only {len(pool):,} new problems of these shapes were found. Ask for no more."
        )
    return [problem for problem, _ in by_risk(risk, pool)[:n]]


def hard_and_easy(
    pool: Sequence[Problem], risks: np.ndarray, n: int, shapes: Collection[str]
) -> tuple[list[int], list[int]]:
    """Return the indices of up to `n` hard and as many easy problems, paired by their shape.

    A shape gets as large a share of them as its text has of `shapes`, and at most its extreme
    quarters.
    """
    table = pd.DataFrame({"text": [Shape.of(problem).text for problem in pool], "risk": risks})
    counts = Counter(shapes)
    bounds = np.round(n * np.cumsum([0, *counts.values()]) / counts.total()).astype(int)
    wanted = dict(zip(counts, np.diff(bounds).tolist(), strict=True))
    hard, easy = [], []
    for text, alike in table.sort_values("risk", kind="stable").groupby("text"):
        size = min(wanted.get(str(text), 0), len(alike) // 4)
        hard += alike.index[len(alike) - size :].tolist()
        easy += alike.index[:size].tolist()
    return hard, easy
