"""The verdicts in brief: one outcome per claim, over the models that tested it."""

import pandas as pd

from arithlens.report.claim_list import OURS

OUTCOMES = ["holds", "mixed", "differs", "inconclusive", "not run"]


def outcome(verdicts: pd.Series) -> str:
    """`holds` and `differs` mean that some model shows it and none shows the opposite."""
    seen = set(verdicts)
    if {"holds", "differs"} <= seen:
        return "mixed"
    return next(name for name in OUTCOMES if name in seen)


def outcomes(claims: pd.DataFrame) -> pd.DataFrame:
    """A row per claim. `qualified` marks one that holds somewhere, with a control against it.

    The claims that the study adds to a paper's are filed apart, as `repair (ours)`.
    """
    paper = claims.paper.mask(claims.section == OURS, claims.paper + f" ({OURS})")
    flagged = claims.assign(qualified=claims.control.notna(), paper=paper)
    return flagged.groupby(["paper", "id", "claim"], sort=False, as_index=False).agg(
        outcome=("verdict", outcome), qualified=("qualified", "any")
    )


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    """Claims by paper and outcome."""
    each = outcomes(claims)
    return pd.crosstab(each.paper, each.outcome).reindex(
        index=each.paper.unique(), columns=OUTCOMES, fill_value=0
    )
