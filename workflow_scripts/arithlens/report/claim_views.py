"""What the report says of each claim: its test in words, its intervals drawn, and a finding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from arithlens.report.readable import number, readable, with_interval
from arithlens.settings.names import SEQUENCE
from arithlens.spec.claims import Claim
from arithlens.verdicts.summary import UNTESTED, VERDICTS, outcomes

MOST_CELLS = 60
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
    every = ", in every cell" * claim.test.every
    return f"We measure {measure}. The claim needs it {range_in_words(*claim.test.within)}{every}."


def _axis(rows: pd.DataFrame, within: tuple[float, float]) -> tuple[float, float]:
    """It spans the intervals and the range's nearest bound, with room to show an open end."""
    seen = rows[["value", "ci_low", "ci_high"]].to_numpy(float).flatten()
    seen = np.array([*seen, *within])
    seen = seen[np.isfinite(seen)]
    low, high = (seen.min(), seen.max()) if len(seen) else (0, 1)
    margin = 0.08 * (high - low or 1)
    return low - margin, high + margin


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def finding(claim: Claim, rows: pd.DataFrame) -> str:
    """Where it holds, and its statistic in the first model that could test it."""
    rows = rows.assign(model=rows.model.replace({SEQUENCE: "the sequence model"}))
    parts = [
        f"{VERBS[verdict]} in {_listed(list(own))}"
        for verdict in VERDICTS[:-1]
        if len(own := rows.model[rows.verdict == verdict])
    ]
    said = f"It {'; it '.join(parts)}."
    valued = rows[rows.value.notna() & ~rows.verdict.isin(UNTESTED)]
    if valued.empty or not claim.measures:
        return said
    first = valued.iloc[0]
    value = with_interval(first.value, first.ci_low, first.ci_high)
    where = "There" if len(rows[rows.verdict != "not run"]) == 1 else f"In {first.model}"
    return f"{said} {where}, {claim.measures}: {value}."


def claim_views(
    claims: Sequence[Claim], verdicts: pd.DataFrame, cells: pd.DataFrame
) -> list[dict[str, Any]]:
    declared, views = {claim.id: claim for claim in claims}, []
    for brief in outcomes(verdicts).to_dict("records"):
        claim, rows = declared[brief["id"]], verdicts[verdicts.id == brief["id"]]
        low, high = _axis(rows, claim.test.within)

        def place(value: float, low: float = low, high: float = high) -> float:
            """In percent of the axis."""
            return round(float(np.clip(100 * (value - low) / (high - low), 0, 100)), 1)

        models = []
        for row in rows.astype(object).where(rows.notna(), None).to_dict("records"):
            marks = [row["value"], row["ci_low"], row["ci_high"]]
            sizes = {"n = {}": row["n"], "trained on {}": row["n_train"], "{} seeds": row["seeds"]}
            sizes = {words: own for words, own in sizes.items() if (words, own) != ("{} seeds", 1)}
            row["shown"] = with_interval(*marks)
            row["sizes"] = ", ".join(k.format(number(v)) for k, v in sizes.items() if v is not None)
            if row["value"] is not None:
                row["places"] = [place(row["value"] if own is None else own) for own in marks]
            models.append(row)
        own = cells[cells.id == claim.id].drop(columns="id") if len(cells) else cells
        views.append(
            {
                **brief,
                "declared": claim,
                "words": in_words(claim),
                "finding": finding(claim, rows),
                "range": list(map(place, claim.test.within)),
                "rows": models,
                "cells": readable(own, "model reading seed cell value n verdict", MOST_CELLS),
            }
        )
    return views
