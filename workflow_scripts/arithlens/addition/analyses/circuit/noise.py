"""The noise as a function of the digits, and how well it tells sums of equal potential apart.

The function is a linear model of the logit gap. Its terms come in groups, which are added in turn.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV

from arithlens.addition.carry.rows import Reader, column_digits, digit_below, logit_gap
from arithlens.arithmetic.columns import carry, carry_potential
from arithlens.arithmetic.problems import operands_of
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import (
    auc_counts,
    gain_summary,
    mean_summary,
    resample,
    share_summary,
    unit_means,
)

TERMS = (
    "the potential",
    "each operand's weight, by place",
    "each digit's own value",
    "the digits before shift the weights",
)
WHOLE, TREES = TERMS[-1], "boosted trees"
PENALTIES = np.logspace(-1, 3, 9)
# Potentials count as equal if they agree in this many decimals.
DECIMALS = 1e-2


def _terms(operands: np.ndarray, place: np.ndarray, places: list[int]) -> list[pd.DataFrame]:
    """Return the features of each group of `TERMS`. `imbalance` is a less b in the next column."""
    before, nexts, seconds = (column_digits(operands, place, column) for column in (0, 1, 2))
    imbalance, potential = (nexts[:, 0] - nexts[:, 1]) / 10, carry_potential(operands, place) - 1
    by_place = {"1": place * 0 + 1, "potential - 1": potential, "imbalance": imbalance}
    by_place |= {f"second column of {name}": seconds[:, i] / 10 for i, name in enumerate("ab")}
    digits = list(product(enumerate("ab"), range(10)))
    groups = [
        {"potential - 1": potential},
        {f"place {p}: {name}": x * (place == p) for p in places for name, x in by_place.items()},
        {f"next digit of {name} is {d}: 1": nexts[:, i] == d for (i, name), d in digits},
        {
            f"own digit of {name} is {d}: {term}": x * (before[:, i] == d)
            for (i, name), d in digits
            for term, x in (("1", 1), ("imbalance", imbalance))
        },
    ]
    return [pd.DataFrame(group, dtype=float) for group in groups]


@dataclass(frozen=True)
class NoiseFunction:
    """A fit of the logit gap from the first `groups` of terms."""

    places: list[int]
    groups: int
    ridge: RidgeCV

    @classmethod
    def fit(cls, rows: pd.DataFrame, groups: int = len(TERMS)) -> "NoiseFunction":
        function = cls(np.unique(rows.place).tolist(), groups, RidgeCV(PENALTIES))
        function.ridge.fit(function.features(*digits_of(rows)), rows.gap)
        return function

    def features(self, operands: np.ndarray, place: np.ndarray) -> pd.DataFrame:
        return pd.concat(_terms(operands, place, self.places)[: self.groups], axis=1)

    def gap(self, operands: np.ndarray, place: np.ndarray) -> np.ndarray:
        return np.asarray(self.ridge.predict(self.features(operands, place)))

    def table(self) -> pd.DataFrame:
        terms = ["1", *self.ridge.feature_names_in_]
        return pd.DataFrame({"term": terms, "logits": [self.ridge.intercept_, *self.ridge.coef_]})


def digits_of(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return operands_of(rows.expression), rows.place.to_numpy()


def misses(gap: np.ndarray | pd.Series, carries: np.ndarray | pd.Series) -> np.ndarray:
    """Return whether a logit gap favours the wrong carry."""
    return np.asarray((gap > 0) != (carries > 0))


def matched_auc(rows: pd.DataFrame, predicted_gap: np.ndarray) -> dict[str, float]:
    """Return how often a missed carry is called riskier than a right one of equal potential."""
    risk = np.where(rows.carry > 0, -1, 1) * predicted_gap
    missed, weights = misses(rows.gap, rows.carry), resample(rows.problem)
    alike = rows.groupby((rows.potential / DECIMALS + 1e-6).astype(int)).indices.values()
    wins, pairs = np.sum([auc_counts(weights[:, i], risk[i], missed[i]) for i in alike], axis=0)
    with np.errstate(invalid="ignore"):
        return share_summary("auc", wins / pairs, int(missed.sum()))


def auc_rows(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[Row]:
    """Yield the held-out AUC as each group of terms is added, and that of boosted trees."""
    sizes = {"n": len(test), "errors": int(misses(test.gap, test.carry).sum())}
    for groups, name in enumerate(TERMS, 1):
        function = NoiseFunction.fit(train, groups)
        predicted, terms = function.gap(*digits_of(test)), function.ridge.n_features_in_
        yield {"predictor": name, **sizes, "terms": terms, **matched_auc(test, predicted)}

    def nearby(rows: pd.DataFrame) -> np.ndarray:
        digits = [column_digits(*digits_of(rows), column) for column in range(4)]
        return np.c_[*digits, rows.place, rows.length, rows.potential, rows.raw_sum]

    trees = HistGradientBoostingRegressor(random_state=0).fit(nearby(train), train.gap)
    yield {"predictor": TREES, **sizes, **matched_auc(test, trees.predict(nearby(test)))}


def rearranged(problem: np.ndarray, place: int) -> np.ndarray:
    """Return each sum whose columns have the same totals, shared out anew in two of them.

    Those are the digit's own column and the next. The answer and every potential stay the same.
    """
    found, least = problem[None], 10 ** (len(str(problem[0])) - 1)
    for at in (place, place - 1):
        first, second = problem // 10**at % 10
        moved = np.arange(-min(first, 9 - second), min(second, 9 - first) + 1) * 10**at
        found = (found[:, None] + moved[:, None] * [1, -1]).reshape(-1, 2)
    return np.asarray(found[found.min(1) >= least])


def written_pairs(
    function: NoiseFunction, rows: pd.DataFrame, count: int, read: Reader
) -> list[Row]:
    """Write pairs of sums with one answer, of which one should miss a carry, and ask them.

    Of the rows, which are new to the function, those whose pair it tells apart best are used.
    """
    candidates = []
    for problem, place in zip(*digits_of(rows), strict=True):
        sums = rearranged(problem, place)
        places = np.full(len(sums), place)
        risk = np.where(carry(sums, places) > 0, -1, 1) * function.gap(sums, places)
        candidates.append(
            (min(risk.max(), -risk.min()), place, sums[[risk.argmax(), risk.argmin()]])
        )
    table = pd.DataFrame(candidates, columns=["margin", "place", "sums"])
    table = table.assign(problem=rows.problem.to_numpy()).sort_values("margin", ascending=False)
    table = table[table.margin > 0].drop_duplicates("problem")[:count]
    if table.empty:
        return []
    sums, places = np.vstack(table.sums.tolist()), table.place.to_numpy().repeat(2)
    gaps = logit_gap(read(sums, places), digit_below(sums, places))
    missed = misses(gaps, carry(sums, places)).reshape(-1, 2).astype(float)
    swapped = np.where(np.arange(len(table))[:, None] % 2, missed[:, ::-1], missed)
    return [
        {"labels": labels, "n": len(table)}
        | mean_summary("risky", table.problem, outcomes[:, 0])
        | mean_summary("safe", table.problem, outcomes[:, 1])
        | gain_summary("gain", unit_means(table.problem, -np.diff(outcomes)[:, 0]), len(table))
        for labels, outcomes in (("as written", missed), ("every other pair swapped", swapped))
    ]
