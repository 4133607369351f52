"""Whether the linearity score says anything about success that simpler scores do not."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import SplineTransformer

from arithlens.repair.statistics.repairability import auc_summary, within_auc
from arithlens.repair.statistics.robustness import CELL
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import auc, resample, summaries

BASELINES = ["error_length", "logit_change", "margin"]
FOLDS = 5
# Combining scores needs this many items with a right prompt, and as many with a wrong one.
FEWEST = 10
Draws = dict[str, np.ndarray]


def _combined(rows: pd.DataFrame, scores: list[str]) -> np.ndarray:
    """Each prompt's log odds of success, fitted on other items from the rate and `scores`.

    Splines of their ranks take up any monotone bend, which would else be credited to a new score.
    """
    ranks = rows[["rate", *scores]].rank(pct=True).to_numpy()
    return np.asarray(
        cross_val_predict(
            LogisticRegression(C=10, solver="newton-cholesky"),
            SplineTransformer(n_knots=4, degree=2).fit_transform(ranks),
            rows.correct.to_numpy(),
            groups=rows["item"].to_numpy(),
            cv=GroupKFold(FOLDS),
            method="decision_function",
        )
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
    """Each `predictor`'s AUC, pooled and within a rate, and the linearity score's paired lead.

    The predictor `all three` is the rivals and the rate together, on corrupted prompts. The lead
    over it is what they gain when the linearity score joins them.
    """

    def contest(rows: pd.DataFrame, name: str, own: Draws, linearity: Draws) -> Row:
        leads = {f"lead_{kind}": linearity[kind] - own[kind] for kind in own}
        counts = {"n": len(rows), "n_correct": int(rows.correct.sum())}
        return {
            "predictor": name,
            **counts,
            **auc_summary("pooled", own["pooled"], rows),
            **auc_summary("within", own["within"], rows[rows.rate > 0]),
            **summaries(leads),
            **draw_columns(leads, "lead_within"),
        }

    def contests(rows: pd.DataFrame) -> Iterator[Row]:
        linearity = _aucs(rows, rows.score.to_numpy())
        yield contest(rows, "linearity", linearity, linearity)
        for name in BASELINES:
            yield contest(
                rows, name.replace("_", " "), _aucs(rows, rows[name].to_numpy()), linearity
            )
        rows = rows[rows.rate > 0]
        if _can_be_combined(rows):
            both = (_aucs(rows, _combined(rows, own)) for own in (BASELINES, [*BASELINES, "score"]))
            yield contest(rows, "all three", *both)

    return tabulate(scores, [*CELL, "layer"], contests)
