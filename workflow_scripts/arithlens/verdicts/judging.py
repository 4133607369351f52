"""Deciding each claim, for each model: its test under each reading, its null and its controls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from arithlens.settings.names import ADDERS
from arithlens.spec.claims import FLOOR, PAPERS, Claim, Identity, Test
from arithlens.verdicts.absence import why_not_run
from arithlens.verdicts.estimates import FEWEST, FEWEST_TO_REFUTE
from arithlens.verdicts.evidence import Evidence, Variant
from arithlens.verdicts.outcomes import Outcome, split
from arithlens.verdicts.summary import WITHDRAWN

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
    "seeds",
    "n_train",
    "null_test",
    "main",
]
CELL_COLUMNS = [
    "id",
    "model",
    "reading",
    "seed",
    "cell",
    "value",
    "ci_low",
    "ci_high",
    "n",
    "n_train",
    "verdict",
]
BOUNDS = {"low": "ci_low", "high": "ci_high"}
MAIN, ON_NULL = "main", "on the null"
STUDIES = {"repair": ("trained", "pretrained"), "named": ("trained", "pretrained", "addition")}
STAND_IN = {
    "holds": "The value is within the paper's range, but the number belongs to another model.",
    "differs": "The value is outside the paper's range, but the number belongs to another model.",
}
TOO_FEW_TO_REFUTE = (
    "The value is short of the range, but it rises with the sample, and a sample of under "
    f"{FEWEST_TO_REFUTE:,} cannot refute the claim."
)
PASSES_ON_NULL = "The test passes on its null too: {}."
CAUTIOUS = "Its table keeps no draws of some cells, so the interval is wider than one of 95 %."
Row = dict[str, object]
# A sentence by a claim's id and a model's name.
Remarks = Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class Judge:
    evidence: Evidence
    # Where the published seeds leave a claim open, and why a published verdict is withdrawn.
    left_open: Remarks = field(default_factory=dict)
    withdrawn: Remarks = field(default_factory=dict)

    def decide(self, test: Test, variant: Variant, keeps_floor: bool = False) -> Outcome | None:
        """Return a test's outcome over the model's seeds, or None if its rows were not produced."""
        seeds = [0] if variant.untrained else variant.who.seeds or [0]
        keeps_floor = keeps_floor or variant.untrained
        cells = {s: self.evidence.cells(test, replace(variant, seed=s), keeps_floor) for s in seeds}
        made = {seed: own for seed, own in cells.items() if own is not None}
        return Outcome(test, made) if made else None

    def _readings(self, claim: Claim, who: Identity) -> dict[str, Outcome]:
        """The main one, and each other one that was run."""
        ways = {MAIN: (claim.test, Variant(who))}
        for name, reading in claim.readings.items():
            changes = reading.model_dump(exclude_none=True)
            ways[name] = claim.test.model_copy(update=changes), Variant(who)
        if who.study == "pretrained":
            ways["other step"] = claim.test, Variant(who, other_step=True)
        found = {
            name: self.decide(test, variant, claim.keeps_floor)
            for name, (test, variant) in ways.items()
        }
        return {name: own for name, own in found.items() if own}

    def _null(self, claim: Claim, who: Identity) -> tuple[Outcome | None, str]:
        """A model without an untrained twin borrows another's, and the words say so.

        A pretrained model's comes before that of the sequence model, which reads other prompts.
        """
        if not (null := claim.on_null):
            return None, ""
        test = null.of(claim.test)
        if not null.untrained:
            return self.decide(test, Variant(who), claim.keeps_floor), null.name
        for other in (who, *sorted(self.evidence.models, key=lambda own: own.study == "trained")):
            if outcome := self.decide(test, Variant(other, untrained=True)):
                return outcome, null.name + f", in {other.model}" * (other.model != who.model)
        return None, null.name

    def _controls(self, claim: Claim, who: Identity) -> Iterator[str]:
        for control in claim.controls:
            changes = {
                name: value
                for name in ("statistic", "rows", "minus", "within")
                if (value := getattr(control, name))
            }
            test = claim.test.changed(**changes)
            outcome = self.decide(
                test, Variant(who, untrained=control.untrained), claim.keeps_floor
            )
            if outcome and (outcome.verdict == "holds") == (control.when == "holds"):
                yield control.says

    def _beside(self, claim: Claim, who: Identity, rows: str | None) -> str:
        if not claim.beside:
            return ""
        table = self.evidence.rows(claim.test, Variant(who, (who.seeds or [0])[0]), rows)
        values = table.groupby("family")[claim.beside].first()
        listed = ", ".join(f"{family} {value:.3g}" for family, value in values.items())
        return f"{claim.beside.replace('_', ' ').capitalize()}: {listed}."

    def judge(self, claim: Claim, who: Identity) -> tuple[Row, list[Row]]:
        """Its row of `claims.csv`, and its cells."""
        row: Row = {"model": who.model, "basis": _basis(claim, who)}
        if reason := self.withdrawn.get((claim.id, who.model)):
            return row | {"verdict": WITHDRAWN, "note": reason, "seeds": len(who.seeds) or None}, []
        if MAIN not in (readings := self._readings(claim, who)):
            note = why_not_run(self.evidence, claim.test, who)
            return row | {"verdict": "not run", "note": note}, []
        main, (null, null_name) = readings[MAIN], self._null(claim, who)
        is_anothers = claim.number and row["basis"] == "stand-in"
        verdict, note = _verdict(readings, is_anothers)
        notes = [note]
        if verdict == "holds" and claim.on_null:
            verdict, reason = _against_null(main, null, null_name)
            notes.append(reason)
        elif verdict == "depends" and null and null.verdict == "holds":
            notes.append(PASSES_ON_NULL.format(null_name))
        if who.seeds and len(main.seeds) == 1:
            published = self.left_open.get((claim.id, who.model))
            if published and verdict in ("holds", "differs"):
                notes.append(f"From one seed, in which it {verdict}. {published}")
                verdict = "inconclusive"
            else:
                notes.append("From one seed.")
        notes += [*_cautions(main), self._beside(claim, who, claim.test.rows)]
        others = [
            f"{name.capitalize()}: {_said(own, is_anothers)} "
            + ("From one seed. " if len(own.seeds) == 1 < len(main.seeds) else "")
            + self._beside(claim, who, own.test.rows)
            for name, own in readings.items()
            if name != MAIN
        ]
        row |= {BOUNDS.get(name, name): own for name, own in main.estimate.numbers.items()}
        row |= {
            "verdict": verdict,
            "seeds": len(main.seeds) if who.seeds else None,
            "note": " ".join(filter(None, notes)),
            "control": " ".join(self._controls(claim, who)) if verdict == "holds" else "",
            "readings": " ".join(map(str.strip, others)),
            "null_test": null_name and f"{null_name[0].upper()}{null_name[1:]}: {_said(null)}",
        }
        runs = readings | ({ON_NULL: null} if null else {})
        cells = [
            {
                "model": who.model,
                "reading": name,
                **cell,
                "seed": cell["seed"] if who.seeds else None,
            }
            for name, own in runs.items()
            for cell in own.rows()
        ]
        return {name: None if own == "" else own for name, own in row.items()}, cells

    def tested_in(self, claim: Claim) -> list[Identity]:
        studies = STUDIES.get(claim.models, (claim.models,))
        return [
            who
            for who in self.evidence.models
            if who.study in studies and (claim.models != "named" or who.source in claim.of)
        ]


def _verdict(readings: dict[str, Outcome], is_anothers: bool) -> tuple[str, str]:
    """The verdict, short of the null, and the reason for one that needs it."""
    main = readings[MAIN]
    if not main.cells:
        return "not testable", f"The model is at the floor: under {FLOOR:.0%} right when clean."
    if is_anothers:
        return "not testable", STAND_IN.get(main.verdict, "The number belongs to another model.")
    if np.isnan(main.estimate.value):
        return "inconclusive", "Too few errors or rows to estimate it, or no curve fits them."
    by_reading = split({name: own.verdict for name, own in readings.items()}, "reading")
    if main.verdict == "depends" or by_reading:
        reasons = [main.dependence * (main.verdict == "depends"), by_reading]
        return "depends", " ".join(filter(None, reasons))
    if main.estimate.n < FEWEST:
        return main.verdict, f"A sample of under {FEWEST} decides nothing."
    if main.test.rises and main.estimate.may_rise_into(main.test.within):
        return main.verdict, TOO_FEW_TO_REFUTE
    if np.isnan(main.estimate.low):
        return main.verdict, "This statistic has no interval; the verdict is on its value."
    return main.verdict, ""


def _against_null(main: Outcome, null: Outcome | None, name: str) -> tuple[str, str]:
    """Return the verdict on a test that passes, and its reason. The null must be shown to fail.

    Where there is no effect, a test of a sign is undecided at best. So a null that is undecided
    counts as failing if it is shown to be small beside the effect.
    """
    if null is None or not null.cells:
        return "inconclusive", f"The test passes, but its null was not run: {name}."
    if null.verdict == "holds":
        return "uninformative", PASSES_ON_NULL.format(name)
    # A statistic that does not exist on the null, as a flat curve's correlation, cannot pass.
    fails = null.verdict == "differs" or np.isnan(null.estimate.value)
    if fails or null.estimate.falls_short_of(main.estimate.value, main.test.within):
        return "holds", ""
    return "inconclusive", f"The test passes, but is not shown to fail on its null: {name}."


def _cautions(main: Outcome) -> Iterator[str]:
    if main.cells and (out := main.at_floor):
        yield f"{len(out)} of {len(out) + len(main.cells)} cells are left out, being at the floor."
    if main.is_cautious:
        yield CAUTIOUS
    if main.test.every and len(main.cells) > 1:
        yield "The range spans the intervals of all its cells."


def _said(outcome: Outcome | None, is_anothers: bool = False) -> str:
    if outcome is None:
        return "not run."
    value = "" if np.isnan(outcome.estimate.value) else f" ({outcome.estimate.value:.3g})"
    return f"{'not testable' if is_anothers else outcome.verdict}{value}."


def _basis(claim: Claim, who: Identity) -> str:
    if not claim.is_the_papers:
        return "our own claim" if claim.paper in PAPERS else "your own claim"
    if who.source not in claim.paper_models or who.model in ADDERS:
        return "stand-in"
    return "as in the paper" if who.full_scale else "smaller scale"


def _statistic(test: Test) -> str:
    def term(statistic: str, rows: str | None, source: str | None = None) -> str:
        return statistic + (f" where {rows}" if rows else "") + (f" for {source}" if source else "")

    text = f"{test.table}: {term(test.statistic, test.rows)}"
    if minus := test.minus:
        text += f", minus {term(minus.statistic or test.statistic, minus.rows, minus.source)}"
    return text


def claim_tables(
    claims: Sequence[Claim],
    evidence: Evidence,
    with_absent: bool = True,
    left_open: Remarks | None = None,
    withdrawn: Remarks | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per claim and model, and one per reading, seed and cell.

    `with_absent` adds a `not run` row for each of a paper's own models that was not run.
    """
    judge, rows, cells = Judge(evidence, left_open or {}, withdrawn or {}), [], []
    for claim in claims:
        about = claim.model_dump(include={"id", "paper", "claim", "paper_value", "section", "main"})
        about["statistic"] = _statistic(claim.test)
        about["criterion"] = (
            "within [{:g}, {:g}]".format(*claim.test.within) + " in every cell" * claim.test.every
        )
        for who in (models := judge.tested_in(claim)):
            row, own = judge.judge(claim, who)
            rows.append(about | row)
            cells += [{"id": claim.id, **cell} for cell in own]
        absent = [s for s in claim.paper_models if s not in [who.source for who in models]]
        said = {"basis": "as in the paper", "note": "The paper's own model is not in this run."}
        rows += [about | said | {"model": s, "verdict": "not run"} for s in absent * with_absent]
    counts = dict.fromkeys(["n", "n_train"], "Int64")
    return (
        pd.DataFrame(rows, columns=COLUMNS).astype(counts | {"seeds": "Int64"}),
        pd.DataFrame(cells)
        .rename(columns=BOUNDS)
        .reindex(columns=CELL_COLUMNS)
        .astype(counts | {"seed": "Int64"}),
    )
