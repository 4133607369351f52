"""The findings that open a report. Their wording follows from the run's own verdicts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from arithlens.diagnosis.wording import listed
from arithlens.report.claim_views import range_in_words
from arithlens.report.readable import number
from arithlens.settings.names import ADDERS, SEQUENCE
from arithlens.spec.claims import PAPER_SEQUENCE_MODEL, Claim, Finding, Test
from arithlens.verdicts.summary import CONTRADICTED, SUPPORTED, UNTESTED, with_answers

MOST_FINDINGS = 8


@dataclass(frozen=True)
class Found:
    claim: Claim
    words: Finding
    # The verdicts of the models that tested it, and those of them that the sentence is about.
    rows: pd.DataFrame
    leading: pd.DataFrame
    sentence: str
    # The interval that would have refuted the sentence or, if that decides nothing, the claim.
    refuted_by: str


def model_in_words(model: str) -> str:
    return "the sequence model" if model == SEQUENCE else model


def _sentence(words: Finding, rows: pd.DataFrame, leading: pd.DataFrame) -> str:
    clauses = {SUPPORTED: words.supported, CONTRADICTED: words.contradicted}
    if (answer := leading.answer.iloc[0]) not in clauses:
        return f"This run does not decide whether {words.supported}."
    is_every = len(leading) == len(rows)
    where = f"{'all' if is_every else f'{len(leading)} of'} {len(rows)} models tested"
    if len(leading) <= 2:
        names = listed(list(map(model_in_words, leading.model)))
        where = names if is_every else f"{names} ({where})"
    against = rows.model[rows.answer == CONTRADICTED] if answer == SUPPORTED else []
    but = f" Not so in {listed(list(map(model_in_words, against)))}." if len(against) else ""
    return f"In {where}, {clauses[answer]}.{but}"


def _refuting_range(test: Test, answer: str) -> str:
    if answer == CONTRADICTED:
        return range_in_words(*test.within)
    (low, high), (least, most) = test.within, test.limits
    sides = [f"below {number(low)}"] if low > least else []
    return " or ".join(sides + ([f"above {number(high)}"] if high < most else []))


def _found(claim: Claim, words: Finding, rows: pd.DataFrame) -> Found:
    groups = (rows[rows.answer == answer] for answer in (SUPPORTED, CONTRADICTED))
    leading = next((group for group in groups if len(group)), rows)
    refuted_by = f"an interval wholly {_refuting_range(claim.test, leading.answer.iloc[0])}"
    return Found(claim, words, rows, leading, _sentence(words, rows, leading), refuted_by)


def findings(claims: Sequence[Claim], verdicts: pd.DataFrame) -> list[Found]:
    """Return the first findings by rank among those that were tested, whatever their verdicts."""
    tested = with_answers(verdicts[~verdicts.verdict.isin(UNTESTED)])
    worded = [(c, c.finding) for c in claims if c.finding and (tested.id == c.id).any()]
    first = sorted(worded, key=lambda pair: pair[1].rank)[:MOST_FINDINGS]
    return [_found(claim, words, tested[tested.id == claim.id]) for claim, words in first]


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
