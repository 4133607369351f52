"""The chance that a new problem is answered wrongly, and how well that is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from arithlens.diagnosis.causes.matches import whole_operands
from arithlens.diagnosis.conditions.features import Question, answer_questions, properties
from arithlens.diagnosis.conditions.search import Condition, Outcomes, meeting
from arithlens.diagnosis.reading.problems import Problem
from arithlens.stats.intervals import auc, resample, share_summary
from arithlens.stats.seeds import stream

# The prior's standard deviation, in log odds, for each question and for each condition found.
QUESTION_SCALE, CONDITION_SCALE = 0.4, 3.0
FEWEST_OF_EACH, MOST_SETTINGS = 10, 100
# The test uses a random sample of at most so many answers, and the trees see so many last digits.
MOST_TESTED, TREE_OPERANDS, TREE_DIGITS = 10_000, 4, 12


@dataclass(frozen=True)
class Risk:
    """A logistic regression on the questions and the conditions.

    `settings` has the distinct answers to the questions about the user's columns, and `shares` how
    common each is.
    """

    questions: list[Question]
    conditions: list[Condition]
    settings: np.ndarray
    shares: np.ndarray
    coefficients: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, outcomes: Outcomes, conditions: list[Condition], rows: np.ndarray) -> "Risk":
        answers, wrong, weight = outcomes.answers[rows], outcomes.wrong[rows], outcomes.weight[rows]
        design = _design(answers, conditions)
        odds = (weight @ wrong + 0.5) / (weight @ ~wrong + 0.5)
        coefficients, intercept = np.zeros(design.shape[1]), np.log(odds)
        if design.size and len({*wrong}) > 1:
            fitted = LogisticRegression(max_iter=1000).fit(design, wrong, sample_weight=weight)
            coefficients, intercept = fitted.coef_[0], fitted.intercept_[0]
        given = answers * [question.is_given for question in outcomes.questions]
        settings, counts = np.unique(given, axis=0, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MOST_SETTINGS]
        shares = counts[common] / counts[common].sum()
        return cls(
            outcomes.questions, conditions, settings[common], shares, coefficients, float(intercept)
        )

    def of(self, problems: Sequence[Problem], groups: pd.DataFrame) -> np.ndarray:
        """Return each problem's risk, averaged over the user's columns that `groups` lacks."""
        answers = answer_questions(self.questions, properties(problems), groups)
        if not np.isnan(answers).any():
            return self.of_answers(answers)
        risks = [
            self.of_answers(np.where(np.isnan(answers), row, answers)) for row in self.settings
        ]
        return np.asarray(self.shares @ np.array(risks))

    def of_answers(self, answers: np.ndarray) -> np.ndarray:
        return np.asarray(
            expit(_design(answers, self.conditions) @ self.coefficients + self.intercept)
        )


def _design(answers: np.ndarray, conditions: list[Condition]) -> np.ndarray:
    met = [np.float32(CONDITION_SCALE) * meeting(answers, condition) for condition in conditions]
    return np.column_stack([QUESTION_SCALE * answers, *met])


def held_out_auc(outcomes: Outcomes, conditions: list[Condition]) -> pd.DataFrame:
    """Return the AUC of the risk on held-out problems, beside that of boosted trees on the digits.

    The table is empty if either half has too few right or wrong answers.
    """
    sample = np.sort(stream("risk").permutation(len(outcomes.wrong))[:MOST_TESTED])
    wrong, is_held_out = outcomes.wrong[sample], outcomes.is_held_out[sample]
    columns = ["predictor", "n", "auc", "ci_low", "ci_high"]
    if np.bincount(2 * is_held_out + wrong, minlength=4).min() < FEWEST_OF_EACH:
        return pd.DataFrame(columns=columns)
    train, test = sample[~is_held_out], sample[is_held_out]
    asked = [question.is_about_asking for question in outcomes.questions]
    digits = np.c_[
        [_digits(outcomes.problems[i]) for i in sample], outcomes.answers[sample][:, asked]
    ]
    # More threads than idle cores slow these small trees a hundredfold.
    with threadpool_limits(1):
        trees = HistGradientBoostingClassifier(max_iter=60, max_depth=4, early_stopping=False)
        trees.fit(digits[~is_held_out], wrong[~is_held_out])
        boosted = trees.predict_proba(digits[is_held_out])[:, 1]
    scores = {
        "this explanation": Risk.fit(outcomes, conditions, train).of_answers(
            outcomes.answers[test]
        ),
        "boosted trees on the digits": boosted,
    }
    weights, units = resample(outcomes.unit[test]), len({*outcomes.unit[test]})
    aucs = {name: auc(weights, score, wrong[is_held_out]) for name, score in scores.items()}
    rows = [[name, len(test), *share_summary("", a, units).values()] for name, a in aucs.items()]
    return pd.DataFrame(rows, columns=columns)


def _digits(problem: Problem) -> list[int]:
    """Return the operands' signs and last digits, with -1 where there is none, and the result's."""
    numbers = [*whole_operands(problem)[0], *[0] * TREE_OPERANDS][:TREE_OPERANDS]
    row = []
    for number in (*numbers, int(problem.truth)):
        last = str(abs(number))[::-1][:TREE_DIGITS]
        row += [number < 0, len(str(number)), *map(int, last), *[-1] * (TREE_DIGITS - len(last))]
    return row
