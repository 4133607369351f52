"""Deciding each claim, for each model, from the tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.report.claim_list import PAPERS, Claim, Identity, Test
from arithlens.settings.study import ADDERS, OTHER_STEP, UNTRAINED
from arithlens.tables import blank_noted, of_task
from arithlens.workflow.declarations import Table, with_intervals

COLUMNS = [
    "id",
    "paper",
    "claim",
    "model",
    "paper_value",
    "value",
    "ci_low",
    "ci_high",
    "verdict",
    "basis",
    "control",
    "note",
    "section",
    "statistic",
    "criterion",
    "n",
    "readings",
]
STUDIES = {"repair": ("trained", "pretrained"), "named": ("trained", "pretrained", "addition")}
STAND_IN = {
    "holds": "The value is within the paper's range, but the number belongs to another model.",
    "differs": "The value is outside the paper's range, but the number belongs to another model.",
    "inconclusive": "The number belongs to another model.",
}


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are NaN for a statistic that has no interval."""

    value: float
    low: float
    high: float
    # The smallest sample among the rows that it is made from.
    n: float = np.nan

    def __sub__(self, other: "Estimate") -> "Estimate":
        """As if the two were independent, which is cautious for the paired ones."""
        value = self.value - other.value
        below = np.hypot(self.value - self.low, other.high - other.value)
        above = np.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above, np.fmin(self.n, other.n))

    def verdict(self, within: tuple[float, float]) -> str:
        low, high = (
            (self.value, self.value)
            if np.isnan([self.low, self.high]).all()
            else (self.low, self.high)
        )
        if high < within[0] or low > within[1]:
            return "differs"
        # A range from zero to one or beyond asks for a sign, which touching zero does not show.
        signless = max(map(abs, within)) >= 1 and (within[0] == low == 0 or within[1] == high == 0)
        return "holds" if within[0] <= low <= high <= within[1] and not signless else "inconclusive"


@dataclass(frozen=True)
class Judge:
    tables: Callable[[str], pd.DataFrame]
    declared: Mapping[str, Table]
    models: Sequence[Identity]

    def _rows(self, test: Test, who: Identity, rows: str | None) -> pd.DataFrame:
        table = self.tables(test.table).reindex(columns=self.declared[test.table].all_columns)
        table = table[table.model == who.model]
        if who.task and not test.any_task:
            table = of_task(table, who.task)
        if "layer" in table:
            table = table.assign(
                depth=(table.layer + 1) / table.get("layers", table.layer.max() + 1)
            )
        return table.query(rows) if rows else table

    def _cells(self, test: Test, who: Identity, statistic: str, rows: str | None) -> list[Estimate]:
        if statistic not in self.tables(test.table):
            return []
        table, declared = self._rows(test, who, rows), self.declared[test.table]
        if statistic in declared.void_if_noted.split():
            table = blank_noted(table, [statistic])
        cells = table.reindex(
            columns=[*with_intervals([statistic]), declared.sizes.get(statistic, "n")]
        )
        return [Estimate(*row) for row in cells.astype(float).to_numpy()]

    def decide(self, test: Test, who: Identity) -> tuple[Estimate, str] | None:
        """None if the test's rows were not produced. Several rows are averaged, bounds and all."""
        terms = [self._cells(test, who, test.statistic, test.rows)]
        if minus := test.minus:
            reading = OTHER_STEP * who.model.endswith(OTHER_STEP)
            others = (
                [
                    _twin(m, reading)
                    for m in self.models
                    if (m.source, m.study) == (minus.source, who.study)
                ]
                if minus.source
                else [who]
            )
            terms.append(
                self._cells(
                    test, others[0], minus.statistic or test.statistic, minus.rows or test.rows
                )
                if others
                else []
            )
        if not all(terms):
            return None
        fewest = _fewest([cell for cells in terms for cell in cells])
        terms = [[cell for cell in cells if not np.isnan(cell.value)] for cells in terms]
        if not all(terms):
            return Estimate(np.nan, np.nan, np.nan, fewest), "inconclusive"
        estimate = _mean(terms[0]) - _mean(terms[1]) if minus else _mean(terms[0])
        if not test.every:
            return estimate, estimate.verdict(test.within)
        verdicts = {cell.verdict(test.within) for cell in terms[0]}
        low, high = min(c.low for c in terms[0]), max(c.high for c in terms[0])
        envelope = Estimate(estimate.value, low, high, estimate.n)
        return envelope, next(v for v in ("differs", "inconclusive", "holds") if v in verdicts)

    def _controls(self, claim: Claim, who: Identity) -> Iterator[str]:
        for control in claim.controls:
            changes = {
                name: value
                for name in ("statistic", "rows", "minus", "within")
                if (value := getattr(control, name))
            }
            model = _twin(who, UNTRAINED * control.untrained)
            result = self.decide(claim.test.model_copy(update=changes), model)
            if result is not None and (result[1] == "holds") == (control.when == "holds"):
                yield control.says

    def _beside(self, claim: Claim, who: Identity, rows: str | None) -> str:
        if not claim.beside:
            return ""
        values = self._rows(claim.test, who, rows).groupby("family")[claim.beside].first()
        listed = ", ".join(f"{family} {value:.3g}" for family, value in values.items())
        return f"{claim.beside.replace('_', ' ').capitalize()}: {listed}."

    def _readings(self, claim: Claim, who: Identity) -> Iterator[str]:
        """The verdict and value under each other reading that was run."""
        tests = [(name, rows, who) for name, rows in claim.readings.items()]
        if who.study == "pretrained":
            tests.append(("other step", claim.test.rows or "", _twin(who, OTHER_STEP)))
        for name, rows, model in tests:
            if result := self.decide(claim.test.model_copy(update={"rows": rows}), model):
                estimate, verdict = result
                if claim.number and _basis(claim, who) == "stand-in":
                    verdict = "inconclusive"
                value = "" if np.isnan(estimate.value) else f" ({estimate.value:.3g})"
                said = f"{name.capitalize()}: {verdict}{value}. {self._beside(claim, model, rows)}"
                yield said.strip()

    def rows(self, claim: Claim, with_absent: bool) -> Iterator[dict[str, object]]:
        studies = STUDIES.get(claim.models, (claim.models,))
        models = [
            m
            for m in self.models
            if m.study in studies and (claim.models != "named" or m.source in claim.of)
        ]
        for who in models:
            basis = _basis(claim, who)
            row: dict[str, object] = {"model": who.model, "basis": basis}
            result = self.decide(claim.test, who)
            if result is None:
                yield row | {
                    "verdict": "not run",
                    "note": "The config gives this model no such analysis, or it had too few rows.",
                }
                continue
            estimate, verdict = result
            row |= {
                "value": estimate.value,
                "ci_low": estimate.low,
                "ci_high": estimate.high,
                "n": estimate.n,
            }
            if verdict == "holds":
                row["control"] = " ".join(self._controls(claim, who))
            if np.isnan(estimate.value):
                row["note"] = "Too few errors or rows to estimate it, or no curve fits them."
            elif claim.number and basis == "stand-in":
                row["note"], verdict = STAND_IN[verdict], "inconclusive"
            elif np.isnan(estimate.low):
                row["note"] = "This statistic has no interval; the verdict is on its value."
            note = f"{row.get('note', '')} {self._beside(claim, who, claim.test.rows)}".strip()
            readings = " ".join(self._readings(claim, who))
            yield row | {"verdict": verdict, "note": note or None, "readings": readings or None}
        if with_absent:
            for source in claim.paper_models:
                if source not in [m.source for m in models]:
                    yield {
                        "model": source,
                        "verdict": "not run",
                        "basis": "as in the paper",
                        "note": "The paper's own model is not in this run.",
                    }


def _twin(who: Identity, ending: str) -> Identity:
    return who.model_copy(update={"model": who.model + ending})


def _basis(claim: Claim, who: Identity) -> str:
    if not claim.is_the_papers:
        return "our own claim" if claim.paper in PAPERS else "your own claim"
    if who.source not in claim.paper_models or who.model in ADDERS:
        return "stand-in"
    return "as in the paper" if who.full_scale else "smaller scale"


def _mean(cells: Sequence[Estimate]) -> Estimate:
    value, low, high = np.mean([(cell.value, cell.low, cell.high) for cell in cells], axis=0)
    return Estimate(value, low, high, _fewest(cells))


def _fewest(cells: Sequence[Estimate]) -> float:
    return float(np.fmin.reduce([cell.n for cell in cells]))


def _statistic(test: Test) -> str:
    def term(statistic: str, rows: str | None, source: str | None = None) -> str:
        return statistic + (f" where {rows}" if rows else "") + (f" for {source}" if source else "")

    text = f"{test.table}: {term(test.statistic, test.rows)}"
    if minus := test.minus:
        text += f", minus {term(minus.statistic or test.statistic, minus.rows, minus.source)}"
    return text


def claim_table(claims: Sequence[Claim], judge: Judge, with_absent: bool = True) -> pd.DataFrame:
    """`with_absent` adds a `not run` row for each of a paper's own models that was not run."""
    rows = [
        {
            **claim.model_dump(include={"id", "paper", "claim", "paper_value", "section"}),
            "statistic": _statistic(claim.test),
            "criterion": "within [{:g}, {:g}]".format(*claim.test.within)
            + " in every cell" * claim.test.every,
            **row,
        }
        for claim in claims
        for row in judge.rows(claim, with_absent)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"n": "Int64"})
