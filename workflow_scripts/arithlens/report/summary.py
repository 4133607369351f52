"""The verdicts in brief: one outcome per claim, over the models that tested it."""

import pandas as pd

OUTCOMES = ["holds", "mixed", "differs", "inconclusive", "not run"]


def outcome(verdicts: pd.Series) -> str:
    """`holds` and `differs` mean that some model shows it and none shows the opposite."""
    seen = set(verdicts)
    if {"holds", "differs"} <= seen:
        return "mixed"
    return next(name for name in OUTCOMES if name in seen)


def outcomes(claims: pd.DataFrame) -> pd.DataFrame:
    """A row per claim. `qualified` marks one that holds somewhere, with a control against it."""
    flagged = claims.assign(qualified=claims.control.notna())
    return flagged.groupby(["paper", "id", "claim"], sort=False, as_index=False).agg(
        outcome=("verdict", outcome), qualified=("qualified", "any")
    )


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    """Claims by paper and outcome."""
    each = outcomes(claims)
    return pd.crosstab(each.paper, each.outcome).reindex(
        index=each.paper.unique(), columns=OUTCOMES, fill_value=0
    )
