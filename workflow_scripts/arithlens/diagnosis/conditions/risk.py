"""The chance that a new problem is answered wrongly, and how well that is predicted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from arithlens.diagnosis.causes.matches import whole_operands
from arithlens.diagnosis.conditions.carry_risk import CarryRisk
from arithlens.diagnosis.conditions.features import Question, answer_questions, properties
from arithlens.diagnosis.conditions.logistic import Logistic, best_logistic
from arithlens.diagnosis.conditions.search import Condition, Outcomes, meeting
from arithlens.diagnosis.reading.numerals import Number
from arithlens.diagnosis.reading.problems import Problem
from arithlens.stats.intervals import auc, resample, share_summary
from arithlens.stats.seeds import stream

# The prior's standard deviation in log odds: those that the questions may have, and that of a
# condition that was found or of the carry's error model. With one width for all files, noise would
# make some problems look hard where none is.
QUESTION_SCALES, FOUND_SCALE = (0.01, 0.1, 0.25, 0.6, 1.5), 3.0
FEWEST_OF_EACH, MOST_SETTINGS, MOST_FITTED = 10, 100, 20_000
# The test uses a random sample of at most so many answers, and the trees see so many last digits.
MOST_TESTED, TREE_OPERANDS, TREE_DIGITS = 10_000, 4, 12


@dataclass(frozen=True)
class Risk:
    """Two logistic regressions on the questions and the conditions.

    The first gives the chance of any `other` fault than the carry's. The second gives that of a
    faulty `carry` failing that, and has the prediction of the carry's error model to go by too.
    `settings` has the distinct answers to the questions about the user's columns, and `shares` how
    common each is.
    """

    questions: list[Question]
    conditions: list[Condition]
    settings: np.ndarray
    shares: np.ndarray
    error_models: CarryRisk
    other: Logistic
    carry: Logistic | None

    @classmethod
    def fit(
        cls,
        outcomes: Outcomes,
        conditions: list[Condition],
        carried: Mapping[int, Number],
        rows: np.ndarray,
    ) -> "Risk":
        """Fit to some `rows`. `carried` has the answers that are right or have a faulty carry."""
        rows = np.sort(stream("risk rows").permutation(rows)[:MOST_FITTED])
        answers, wrong, weight = outcomes.answers[rows], outcomes.wrong[rows], outcomes.weight[rows]
        values = {row: carried[row] for row in rows.tolist() if row in carried}
        models, design = CarryRisk.fit(outcomes.problems, values), _design(answers, conditions)

        def regression(columns: np.ndarray, flags: np.ndarray, weight: np.ndarray) -> Logistic:
            is_question = np.arange(columns.shape[1]) < len(outcomes.questions)
            priors = [np.where(is_question, scale, FOUND_SCALE) for scale in QUESTION_SCALES]
            return best_logistic(columns, flags, weight, priors)

        carry, kept = None, np.isin(rows, list(values)) & bool(models.parameters)
        if kept.any():
            predicted = _log_odds(models.of([outcomes.problems[row] for row in rows[kept]]))
            carry = regression(np.c_[design[kept], predicted], wrong[kept], weight[kept])
        other = regression(design, wrong & ~kept, weight)
        given = answers * [question.is_given for question in outcomes.questions]
        settings, counts = np.unique(given, axis=0, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MOST_SETTINGS]
        shares = counts[common] / counts[common].sum()
        return cls(outcomes.questions, conditions, settings[common], shares, models, other, carry)

    def of(self, problems: Sequence[Problem], groups: pd.DataFrame) -> np.ndarray:
        """Return each problem's risk, averaged over the user's columns that `groups` lacks."""
        answers = answer_questions(self.questions, properties(problems), groups)
        return self.of_answers(problems, answers)

    def of_answers(self, problems: Sequence[Problem], answers: np.ndarray) -> np.ndarray:
        predicted, is_open = _log_odds(self.error_models.of(problems)), np.isnan(answers)

        def risk(setting: np.ndarray) -> np.ndarray:
            design = _design(np.where(is_open, setting, answers), self.conditions)
            carry = self.carry.chances(np.c_[design, predicted]) if self.carry else 0
            return np.asarray(1 - (1 - self.other.chances(design)) * (1 - carry))

        if not is_open.any():
            return risk(self.settings[0])
        return np.asarray(self.shares @ np.array(list(map(risk, self.settings))))


def _design(answers: np.ndarray, conditions: list[Condition]) -> np.ndarray:
    return np.column_stack([answers, *(meeting(answers, condition) for condition in conditions)])


def _log_odds(chances: np.ndarray) -> np.ndarray:
    """Return two columns: the log odds or else 0, and whether there are none, as for a product."""
    return np.c_[np.nan_to_num(logit(chances.clip(1e-4, 1 - 1e-4))), np.isnan(chances)]


def held_out_auc(
    outcomes: Outcomes, conditions: list[Condition], carried: Mapping[int, Number]
) -> pd.DataFrame:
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
        "this explanation": Risk.fit(outcomes, conditions, carried, train).of_answers(
            [outcomes.problems[row] for row in test], outcomes.answers[test]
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
