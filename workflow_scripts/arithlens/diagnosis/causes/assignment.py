"""A cause for each wrong answer."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from arithlens.diagnosis.causes.carries import faulty_carries
from arithlens.diagnosis.causes.chance import BY_CHANCE, is_off_by_one
from arithlens.diagnosis.causes.matches import Kind, Match, Mistake
from arithlens.diagnosis.causes.mixture import fit_mixture, relative_chances
from arithlens.diagnosis.causes.names import CARRY, DESCRIPTIONS, UNEXPLAINED
from arithlens.diagnosis.causes.procedures import PROCEDURES, Procedure
from arithlens.diagnosis.reading.numerals import written
from arithlens.stats.seeds import stream

# The shares of the causes are fitted to a random sample of at most so many wrong answers.
MOST_FITTED = 3000
# With fewer wrong problems than this, a cause may be there and still go unnamed.
FEWEST_TO_RULE_OUT = 50
# A number is a stock answer if it is over this share of the wrong answers to distinct problems.
STOCK_SHARE = 0.1


class Diagnosis(NamedTuple):
    """An answer's cause, how and where it struck, and whether the carry may be behind it."""

    cause: str
    how: str
    place: int | None
    may_be_carry: bool


def diagnose(mistakes: Sequence[Mistake]) -> list[Diagnosis]:
    """Return each answer's likeliest cause, given how often all the answers need each."""
    if not mistakes:
        return []
    keys = [(mistake.problem.text, mistake.value, mistake.scale) for mistake in mistakes]
    distinct, times = dict(zip(keys, mistakes, strict=True)), Counter(keys)
    # All the wrong answers to one problem are together one piece of evidence.
    repeats = Counter(text for text, *_ in keys)
    ordered = sorted(distinct)
    fitted = [ordered[i] for i in stream("causes").permutation(len(ordered))[:MOST_FITTED]]
    procedures = (*PROCEDURES, *BY_CHANCE, _stock_answers(distinct.values()))
    by_procedure = {each: [list(each(distinct[key])) for key in fitted] for each in procedures}
    matches = [list(chain(*row)) for row in zip(*by_procedure.values(), strict=True)]
    weights = np.array([times[key] / repeats[key[0]] for key in fitted])
    shares, named = fit_mixture(matches, weights)

    # The other answers are tried only with the procedures that the sample needed.
    needed = [
        procedure
        for procedure, rows in by_procedure.items()
        if any(match.kind in shares for match in chain(*rows))
    ]
    is_few = len(repeats) < FEWEST_TO_RULE_OUT
    found = {}
    for key, mistake in distinct.items():
        possible = [match for procedure in needed for match in procedure(mistake)]
        diagnosis = _likeliest(possible, shares, named)
        if is_few and diagnosis.cause not in named - {*DESCRIPTIONS}:
            diagnosis = diagnosis._replace(may_be_carry=any(faulty_carries(mistake)))
        found[key] = diagnosis
    return [found[key] for key in keys]


def _stock_answers(mistakes: Collection[Mistake]) -> Procedure:
    """Return a procedure that gives one of the numbers that answer many different problems."""
    counts = Counter(mistake.answer for mistake in mistakes)

    def stock_answer(mistake: Mistake) -> Iterator[Match]:
        if counts[answer := mistake.answer] > max(2, STOCK_SHARE * len(mistakes)):
            yield Match(Kind(UNEXPLAINED, answer), 1, f"the same answer, {written(answer):.40},")

    return stock_answer


def _likeliest(matches: list[Match], shares: Mapping[Kind, float], named: set[str]) -> Diagnosis:
    matches = [match for match in matches if match.kind in shares]
    by_kind = {kind: shares[kind] * chance for kind, chance in relative_chances(matches).items()}
    by_cause: dict[str, float] = {}
    for kind, chance in by_kind.items():
        by_cause[kind.cause] = by_cause.get(kind.cause, 0) + chance
    cause = max(by_cause, key=by_cause.__getitem__)
    best = max((m for m in matches if m.kind.cause == cause), key=lambda m: by_kind[m.kind])
    may_be_carry = cause == CARRY or (is_off_by_one(best.kind) and best.place != 0)
    if cause not in named:
        return Diagnosis(UNEXPLAINED, "", None, may_be_carry)
    return Diagnosis(cause, best.how, best.place, may_be_carry)
