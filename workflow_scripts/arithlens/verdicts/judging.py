"""Deciding each claim for each model: its test in each variant, its null and its controls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from arithlens.settings.names import ADDERS
from arithlens.spec.claims import MIN_ACCURACY, PAPERS, Claim, Identity, Test
from arithlens.verdicts.absence import why_not_run
from arithlens.verdicts.estimates import MIN_SAMPLE, MIN_SAMPLE_TO_REFUTE
from arithlens.verdicts.evidence import Evidence, ModelInstance
from arithlens.verdicts.outcomes import Outcome, disagreement
from arithlens.verdicts.summary import IN_WORDS, NOT_RUN, WITHDRAWN

COLUMNS = (
    "id paper claim model paper_value value ci_low ci_high verdict basis control note section "
    "statistic criterion n readings seeds n_train null_test main"
)
CONDITION_COLUMNS = "id model reading seed cell value ci_low ci_high n n_train verdict"
BOUNDS = {"low": "ci_low", "high": "ci_high"}
MAIN, ON_NULL, PAPERS_SELECTION = "main", "on the null", "the paper's selection"
STUDIES = {"repair": ("trained", "pretrained"), "named": ("trained", "pretrained", "addition")}
STAND_IN = {
    "holds": "The value is within the paper's range, but the number belongs to another model.",
    "differs": "The value is outside the paper's range, but the number belongs to another model.",
}
TOO_FEW_TO_REFUTE = (
    "The value is short of the range, but it rises with the sample, and a sample of under "
    f"{MIN_SAMPLE_TO_REFUTE:,} cannot refute the claim."
)
CANNOT_DO_TASK = f"The model cannot do the task: under {MIN_ACCURACY:.0%} right when clean."
PASSES_ON_NULL = "The test passes on its null too: {}."
CONSERVATIVE = "Its table lacks some bootstrap draws, so the interval is wider than one of 95 %."
ABSENT = {
    "verdict": NOT_RUN,
    "basis": "as in the paper",
    "note": "The paper's own model is not in this run.",
}
Row = dict[str, object]
# A sentence by a claim's id and a model's name.
Remarks = Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class Judge:
    evidence: Evidence
    # Where the published seeds leave a claim open, and why a published verdict is withdrawn.
    left_open: Remarks = field(default_factory=dict)
    withdrawn: Remarks = field(default_factory=dict)

    def decide(
        self, test: Test, instance: ModelInstance, keep_unsolved: bool = False
    ) -> Outcome | None:
        """Return a test's outcome over the model's seeds, or None if its rows were not produced."""
        seeds = [0] if instance.untrained else instance.identity.run_seeds
        keep_unsolved = keep_unsolved or instance.untrained
        by_seed = {}
        for seed in seeds:
            if found := self.evidence.conditions(test, replace(instance, seed=seed), keep_unsolved):
                by_seed[seed] = found
        return Outcome(test, by_seed) if by_seed else None

    def _variants(self, claim: Claim, identity: Identity) -> dict[str, Outcome]:
        """Return the outcomes of the main test and of each variant that was run, by name."""
        tests = {MAIN: (claim.test, ModelInstance(identity))}
        for name, variant in claim.readings.items():
            changes = variant.model_dump(exclude_none=True)
            tests[name] = claim.test.model_copy(update=changes), ModelInstance(identity)
        if identity.study == "pretrained":
            tests["other step"] = claim.test, ModelInstance(identity, other_step=True)
        if self.evidence.has_interior(claim.test, identity):
            tests[PAPERS_SELECTION] = claim.test, ModelInstance(identity, paper_rows=True)
        found = {
            name: self.decide(test, instance, claim.keeps_floor)
            for name, (test, instance) in tests.items()
        }
        return {name: outcome for name, outcome in found.items() if outcome}

    def _null(self, claim: Claim, identity: Identity) -> tuple[Outcome | None, str]:
        """Return the outcome of a claim's null, and the null's name.

        A model without a random-weight control borrows another model's, and the name says so. A
        pretrained model's is preferred to that of the sequence model, which reads other prompts.
        """
        if not (null := claim.on_null):
            return None, ""
        test = null.of(claim.test)
        if not null.untrained:
            return self.decide(test, ModelInstance(identity), claim.keeps_floor), null.name
        others = sorted(self.evidence.models, key=lambda model: model.study == "trained")
        for other in (identity, *others):
            if outcome := self.decide(test, ModelInstance(other, untrained=True)):
                is_borrowed = other.model != identity.model
                return outcome, f"{null.name}, in {other.model}" if is_borrowed else null.name
        return None, null.name

    def _controls(self, claim: Claim, identity: Identity) -> Iterator[str]:
        """Yield the sentence of each control that applies."""
        for control in claim.controls:
            changes = {
                name: value
                for name in ("statistic", "rows", "minus", "within")
                if (value := getattr(control, name))
            }
            test = claim.test.changed(**changes)
            instance = ModelInstance(identity, untrained=control.untrained)
            outcome = self.decide(test, instance, claim.keeps_floor)
            if outcome and (outcome.verdict == "holds") == (control.when == "holds"):
                yield control.says

    def _quoted_column(self, claim: Claim, identity: Identity, rows: str | None) -> str:
        """Return a sentence with each family's value of the column `claim.beside`, if any."""
        if not claim.beside:
            return ""
        table = self.evidence.rows(claim.test, ModelInstance(identity, identity.run_seeds[0]), rows)
        values = table.groupby("family")[claim.beside].first()
        listed = ", ".join(f"{family} {value:.3g}" for family, value in values.items())
        return f"{claim.beside.replace('_', ' ').capitalize()}: {listed}."

    def judge(self, claim: Claim, identity: Identity) -> tuple[Row, list[Row]]:
        """Return a claim's row of `claims.csv` in one model, and its rows of `claim_cells.csv`."""
        row: Row = {"model": identity.model, "basis": _basis(claim, identity)}
        if reason := self.withdrawn.get((claim.id, identity.model)):
            seeds = len(identity.seeds) or None
            return row | {"verdict": WITHDRAWN, "note": reason, "seeds": seeds}, []
        if MAIN not in (variants := self._variants(claim, identity)):
            note = why_not_run(self.evidence, claim.test, identity)
            return row | {"verdict": NOT_RUN, "note": note}, []
        main, (null, null_name) = variants[MAIN], self._null(claim, identity)
        needs_paper_model = claim.number and row["basis"] == "stand-in"
        verdict, note = _verdict(variants, needs_paper_model)
        notes = [note]
        if verdict == "holds" and claim.on_null:
            verdict, reason = _against_null(main, null, null_name)
            notes.append(reason)
        elif verdict == "depends" and null and null.verdict == "holds":
            notes.append(PASSES_ON_NULL.format(null_name))
        if identity.seeds and len(main.seeds) == 1:
            published = self.left_open.get((claim.id, identity.model))
            if published and verdict in ("holds", "differs"):
                notes.append(f"From one seed, in which it {IN_WORDS[verdict]}. {published}")
                verdict = "inconclusive"
            else:
                notes.append("From one seed.")
        if self.evidence.has_interior(claim.test, identity):
            notes.append("From the interior positions together.")
        notes += [*_cautions(main), self._quoted_column(claim, identity, claim.test.rows)]
        others = [
            f"{name.capitalize()}: {_summary(outcome, needs_paper_model)} "
            + ("From one seed. " if len(outcome.seeds) == 1 < len(main.seeds) else "")
            + self._quoted_column(claim, identity, outcome.test.rows)
            for name, outcome in variants.items()
            if name != MAIN
        ]
        row |= {BOUNDS.get(name, name): value for name, value in main.estimate.numbers.items()}
        row |= {
            "verdict": verdict,
            "seeds": len(main.seeds) if identity.seeds else None,
            "note": " ".join(filter(None, notes)),
            "control": " ".join(self._controls(claim, identity)) if verdict == "holds" else "",
            "readings": " ".join(map(str.strip, others)),
            "null_test": null_name and f"{null_name[0].upper()}{null_name[1:]}: {_summary(null)}",
        }
        runs = variants | ({ON_NULL: null} if null else {})
        conditions = [
            {
                "model": identity.model,
                "reading": name,
                **condition,
                "seed": condition["seed"] if identity.seeds else None,
            }
            for name, outcome in runs.items()
            for condition in outcome.rows()
        ]
        return {name: None if value == "" else value for name, value in row.items()}, conditions

    def tested_in(self, claim: Claim) -> list[Identity]:
        studies = STUDIES.get(claim.models, (claim.models,))
        return [
            identity
            for identity in self.evidence.models
            if identity.study in studies
            and (claim.models != "named" or identity.source in claim.of)
        ]


def _verdict(variants: dict[str, Outcome], needs_paper_model: bool) -> tuple[str, str]:
    """Return the verdict before the null is considered, and a reason if it needs one."""
    main = variants[MAIN]
    if not main.conditions:
        return "not testable", CANNOT_DO_TASK
    if needs_paper_model:
        return "not testable", STAND_IN.get(main.verdict, "The number belongs to another model.")
    if np.isnan(main.estimate.value):
        return "inconclusive", "Too few errors or rows to estimate it, or no curve fits them."
    by_variant = disagreement({name: v.verdict for name, v in variants.items()}, "variant")
    if main.verdict == "depends" or by_variant:
        reasons = [main.dependence if main.verdict == "depends" else "", by_variant]
        return "depends", " ".join(filter(None, reasons))
    if main.estimate.n < MIN_SAMPLE:
        return main.verdict, f"A sample of under {MIN_SAMPLE} decides nothing."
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
    if null is None or not null.conditions:
        return "inconclusive", f"The test passes, but its null was not run: {name}."
    if null.verdict == "holds":
        return "uninformative", PASSES_ON_NULL.format(name)
    # A statistic that does not exist on the null, as a flat curve's correlation, cannot pass.
    fails = null.verdict == "differs" or np.isnan(null.estimate.value)
    if fails or null.estimate.falls_short_of(main.estimate.value, main.test.within):
        return "holds", ""
    return "inconclusive", f"The test passes, but is not shown to fail on its null: {name}."


def _cautions(main: Outcome) -> Iterator[str]:
    if main.conditions and (left_out := len(main.unsolved)):
        total = left_out + len(main.conditions)
        yield f"{left_out} of {total} conditions are left out, since the model cannot do them."
    if main.is_conservative:
        yield CONSERVATIVE
    if main.test.every and len(main.conditions) > 1:
        yield "The range spans the intervals of all its conditions."


def _summary(outcome: Outcome | None, needs_paper_model: bool = False) -> str:
    if outcome is None:
        return "not run."
    value = "" if np.isnan(outcome.estimate.value) else f" ({outcome.estimate.value:.3g})"
    return f"{'not testable' if needs_paper_model else IN_WORDS[outcome.verdict]}{value}."


def _basis(claim: Claim, identity: Identity) -> str:
    """Return how closely a test follows the paper: whose claim it is, in which model and scale."""
    if not claim.is_the_papers:
        return "our own claim" if claim.paper in PAPERS else "your own claim"
    if identity.source not in claim.paper_models or identity.model in ADDERS:
        return "stand-in"
    return "as in the paper" if identity.full_scale else "smaller scale"


def _describe_statistic(test: Test) -> str:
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
    """Return `claims.csv` and `claim_cells.csv` as tables.

    The first has a row per claim and model, and the second one per variant, seed and condition.
    `with_absent` adds a `not run` row for each of a paper's models that was not run.
    """
    judge, rows, conditions = Judge(evidence, left_open or {}, withdrawn or {}), [], []
    for claim in claims:
        about = claim.model_dump(include={"id", "paper", "claim", "paper_value", "section", "main"})
        about["statistic"] = _describe_statistic(claim.test)
        every = " in every cell" if claim.test.every else ""
        about["criterion"] = "within [{:g}, {:g}]".format(*claim.test.within) + every
        for identity in (models := judge.tested_in(claim)):
            row, model_conditions = judge.judge(claim, identity)
            rows.append(about | row)
            conditions += [{"id": claim.id, **condition} for condition in model_conditions]
        if with_absent:
            present = {identity.source for identity in models}
            rows += [about | ABSENT | {"model": s} for s in claim.paper_models if s not in present]
    counts = dict.fromkeys(["n", "n_train"], "Int64")
    return (
        pd.DataFrame(rows, columns=COLUMNS.split()).astype(counts | {"seeds": "Int64"}),
        pd.DataFrame(conditions)
        .rename(columns=BOUNDS)
        .reindex(columns=CONDITION_COLUMNS.split())
        .astype(counts | {"seed": "Int64"}),
    )
