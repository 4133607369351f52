"""Choosing the kinds of fault that a set of wrong answers needs, and their shares, by EM."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from arithlens.diagnosis.causes.chance import ANYTHING
from arithlens.diagnosis.causes.matches import Kind, Match
from arithlens.diagnosis.causes.names import DESCRIPTIONS, UNEXPLAINED, WRONG_DIGIT

# The log likelihood that a kind must gain to be kept, and that a cause must gain beyond its kinds.
# Together they are a one-sided test at about 1 in 4,000 for each kind that is tried.
KIND_COST, CAUSE_COST = 1.5, 4.5
# What a cause must gain besides if it rests on a few of many problems. One answer of a rare size
# is poorly predicted by chance, and so flatters any cause that happens to yield it.
FEW_PROBLEMS, RARE_SHARE, FEW_PROBLEMS_COST = 2.5, 0.1, 6.0
SHARES_TRIED = np.geomspace(0.001, 0.99, 14)
# The search ends once so many of the most promising kinds have each failed to gain.
PATIENCE = 8
LEAST_STEP, MOST_STEPS = 0.002, 300


class Mixture(NamedTuple):
    """The share of each kind, and the log likelihood less the costs of the kinds and causes."""

    shares: dict[Kind, float]
    score: float


class Likelihoods:
    """For each kind, the chance that it yields each wrong answer, up to a factor for each answer.

    `weights` are less than 1 for answers to the same problem.
    """

    def __init__(self, matches: Sequence[Sequence[Match]], weights: np.ndarray) -> None:
        self.weights = weights
        self.of_kind: dict[Kind, np.ndarray] = {}
        for row, found in enumerate(matches):
            for kind, chance in relative_chances(found).items():
                if kind not in self.of_kind:
                    self.of_kind[kind] = np.zeros(len(matches))
                self.of_kind[kind][row] = chance

    def fit(self, start: dict[Kind, float]) -> Mixture:
        chances = np.column_stack([self.of_kind[kind] for kind in start])
        shares, last = np.array(list(start.values())) / sum(start.values()), -np.inf
        for _ in range(MOST_STEPS):
            mixed = chances @ shares + 1e-300
            likelihood = float(self.weights @ np.log(mixed))
            if likelihood - last < LEAST_STEP:
                break
            shares, last = (
                shares * (self.weights / mixed @ chances) / self.weights.sum(),
                likelihood,
            )
        fitted = dict(zip(start, np.maximum(shares, 1e-9).tolist(), strict=True))
        return Mixture(fitted, likelihood - _cost(start))

    def promising(self, mixture: Mixture, barred: Collection[str]) -> list[tuple[Kind, float]]:
        """Return the kinds that would gain if they were added, best first, each with a share."""
        parts = [share * self.of_kind[kind] for kind, share in mixture.shares.items()]
        mixed = np.sum(parts, axis=0) + 1e-300
        found = []
        for kind, chances in self.of_kind.items():
            if kind in mixture.shares or kind.cause in barred:
                continue
            rows = np.flatnonzero(chances)
            ratios, weights = chances[rows] / mixed[rows], self.weights[rows]
            if weights @ np.minimum(ratios, 1e100) > self.weights.sum():
                gains = np.log(1 + np.outer(SHARES_TRIED, ratios - 1)) @ weights
                gains += np.log1p(-SHARES_TRIED) * (self.weights.sum() - weights.sum())
                found.append((gains.max(), kind, float(SHARES_TRIED[gains.argmax()])))
        return [(kind, share) for _, kind, share in sorted(found, key=lambda f: -f[0])]

    def grow(self, mixture: Mixture, barred: Collection[str] = ()) -> Mixture:
        """Add kinds one at a time while that raises the score, and drop those no longer needed."""
        failed: set[Kind] = set()
        while True:
            tried = [(k, share) for k, share in self.promising(mixture, barred) if k not in failed]
            for kind, share in tried[:PATIENCE]:
                larger = self.fit(mixture.shares | {kind: max(share, 0.05)})
                if larger.score > mixture.score:
                    mixture = larger
                    break
                failed.add(kind)
            else:
                break
        for kind in sorted(mixture.shares.keys() - {ANYTHING}, key=mixture.shares.__getitem__):
            smaller = self.without(mixture, [kind])
            mixture = smaller if smaller.score >= mixture.score else mixture
        return mixture

    def without(self, mixture: Mixture, kinds: Collection[Kind]) -> Mixture:
        return self.fit({k: share + 0.001 for k, share in mixture.shares.items() if k not in kinds})


def relative_chances(matches: Sequence[Match]) -> dict[Kind, float]:
    """Return each kind's chance of yielding one answer, as a share of the likeliest match's."""
    fewest = min(math.log(match.ways) for match in matches)
    chances: dict[Kind, float] = {}
    for match in matches:
        chance = math.exp(max(-600, fewest - math.log(match.ways)))
        chances[match.kind] = chances.get(match.kind, 0) + chance
    return chances


def _cost(kinds: Collection[Kind]) -> float:
    causes = {kind.cause for kind in kinds} - set(DESCRIPTIONS)
    return CAUSE_COST * len(causes) + sum(KIND_COST + math.log(kind.siblings) for kind in kinds)


def fit_mixture(
    matches: Sequence[Sequence[Match]], weights: np.ndarray
) -> tuple[dict[Kind, float], set[str]]:
    """Return the share of each kind that the answers need, and the causes that may be named."""
    table = Likelihoods(matches, weights)
    best = table.grow(table.fit({ANYTHING: 1.0}))

    def refit_without(barred: set[str]) -> Mixture:
        kinds = [kind for kind in best.shares if kind.cause in barred]
        return table.grow(table.without(best, kinds), barred)

    def extra_cost(cause: str) -> float:
        share = sum(share for kind, share in best.shares.items() if kind.cause == cause)
        # Small errors of any kind leave a few answers with one wrong digit.
        is_few = cause == WRONG_DIGIT or share * weights.sum() < FEW_PROBLEMS
        return FEW_PROBLEMS_COST if is_few and share < RARE_SHARE else 0.0

    # A cause that came early may only have stood in for others, or for chance.
    barred: set[str] = set()
    tested = set(DESCRIPTIONS)
    while untested := [k for k in best.shares if k.cause not in tested]:
        cause = min(untested, key=best.shares.__getitem__).cause
        tested.add(cause)
        if (other := refit_without(barred | {cause})).score + extra_cost(cause) >= best.score:
            best, barred = other, barred | {cause}
    named = {kind.cause for kind in best.shares} | {UNEXPLAINED}
    if WRONG_DIGIT in named:
        others = {kind.cause for kind in table.of_kind} - named
        gain = best.score - refit_without(others | {WRONG_DIGIT}).score
        if gain <= CAUSE_COST + extra_cost(WRONG_DIGIT):
            named.remove(WRONG_DIGIT)
    return best.shares, named
