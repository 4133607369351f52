"""Choosing, among candidates, the problems whose answers should teach the most."""

from collections.abc import Sequence

import numpy as np

from arithlens.diagnosis.asking.space import Item, groups_of
from arithlens.diagnosis.causes.assignment import diagnose
from arithlens.diagnosis.causes.carries import faulty_carries
from arithlens.diagnosis.causes.matches import Mistake
from arithlens.diagnosis.causes.names import CARRY
from arithlens.diagnosis.causes.procedures import PROCEDURES
from arithlens.diagnosis.conditions.features import answer_questions, properties, questions_about
from arithlens.diagnosis.conditions.logistic import fit_logistic
from arithlens.diagnosis.reading.numerals import Number

# The prior's standard deviation for each question, in log odds.
SCALE = 0.7
# Where nearly every column carries, or none does, a faulty carry looks like any digit one off.
CARRYING_SHARES = (0.2, 0.6)
# Once so many wrong answers fit a carry and it is still not named, it is not the cause.
MOST_SUSPECTS = 100


def likely_to_show_a_fault(
    asked: Sequence[Item],
    values: Sequence[Number | None],
    pool: Sequence[Item],
    count: int,
    rng: np.random.Generator,
) -> list[Item]:
    """Return the candidates that should get a wrong answer which some faulty procedure yields.

    That leaves out both right answers and nonsense. Each is the best under one draw from the
    posterior (Thompson sampling), so kinds of problem that are little known get tried too.
    """
    mistakes = {
        row: Mistake.of(item.problem, value)
        for row, (item, value) in enumerate(zip(asked, values, strict=True))
        if value is not None and value != item.problem.truth
    }
    shows = np.zeros(len(asked), bool)
    for row, mistake in mistakes.items():
        shows[row] = any(any(procedure(mistake)) for procedure in PROCEDURES)

    items = [*asked, *pool]
    table, groups = properties([item.problem for item in items]), groups_of(items)
    questions = questions_about(table, groups, np.zeros(len(items), bool))
    seen, unseen = np.split(answer_questions(questions, table, groups), [len(asked)])
    fit = fit_logistic(seen, shows, np.ones(len(asked)), np.full(len(questions), SCALE))

    handicap = np.zeros(len(pool))
    if _carry_is_in_doubt(list(mistakes.values())):
        share = (table.carries / table.longest).to_numpy()[len(asked) :]
        handicap += (share < CARRYING_SHARES[0]) | (share > CARRYING_SHARES[1])
    chosen = []
    for _ in range(min(count, len(pool))):
        best = int((fit.drawn(rng).chances(unseen) - handicap).argmax())
        handicap[best] = np.inf
        chosen.append(pool[best])
    return chosen


def _carry_is_in_doubt(mistakes: Sequence[Mistake]) -> bool:
    """Return whether most wrong answers fit a faulty carry, though it cannot be named yet."""
    suspects = sum(any(faulty_carries(mistake)) for mistake in mistakes)
    if not len(mistakes) / 2 < suspects < MOST_SUSPECTS:
        return False
    return all(diagnosis.cause != CARRY for diagnosis in diagnose(mistakes))


def highest(pool: Sequence[Item], scores: np.ndarray, count: int) -> list[Item]:
    return [pool[index] for index in np.argsort(-scores, kind="stable")[:count]]
