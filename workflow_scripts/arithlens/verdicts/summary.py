"""The verdicts in brief: one outcome per claim, over the models that tested it."""

import pandas as pd

from arithlens.spec.claims import OURS

WITHDRAWN = "withdrawn"
UNTESTED = [WITHDRAWN, "not testable", "not run"]
VERDICTS = ["holds", "differs", "depends", "uninformative", "inconclusive", *UNTESTED]
OUTCOMES = ["holds in all", "holds in some", "mixed", *VERDICTS[1:]]


def outcome(verdicts: pd.Series) -> str:
    """Summarise a claim's verdicts over the models that could test it.

    `mixed` means that it holds in one model and differs in another.
    """
    seen = set(verdicts)
    if "holds" not in seen:
        return next(name for name in VERDICTS if name in seen)
    if "differs" in seen:
        return "mixed"
    return "holds in all" if seen <= {"holds", *UNTESTED} else "holds in some"


def in_how_many(verdicts: pd.Series) -> str:
    """Return a count such as `holds in 2 of 3`, for the first of `VERDICTS` that occurs."""
    first = next(name for name in VERDICTS if name in set(verdicts))
    tested = (~verdicts.isin(UNTESTED)).sum()
    return f"{first} in {(verdicts == first).sum()} of {tested}" if tested else first


def outcomes(claims: pd.DataFrame) -> pd.DataFrame:
    """Return a row per claim. `qualified` marks one that holds with a control against it.

    The claims that the study adds to a paper's are filed apart, as `repair (ours)`.
    """
    paper = claims.paper.mask(claims.section == OURS, claims.paper + f" ({OURS})")
    flagged = claims.assign(qualified=claims.control.notna(), paper=paper)
    return flagged.groupby(["paper", "id", "claim"], sort=False, as_index=False).agg(
        outcome=("verdict", outcome), count=("verdict", in_how_many), qualified=("qualified", "any")
    )


def tally(claims: pd.DataFrame) -> pd.DataFrame:
    """Count the claims by paper and outcome."""
    each = outcomes(claims)
    return pd.crosstab(each.paper, each.outcome).reindex(
        index=each.paper.unique(), columns=OUTCOMES, fill_value=0
    )
