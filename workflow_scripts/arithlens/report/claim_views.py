"""What the report says of each claim: its test in words, and each model's interval, drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from arithlens.report.readable import number, readable, with_interval
from arithlens.spec.claims import OURS, Claim
from arithlens.verdicts.summary import answer_counts, with_answers

CONDITION_COLUMNS, MOST_CONDITIONS = "model reading seed cell value n answer", 60


def range_in_words(low: float, high: float) -> str:
    if np.isinf(high) or (low, high) == (0, 1):
        return f"above {number(low)}"
    if np.isinf(low) or (low, high) == (-1, 0):
        return f"below {number(high)}"
    return f"between {number(low)} and {number(high)}"


def measure_of(claim: Claim) -> str:
    return claim.measures or claim.test.statistic.replace("_", " ")


def _needs(claim: Claim) -> str:
    every = ", in every condition" if claim.test.every else ""
    return range_in_words(*claim.test.within) + every


def _axis(rows: pd.DataFrame, within: tuple[float, float]) -> tuple[float, float]:
    """Return axis limits that span the intervals and the range, with room to show an open end."""
    seen = rows[["value", "ci_low", "ci_high"]].to_numpy(float).flatten()
    seen = np.array([*seen, *within])
    seen = seen[np.isfinite(seen)]
    low, high = (seen.min(), seen.max()) if len(seen) else (0, 1)
    margin = 0.08 * (high - low or 1)
    return low - margin, high + margin


def _view(claim: Claim, rows: pd.DataFrame, conditions: pd.DataFrame) -> dict[str, Any]:
    low, high = _axis(rows, claim.test.within)

    def place(value: float) -> float:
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
    return {
        "id": claim.id,
        "claim": rows.claim.iloc[0],
        "group": f"{claim.paper} ({OURS})" if claim.section == OURS else claim.paper,
        "declared": claim,
        "counts": answer_counts(rows),
        "measure": measure_of(claim),
        "needs": _needs(claim),
        "range": list(map(place, claim.test.within)),
        "rows": models,
        "conditions": readable(conditions.drop(columns="id"), CONDITION_COLUMNS, MOST_CONDITIONS),
    }


def claim_views(
    claims: Sequence[Claim], verdicts: pd.DataFrame, conditions: pd.DataFrame
) -> dict[str, dict[str, Any]]:
    """Return what the page's template needs to show each claim, by its id."""
    declared, conditions = {claim.id: claim for claim in claims}, with_answers(conditions)
    return {
        str(name): _view(declared[str(name)], rows, conditions[conditions.id == name])
        for name, rows in with_answers(verdicts).groupby("id", sort=False)
    }
