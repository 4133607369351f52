"""Accuracy against the rate of corruption, and the numbers that summarise that curve."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata, spearmanr

from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import mean_summary, means, resample, share_summary, summary

# The columns that name an experimental condition.
CONDITION = ["family", "regime"]
# The early slope is fitted to the rates up to this one.
EARLY = 40


def accuracy_table(
    outcomes: pd.DataFrame, keys: Sequence[str] = (*CONDITION, "rate")
) -> pd.DataFrame:
    def row(group: pd.DataFrame) -> Iterator[Row]:
        yield {"n": len(group), **mean_summary("accuracy", group["item"], group.correct)}

    return tabulate(outcomes, keys, row)


def accuracy_curves(outcomes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the rates, and the accuracy at each in every resample of items: [resamples, rates]."""
    weights, rates = resample(outcomes["item"]), np.unique(outcomes.rate)
    masks = [(outcomes.rate == rate).to_numpy() for rate in rates]
    return rates, np.column_stack([means(weights[:, at], outcomes.correct[at]) for at in masks])


def tau50(rates: np.ndarray, accuracy: np.ndarray) -> float:
    """Return the rate at which accuracy first falls to 50 %: 0 if it starts there, inf if never."""
    fallen = np.flatnonzero(accuracy <= 0.5)
    if not len(fallen):
        return np.inf
    after = fallen[0]
    if after == 0:
        return 0.0
    segment = [after, after - 1]
    return float(np.interp(0.5, accuracy[segment], rates[segment]))


def early_slope(rates: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """Return the points of accuracy gained per point of corruption, by least squares."""
    early = rates <= EARLY
    if early.sum() < 2:
        return np.full(len(curves), np.nan)
    centred = rates[early] - rates[early].mean()
    return 100 * curves[:, early] @ centred / (centred @ centred)


def spearman(curves: np.ndarray) -> np.ndarray:
    """Return the rank correlation of each curve with the rate; NaN for a flat curve."""
    order = np.arange(curves.shape[1]) - (curves.shape[1] - 1) / 2
    ranks = rankdata(curves, axis=1) - (curves.shape[1] + 1) / 2
    with np.errstate(invalid="ignore"):
        return ranks @ order / (np.linalg.norm(ranks, axis=1) * np.linalg.norm(order))


def curve_summary(rates: np.ndarray, curves: np.ndarray, items: int) -> dict[str, object]:
    draws = {
        "rho": spearman(curves),
        "tau50": np.array([tau50(rates, curve) for curve in curves]),
        "mean_accuracy": curves.mean(1),
        "early_slope": early_slope(rates, curves),
    }
    return {
        **summary("rho", draws["rho"]),
        "rho_p": spearmanr(rates, curves[0]).pvalue if np.ptp(curves[0]) else np.nan,
        **summary("tau50", draws["tau50"]),
        "tau50_note": "beyond the sweep" if np.isinf(draws["tau50"][0]) else "",
        **share_summary("mean_accuracy", draws["mean_accuracy"], items),
        **summary("early_slope", draws["early_slope"]),
        **draw_columns(draws, "rho tau50 mean_accuracy early_slope"),
    }


def robustness_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    def row(group: pd.DataFrame) -> Iterator[Row]:
        items = group["item"].nunique()
        yield {"n": items, **curve_summary(*accuracy_curves(group), items)}

    return tabulate(outcomes, CONDITION, row)


def measure_of(prompts: pd.DataFrame) -> str:
    """Name what "correct" measures. With no target, it is agreement with the clean run."""
    return "accuracy" if prompts.target.iloc[0] else "agreement"


def uncorrupted(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return the null outcomes, in which an item fares at every rate as it does at rate 0."""
    keys = [*CONDITION, "item"]
    clean = outcomes[outcomes.rate == 0].groupby(keys, observed=True).correct.first()
    return outcomes.drop(columns="correct").join(clean, on=keys)
