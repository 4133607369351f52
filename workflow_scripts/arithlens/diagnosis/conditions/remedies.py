"""Advice that the answers themselves bear out."""

from collections.abc import Iterator

from arithlens.diagnosis.conditions.features import SEPARATORS, Question
from arithlens.diagnosis.conditions.search import Condition, Outcomes
from arithlens.diagnosis.wording import label, percent

USE_SEPARATORS = "write the operands with separators, as in 1,234,567"


def remedies(outcomes: Outcomes, found: list[Condition]) -> Iterator[str]:
    """Yield the other ways of asking under which the same kind of problem fails less."""
    for condition in found:
        for term in condition:
            if not outcomes.questions[term[0]].is_about_asking:
                continue
            alike = outcomes.meets(tuple(t for t in condition if t != term)) & outcomes.is_held_out
            inside = alike & outcomes.meets((term,))
            for instead, advice in _alternatives(outcomes, term):
                there = alike & ~inside & outcomes.meets(instead)
                (rate, *_), otherwise, is_higher = outcomes.rates(inside, there)
                if is_higher:
                    yield (
                        f"{advice}: on held-out problems of the kind that fails, that took the "
                        f"error rate from {percent(rate)} to {percent(otherwise)}"
                    )


def _alternatives(outcomes: Outcomes, term: tuple[int, bool]) -> list[tuple[Condition, str]]:
    """Return the other ways to ask, best first, with the advice to use each."""
    index, wanted = term
    asked = outcomes.questions[index]
    options: list[tuple[Condition, str]] = []
    if asked.at_least:
        return [(((index, not wanted),), f"try settings in which {asked.in_words(not wanted)}")]
    for other, question in enumerate(outcomes.questions):
        if asked.is_given and (question.variable, question.is_given) == (asked.variable, True):
            advice = f'use "{label(question.value)}" for {label(asked.variable)}'
            options.append((((other, True),), advice))
        elif not asked.is_given and question == Question(SEPARATORS, 1):
            options.append((((other, True),), USE_SEPARATORS))
    if not asked.is_given and wanted:
        options.append((((index, False),), "write the operands without those separators"))

    def error_rate(option: tuple[Condition, str]) -> float:
        wrong = outcomes.wrong[outcomes.meets(option[0]) & ~outcomes.is_held_out]
        return float((wrong.sum() + 0.5) / (len(wrong) + 1))

    return sorted(options, key=error_rate)
