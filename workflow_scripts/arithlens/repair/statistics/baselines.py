"""Whether the linearity score says anything about success that simpler scores do not."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import SplineTransformer

from arithlens.repair.statistics.repairability import auc_summary, within_auc
from arithlens.repair.statistics.robustness import CONDITION
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import auc, resample, summaries

BASELINES = ["error_length", "logit_change", "margin"]
FOLDS = 5
# Combining scores needs this many items with a right prompt, and as many with a wrong one.
FEWEST = 10
Draws = dict[str, np.ndarray]


def _combined(rows: pd.DataFrame, scores: list[str]) -> np.ndarray:
    """Return each prompt's log odds of success, fitted on other items from the rate and `scores`.

    Splines of their ranks absorb any monotone bend, which would else be credited to a new score.
    """
    ranks = rows[["rate", *scores]].rank(pct=True).to_numpy()
    return cross_val_predict(
        LogisticRegression(C=10, solver="newton-cholesky"),
        SplineTransformer(n_knots=4, degree=2).fit_transform(ranks),
        rows.correct.to_numpy(),
        groups=rows["item"].to_numpy(),
        cv=GroupKFold(FOLDS),
        method="decision_function",
    )


def _can_be_combined(rows: pd.DataFrame) -> bool:
    items = rows.groupby("correct")["item"].nunique()
    if len(items) < 2 or items.min() < FEWEST:
        return False
    folds = GroupKFold(FOLDS).split(rows, groups=rows["item"])
    return all(rows.correct.iloc[fitted].nunique() == 2 for fitted, _ in folds)


def _aucs(rows: pd.DataFrame, score: np.ndarray) -> Draws:
    weights = resample(rows["item"])
    return {"pooled": auc(weights, score, rows.correct), "within": within_auc(weights, rows, score)}


def baseline_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each `predictor`'s AUC, pooled and within a rate, and linearity's gain on it.

    The gains are paired, and are the columns `lead_*`. The predictor `all three` is the baselines
    and the rate together, on corrupted prompts. The gain on it is what they gain when the linearity
    score joins them.
    """

    def comparison(rows: pd.DataFrame, name: str, baseline: Draws, linearity: Draws) -> Row:
        gains = {f"lead_{kind}": linearity[kind] - baseline[kind] for kind in baseline}
        counts = {"n": len(rows), "n_correct": int(rows.correct.sum())}
        return {
            "predictor": name,
            **counts,
            **auc_summary("pooled", baseline["pooled"], rows),
            **auc_summary("within", baseline["within"], rows[rows.rate > 0]),
            **summaries(gains),
            **draw_columns(gains, "lead_within"),
        }

    def comparisons(rows: pd.DataFrame) -> Iterator[Row]:
        linearity = _aucs(rows, rows.score.to_numpy())
        yield comparison(rows, "linearity", linearity, linearity)
        for name in BASELINES:
            baseline = _aucs(rows, rows[name].to_numpy())
            yield comparison(rows, name.replace("_", " "), baseline, linearity)
        rows = rows[rows.rate > 0]
        if _can_be_combined(rows):
            fits = _combined(rows, BASELINES), _combined(rows, [*BASELINES, "score"])
            yield comparison(rows, "all three", *(_aucs(rows, fit) for fit in fits))

    return tabulate(scores, [*CONDITION, "layer"], comparisons)
