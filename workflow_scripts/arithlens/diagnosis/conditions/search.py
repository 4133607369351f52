"""The conditions under which errors gather: found on half of the problems, reported on the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from arithlens.diagnosis.conditions.features import (
    Question,
    answer_questions,
    properties,
    questions_about,
)
from arithlens.diagnosis.reading.problems import Problem
from arithlens.diagnosis.wording import listed
from arithlens.stats.intervals import mean_summary
from arithlens.stats.proportions import rate_difference
from arithlens.stats.seeds import fraction

COLUMNS = ["condition", "n", "error_rate", "otherwise", "ci_low", "ci_high", "errors"]
MOST_CONDITIONS, MOST_TERMS, FEWEST_ROWS = 4, 3, 5
# A further term must gain this much log likelihood, and this share of what the condition gains.
TERM_COST, TERM_SHARE = 4.0, 0.1
# The index of each question in a condition, and the answer that it must have.
Condition = tuple[tuple[int, bool], ...]


@dataclass(frozen=True)
class Outcomes:
    """Scored problems, with their `answers` [rows, questions] to some questions.

    Rows of one `unit` are repeats of a problem, and lie on the same side of `is_held_out`.
    Their `weight`s add up to 1.
    """

    problems: Sequence[Problem]
    questions: list[Question]
    answers: np.ndarray
    wrong: np.ndarray
    unit: np.ndarray
    weight: np.ndarray
    is_held_out: np.ndarray
    is_chosen: np.ndarray

    @classmethod
    def of(
        cls,
        problems: Sequence[Problem],
        groups: pd.DataFrame,
        wrong: np.ndarray,
        is_chosen: np.ndarray,
    ) -> "Outcomes":
        """A problem that `is_chosen`, and not drawn at random, is never held out to give a rate."""
        table = properties(problems)
        questions = questions_about(table, groups, wrong)
        unit, texts = pd.factorize(np.array([problem.text for problem in problems], object))
        is_held_out = np.array([fraction("held out", text) < 0.5 for text in texts], bool)[unit]
        is_held_out &= np.isin(unit, unit[~is_chosen])
        answers = answer_questions(questions, table, groups)
        weight = 1 / np.bincount(unit)[unit]
        return cls(problems, questions, answers, wrong, unit, weight, is_held_out, is_chosen)

    def meets(self, condition: Condition) -> np.ndarray:
        return meeting(self.answers, condition)

    def rates(self, inside: np.ndarray, outside: np.ndarray) -> tuple[list[float], float, bool]:
        """Return the rate `inside` with its interval, that `outside`, and if that is lower."""
        here, there = (mean_summary("", self.unit[m], self.wrong[m]) for m in (inside, outside))
        return list(here.values()), there[""], rate_difference("", here, there)["_low"] > 0


def meeting(answers: np.ndarray, condition: Condition) -> np.ndarray:
    """Return whether each row meets a condition."""
    met = np.ones(len(answers), bool)
    for index, wanted in condition:
        met &= answers[:, index] == wanted
    return met


class Conditions(NamedTuple):
    """The conditions that held on held-out problems, and their table."""

    found: list[Condition]
    table: pd.DataFrame


def find_conditions(outcomes: Outcomes) -> Conditions:
    """Return the conditions, strongest first. Each is about the rows that meet none before."""
    found: list[Condition] = []
    rows, left = [], np.ones(len(outcomes.wrong), bool)
    while len(found) < MOST_CONDITIONS:
        if not (condition := _strongest(outcomes, left & ~outcomes.is_held_out)):
            break
        meets, held_out = outcomes.meets(condition), left & outcomes.is_held_out
        inside = held_out & meets
        (rate, low, high), otherwise, is_higher = outcomes.rates(inside, held_out & ~meets)
        if not is_higher:
            break
        words = listed([outcomes.questions[index].in_words(wanted) for index, wanted in condition])
        errors = int(outcomes.wrong[left & meets & ~outcomes.is_chosen].sum())
        rows.append([words, int(inside.sum()), rate, otherwise, low, high, errors])
        found.append(condition)
        left &= ~meets
    return Conditions(found, pd.DataFrame(rows, columns=COLUMNS))


def _strongest(outcomes: Outcomes, rows: np.ndarray) -> Condition:
    """Return the node of a small tree, or a part of its path, that best picks out the errors."""
    answers, wrong, weight = outcomes.answers[rows], outcomes.wrong[rows], outcomes.weight[rows]
    if len({*wrong}) < 2 or not outcomes.questions:
        return ()
    # Of questions that split the rows alike, the first is kept, so ours come before the user's.
    first = {(column != column[0]).tobytes(): i for i, column in list(enumerate(answers.T))[::-1]}
    used = sorted(first.values())
    tree = DecisionTreeClassifier(
        criterion="entropy", max_depth=MOST_TERMS, min_samples_leaf=FEWEST_ROWS, random_state=0
    )
    nodes = tree.fit(answers[:, used], wrong, sample_weight=weight).tree_

    def paths(node: int, path: Condition) -> Iterator[Condition]:
        for size in range(1, len(path) + 1):
            yield from combinations(path, size)
        if nodes.children_left[node] >= 0:
            index = used[nodes.feature[node]]
            yield from paths(nodes.children_left[node], (*path, (index, False)))
            yield from paths(nodes.children_right[node], (*path, (index, True)))

    gains = {c: _gain(meeting(answers, c), wrong, weight) for c in paths(0, ())}
    cost = max(TERM_COST, TERM_SHARE * max(gains.values(), default=0))
    best = max(gains, key=lambda c: gains[c] - cost * len(c), default=())
    return best if best and gains[best] > 0 else ()


def _gain(meets: np.ndarray, wrong: np.ndarray, weight: np.ndarray) -> float:
    """Return the log likelihood that a higher error rate inside a condition gains, or 0."""
    counts = np.bincount(2 * meets + wrong, weight, 4).reshape(2, 2)
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    is_higher = counts[1, 1] > expected[1, 1]
    return float((xlogy(counts, counts) - xlogy(counts, expected)).sum()) if is_higher else 0.0
