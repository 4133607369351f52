"""The findings that open a report. Their wording follows from the run's own verdicts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from arithlens.diagnosis.wording import listed
from arithlens.report.claim_views import range_in_words
from arithlens.report.readable import number
from arithlens.settings.names import ADDERS, SEQUENCE
from arithlens.spec.claims import PAPER_SEQUENCE_MODEL, Claim, Finding
from arithlens.verdicts.summary import CONTRADICTED, SUPPORTED, UNTESTED, with_answers

MOST_FINDINGS = 8


@dataclass(frozen=True)
class Found:
    claim: Claim
    words: Finding
    # The verdicts of the models that tested it, with their answers.
    rows: pd.DataFrame

    @property
    def leading(self) -> pd.DataFrame:
        """The rows that the sentence is about: those that support it, or contradict it, or all."""
        groups = (self.rows[self.rows.answer == answer] for answer in (SUPPORTED, CONTRADICTED))
        return next((rows for rows in groups if len(rows)), self.rows)

    @property
    def sentence(self) -> str:
        rows, tested = self.leading, len(self.rows)
        clauses = {SUPPORTED: self.words.supported, CONTRADICTED: self.words.contradicted}
        if (answer := rows.answer.iloc[0]) not in clauses:
            return f"This run does not decide whether {self.words.supported}."
        if len(rows) <= 2:
            where = listed([model_in_words(model) for model in rows.model])
            where += f" ({len(rows)} of {tested} models tested)" if tested > len(rows) else ""
        elif len(rows) == tested:
            where = f"all {tested} models tested"
        else:
            where = f"{len(rows)} of {tested} models tested"
        against = self.rows.model[self.rows.answer == CONTRADICTED] if answer == SUPPORTED else []
        but = f" Not so in {listed(list(map(model_in_words, against)))}." if len(against) else ""
        return f"In {where}, {clauses[answer]}.{but}"

    @property
    def refuted_by(self) -> str:
        """The interval that would have refuted the sentence, or for an undecided one, the claim."""
        test = self.claim.test
        if self.leading.answer.iloc[0] == CONTRADICTED:
            return f"an interval wholly {range_in_words(*test.within)}"
        (low, high), (least, most) = test.within, test.limits
        sides = [f"below {number(low)}"] if low > least else []
        sides += [f"above {number(high)}"] if high < most else []
        return f"an interval wholly {' or '.join(sides)}"


def model_in_words(model: str) -> str:
    return "the sequence model" if model == SEQUENCE else model


def findings(claims: Sequence[Claim], verdicts: pd.DataFrame) -> list[Found]:
    """Return the first findings by rank among those that were tested, whatever their verdicts."""
    tested = with_answers(verdicts[~verdicts.verdict.isin(UNTESTED)])
    found = [
        Found(claim, claim.finding, rows)
        for claim in claims
        if claim.finding and len(rows := tested[tested.id == claim.id])
    ]
    return sorted(found, key=lambda one: one.words.rank)[:MOST_FINDINGS]


def absent_models(
    claims: Sequence[Claim], verdicts: pd.DataFrame, sources: Collection[str]
) -> dict[str, list[str]]:
    """Return each paper's own models that are not among `sources`, if any of its claims ran."""
    papers = set(with_answers(verdicts).dropna(subset="answer").paper)
    absent: dict[str, list[str]] = {}
    for claim in (claim for claim in claims if claim.paper in papers):
        for source in claim.paper_models:
            name = source if source == PAPER_SEQUENCE_MODEL else source.split()[0].split("/")[-1]
            if source not in sources and name not in (*ADDERS, *absent.get(claim.paper, [])):
                absent.setdefault(claim.paper, []).append(name)
    return absent
