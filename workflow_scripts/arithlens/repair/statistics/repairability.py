"""Whether the linearity residual tells prompts that are repaired from those that are not."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from arithlens.repair.statistics.robustness import CONDITION
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import (
    auc,
    auc_counts,
    correlation,
    resample,
    share_summary,
    summaries,
    summary,
    unit_means,
)


def linearity_scores(linearity: pd.DataFrame) -> pd.DataFrame:
    """Return a row per prompt and layer, whose `score` is minus the residual at a full step.

    The baselines `error_length` and `logit_change` are negated too, so that a high value predicts
    success, as it does in `margin`. Each is an RMS over the target's tokens.
    """
    full = linearity[linearity.alpha == 1]
    keys = ["example", "item", *CONDITION, "rate", "correct", "margin", "layer"]
    sizes = full[["error_length"]].assign(
        score=full.actual - full.predicted, logit_change=full.actual
    )
    squares = (sizes**2).groupby([full[key] for key in keys], sort=False)
    return (-(squares.mean() ** 0.5)).reset_index()


def within_auc(weights: np.ndarray, rows: pd.DataFrame, score: ArrayLike) -> np.ndarray:
    """Return the AUC over the pairs of a right and a wrong prompt that share a rate above 0."""
    levels = [(rows.rate == rate).to_numpy() for rate in rows.rate.unique() if rate > 0]
    wins, pairs = np.sum(
        [auc_counts(weights[:, at], np.asarray(score)[at], rows.correct[at]) for at in levels],
        axis=0,
    )
    return np.asarray(wins / np.where(pairs > 0, pairs, np.nan))


def auc_summary(name: str, draws: np.ndarray, rows: pd.DataFrame) -> dict[str, float]:
    """Return an AUC's summary. It rests on the fewer of the right and the wrong items."""
    items = rows.groupby("correct")["item"].nunique()
    return share_summary(name, draws, items.min() if len(items) == 2 else 0)


def auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the AUC pooled over rates, within rates, and of the rate alone."""

    def row(group: pd.DataFrame) -> Iterator[Row]:
        weights = resample(group["item"])
        pooled = auc(weights, group.score, group.correct)
        by_rate = auc(weights, -group.rate, group.correct)
        within = within_auc(weights, group, group.score)
        draws = {"pooled": pooled, "within": within, "over_rate": pooled - by_rate}
        yield {
            "n": len(group),
            "n_correct": int(group.correct.sum()),
            **auc_summary("pooled", pooled, group),
            **auc_summary("within", within, group[group.rate > 0]),
            **auc_summary("rate_alone", by_rate, group),
            **summary("over_rate", pooled - by_rate),
            **draw_columns(draws, "pooled within over_rate"),
        }

    return tabulate(scores, [*CONDITION, "layer"], row)


def auc_peaks(scores: pd.DataFrame) -> dict[Hashable, np.ndarray]:
    """Return, by condition, the layer of the best pooled AUC in each resample, or else NaN."""
    peaks: dict[Hashable, np.ndarray] = {}
    for labels, condition in scores.groupby(CONDITION):
        aucs = pd.DataFrame(
            {
                layer: auc(resample(rows["item"]), rows.score, rows.correct)
                for layer, rows in condition.groupby("layer")
            }
        )
        peaks[labels] = aucs.dropna(how="all").idxmax(axis=1).reindex(aucs.index).to_numpy(float)
    return peaks


def pairwise_auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the AUC of right prompts at one rate against wrong at another, families pooled."""

    def rows(group: pd.DataFrame) -> Iterator[Row]:
        weights, score = resample(_units(group)), group.score.to_numpy()
        correct, rate = group.correct.to_numpy(), group.rate.to_numpy()
        for right in np.unique(rate):
            for wrong in np.unique(rate):
                at = np.flatnonzero(np.where(correct, rate == right, rate == wrong))
                counts = int(correct[at].sum()), int((~correct[at]).sum())
                draws = auc(weights[:, at], score[at], correct[at])
                yield {
                    "rate_correct": right,
                    "rate_incorrect": wrong,
                    "n_correct": counts[0],
                    "n_incorrect": counts[1],
                    **share_summary("auc", draws, min(counts)),
                }

    return tabulate(scores, ["regime", "layer"], rows)


def _units(rows: pd.DataFrame) -> np.ndarray:
    """Return an id for each item across families, since items are numbered within their family."""
    family, families = pd.factorize(rows.family, sort=True)
    return rows["item"].to_numpy() * len(families) + family


def residual_table(linearity: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the mean of |actual - predicted| per layer, step size and `keys`."""

    def row(group: pd.DataFrame) -> Iterator[Row]:
        yield {"n": len(group), **summary("residual", unit_means(group.unit, group.residual))}

    rows = linearity.assign(
        unit=_units(linearity), residual=(linearity.actual - linearity.predicted).abs()
    )
    return tabulate(rows, [*keys, "layer", "alpha"], row)


def _failure_ratio_within(full: pd.DataFrame) -> np.ndarray:
    """Return wrong prompts' residual over right ones', with each rate weighing the same in both.

    A rate counts by n_wrong * n_right / n, so one with a single outcome does not count.
    """
    residual, wrong, right = (full.actual - full.predicted).abs(), 0.0, 0.0
    mean = partial(unit_means, full["item"])
    for rate in full.rate.unique():
        at = full.rate == rate
        size, share = mean(at), mean(full.correct, at)
        wrong += np.nan_to_num(size * share * mean(residual * ~full.correct, at))
        right += np.nan_to_num(size * (1 - share) * mean(residual * full.correct, at))
    return np.asarray(np.divide(wrong, right))


def scaling_table(linearity: pd.DataFrame) -> pd.DataFrame:
    """Return how well the first-order prediction holds on corrupted prompts, over all layers.

    `pearson` is R between predicted and actual changes. `exponent` is the slope of log mean
    residual on log step size: 2 if second order is all that is missing. `failure_ratio` is the
    residual of wrong prompts over that of right ones, and `failure_ratio_within` the same within
    rates; `late_ratio` that of the later half of the layers, the last excepted, over the earlier
    half; `rate_ratio` that of the highest rate over the lowest.
    """

    def row(group: pd.DataFrame) -> Iterator[Row]:
        mean = partial(unit_means, group["item"], (group.actual - group.predicted).abs())
        alphas, full = np.unique(group.alpha), group.alpha == 1
        centred = np.log(alphas) - np.log(alphas).mean()
        late, is_last = group.layer >= group.layer.max() / 2, group.layer == group.layer.max()
        ratios = {
            "failure_ratio": (~group.correct, group.correct),
            "late_ratio": (late & ~is_last, ~late),
            "rate_ratio": (group.rate == group.rate.max(), group.rate == group.rate.min()),
        }
        with np.errstate(invalid="ignore", divide="ignore"):
            curves = np.log(np.column_stack([mean(group.alpha == alpha) for alpha in alphas]))
            draws = {
                "pearson": correlation(group["item"], group.predicted, group.actual),
                "failure_ratio_within": _failure_ratio_within(group[full]),
                "exponent": curves @ centred / (centred @ centred),
                **{name: mean(full & a) / mean(full & b) for name, (a, b) in ratios.items()},
            }
        prompts = group.drop_duplicates("example")
        counts = {"n": len(prompts), "n_correct": int(prompts.correct.sum())}
        yield {**counts, **summaries(draws), **draw_columns(draws, " ".join(draws))}

    return tabulate(linearity[linearity.rate > 0], CONDITION, row)
