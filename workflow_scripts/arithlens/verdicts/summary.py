"""The verdicts as a reader meets them: supported, contradicted or undecided, with a reason."""

import pandas as pd

from arithlens.spec.claims import OURS, PAPERS

WITHDRAWN, NOT_RUN = "withdrawn", "not run"
UNTESTED = [WITHDRAWN, "not testable", NOT_RUN]
SUPPORTED, CONTRADICTED, UNDECIDED = ANSWERS = ("supported", "contradicted", "undecided")
DECIDED = {"holds": SUPPORTED, "differs": CONTRADICTED}
# How a note words the outcome of one test, such as that of a variant or of a null.
IN_WORDS = {
    "holds": "passes",
    "differs": "fails",
    "depends": "mixed",
    "inconclusive": "undecided",
    "not testable": "not testable",
}
# Why a claim is undecided, by its verdict in `claims.csv`.
REASONS = {
    "depends": "depends on the seed, variant or condition",
    "uninformative": "its null passes too",
    "inconclusive": "too little evidence",
    WITHDRAWN: "awaits a new run",
    "not testable": "cannot be tested in this model",
}


def with_answers(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Add each verdict's `answer` and `reason`. A test that was not run has neither."""
    answers = DECIDED | dict.fromkeys(REASONS, UNDECIDED)
    return verdicts.assign(
        answer=verdicts.verdict.map(answers), reason=verdicts.verdict.map(REASONS)
    )


def answer_counts(verdicts: pd.DataFrame) -> dict[str, int]:
    """Return how many rows from `with_answers` give each answer, without those that none gives."""
    counts = verdicts.answer.value_counts()
    return {answer: int(counts[answer]) for answer in ANSWERS if answer in counts}


def _tallied_as(row: pd.Series) -> str:
    if row.paper not in PAPERS:
        return f"Your own claims: {row.paper}"
    if row.section == OURS:
        return f"Our own claims on {row.paper}"
    models = "stand-ins" if row.basis == "stand-in" else "its own models"
    return f"The {row.paper} paper's claims, in {models}"


def tally(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Count the tests, of one claim in one model each, keeping stand-ins apart."""
    run = with_answers(verdicts).dropna(subset="answer")
    groups = pd.Series([_tallied_as(row) for _, row in run.iterrows()], run.index, str)
    counts = pd.crosstab(groups, run.answer)
    return counts.reindex(index=groups.unique(), columns=ANSWERS, fill_value=0)
