"""A run's verdicts beside the reference's."""

from pathlib import Path

import pandas as pd

from arithlens.errors import InputError
from arithlens.io.storage import load_table
from arithlens.report.readable import with_interval
from arithlens.verdicts.summary import UNTESTED

# An uninformative test has passed; so has its null.
SIDES = {"holds": 1, "uninformative": 1, "differs": -1}
AGREED, CHANGED, REVERSED = "same", "changed", "reversed"


def _tested(folder: Path) -> pd.DataFrame:
    if not (path := folder / "claims.csv").is_file():
        raise InputError(f"{folder} has no claims.csv. Name a finished run, as in results/default.")
    claims = load_table(path).set_index(["id", "model"])
    return claims[~claims.verdict.isin(UNTESTED)]


def _with_value(row: pd.Series) -> str:
    return f"{row.verdict}: {with_interval(row.value, row.ci_low, row.ci_high)}".removesuffix(": ")


def compare_verdicts(run: Path, reference: Path) -> pd.DataFrame:
    """Return a row for each claim and model that both runs could test."""
    ours, theirs = _tested(run).align(_tested(reference), join="inner", axis=0)
    if ours.empty:
        raise InputError(f"{run} tests no claim in a model that {reference} has.")
    is_reversed = ours.verdict.map(SIDES) * theirs.verdict.map(SIDES) < 0
    outcome = (ours.verdict == theirs.verdict).map({True: AGREED, False: CHANGED})
    # This study's added claims have one basis in any model, so a model is judged by all its claims.
    stands_in = ours.basis.eq("stand-in") != theirs.basis.eq("stand-in")
    return pd.DataFrame(
        {
            "outcome": outcome.mask(is_reversed, REVERSED),
            "run": ours.apply(_with_value, axis=1),
            "reference": theirs.apply(_with_value, axis=1),
            "is_other_model": stands_in.groupby("model").transform("any"),
        }
    ).reset_index()


def in_words(compared: pd.DataFrame) -> str:
    lines = []
    for outcome in (REVERSED, CHANGED):
        if len(rows := compared[compared.outcome == outcome]):
            lines += [
                f"{outcome.capitalize()}:",
                rows.drop(columns=["outcome", "is_other_model"]).to_string(index=False),
                "",
            ]
    lines += [
        f"{model} is the paper's model in one run and a stand-in in the other, so they may differ."
        for model in compared.model[compared.is_other_model].unique()
    ]
    same, reversals = ((compared.outcome == name).sum() for name in (AGREED, REVERSED))
    counts = f"{same} the same, {len(compared) - same - reversals} changed, {reversals} reversed"
    return "\n".join([*lines, f"Verdicts that both runs reach: {counts}."])
