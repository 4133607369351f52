"""What the report says of each claim: its test in words, its intervals drawn, and a finding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from arithlens.diagnosis.wording import listed
from arithlens.report.readable import number, readable, with_interval
from arithlens.settings.names import SEQUENCE
from arithlens.spec.claims import Claim
from arithlens.verdicts.summary import UNTESTED, VERDICTS, outcomes

CONDITION_COLUMNS, MOST_CONDITIONS = "model reading seed cell value n verdict", 60
VERBS = {
    "holds": "holds",
    "differs": "does not hold",
    "depends": "depends on the seed, reading or cell",
    "uninformative": "passes on the null too",
    "inconclusive": "is undecided",
    "withdrawn": "awaits a new run",
    "not testable": "cannot be tested",
}


def range_in_words(low: float, high: float) -> str:
    if np.isinf(high) or (low, high) == (0, 1):
        return f"above {number(low)}"
    if np.isinf(low) or (low, high) == (-1, 0):
        return f"below {number(high)}"
    return f"between {number(low)} and {number(high)}"


def in_words(claim: Claim) -> str:
    measure = claim.measures or claim.test.statistic.replace("_", " ")
    every = ", in every cell" if claim.test.every else ""
    return f"We measure {measure}. The claim needs it {range_in_words(*claim.test.within)}{every}."


def _axis(rows: pd.DataFrame, within: tuple[float, float]) -> tuple[float, float]:
    """Return axis limits that span the intervals and the range, with room to show an open end."""
    seen = rows[["value", "ci_low", "ci_high"]].to_numpy(float).flatten()
    seen = np.array([*seen, *within])
    seen = seen[np.isfinite(seen)]
    low, high = (seen.min(), seen.max()) if len(seen) else (0, 1)
    margin = 0.08 * (high - low or 1)
    return low - margin, high + margin


def finding(claim: Claim, rows: pd.DataFrame) -> str:
    """Say in which models a claim holds, and give its statistic in the first that tested it."""
    rows = rows.assign(model=rows.model.replace({SEQUENCE: "the sequence model"}))
    parts = [
        f"{VERBS[verdict]} in {listed(list(models))}"
        for verdict in VERDICTS[:-1]
        if len(models := rows.model[rows.verdict == verdict])
    ]
    sentence = f"It {'; it '.join(parts)}."
    valued = rows[rows.value.notna() & ~rows.verdict.isin(UNTESTED)]
    if valued.empty or not claim.measures:
        return sentence
    first = valued.iloc[0]
    value = with_interval(first.value, first.ci_low, first.ci_high)
    where = "There" if len(rows[rows.verdict != "not run"]) == 1 else f"In {first.model}"
    return f"{sentence} {where}, {claim.measures}: {value}."


def claim_views(
    claims: Sequence[Claim], verdicts: pd.DataFrame, conditions: pd.DataFrame
) -> list[dict[str, Any]]:
    """Return what the page's template needs to show each claim."""
    declared, views = {claim.id: claim for claim in claims}, []
    for summary in outcomes(verdicts).to_dict("records"):
        claim, rows = declared[summary["id"]], verdicts[verdicts.id == summary["id"]]
        low, high = _axis(rows, claim.test.within)

        def place(value: float, low: float = low, high: float = high) -> float:
            """Return a value's position along the axis, in percent."""
            return round(float(np.clip(100 * (value - low) / (high - low), 0, 100)), 1)

        models = []
        for row in rows.astype(object).where(rows.notna(), None).to_dict("records"):
            marks = [row["value"], row["ci_low"], row["ci_high"]]
            sizes = {"n = {}": row["n"], "trained on {}": row["n_train"], "{} seeds": row["seeds"]}
            sizes = {words: n for words, n in sizes.items() if (words, n) != ("{} seeds", 1)}
            row["shown"] = with_interval(*marks)
            row["sizes"] = ", ".join(k.format(number(v)) for k, v in sizes.items() if v is not None)
            if row["value"] is not None:
                row["places"] = [place(row["value"] if mark is None else mark) for mark in marks]
            models.append(row)
        details = conditions[conditions.id == claim.id].drop(columns="id")
        views.append(
            {
                **summary,
                "declared": claim,
                "words": in_words(claim),
                "finding": finding(claim, rows),
                "range": list(map(place, claim.test.within)),
                "rows": models,
                "conditions": readable(details, CONDITION_COLUMNS, MOST_CONDITIONS),
            }
        )
    return views
