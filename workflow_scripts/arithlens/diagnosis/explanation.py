"""Why a model's arithmetic is wrong, from its answers alone."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from arithlens.diagnosis.carry_errors import compare_error_models, digit_rows
from arithlens.diagnosis.causes.assignment import Diagnosis, diagnose
from arithlens.diagnosis.causes.matches import Mistake
from arithlens.diagnosis.causes.names import UNEXPLAINED
from arithlens.diagnosis.causes.summary import summarise
from arithlens.diagnosis.conditions.new_problems import hardest
from arithlens.diagnosis.conditions.remedies import remedies
from arithlens.diagnosis.conditions.risk import Risk, held_out_auc
from arithlens.diagnosis.conditions.search import Condition, Outcomes, find_conditions
from arithlens.diagnosis.headline import headline
from arithlens.diagnosis.reading.numerals import Number, written
from arithlens.diagnosis.reading.problems import SUM, Problem, Unsupported, read_problem, spelled
from arithlens.diagnosis.reading.responses import (
    NO_ANSWER,
    WRONG,
    Groups,
    Responses,
    as_frame,
    as_list,
    read_responses,
)
from arithlens.errors import InputError

INTERVAL = {"lead_low": "ci_low", "lead_high": "ci_high"}
INTERVAL |= {"weight_low": "ci_low", "weight_high": "ci_high"}


@dataclass(frozen=True, repr=False)
class Explanation:
    """What `explain_errors` found. Printing it gives a few plain sentences.

    `answers` has each problem's `truth`, `value`, `status`, `cause`, `place` and `detail`. `causes`
    has each cause's `count` and `share` of the wrong answers, of which `explained` have one.
    `conditions` says where errors gather. `headline` is three sentences: what is wrong, how sure
    that is, and what to try. `tables` has the comparison of the carry's error models, by the names
    under which a run of the study writes it.
    """

    answers: pd.DataFrame
    causes: pd.DataFrame
    conditions: pd.DataFrame
    explained: float
    headline: tuple[str, str, str]
    tables: dict[str, pd.DataFrame]
    responses: Responses
    _outcomes: Outcomes
    _conditions: list[Condition]
    # The answers that are right or have a faulty carry, by their row of `_outcomes`.
    _carried: dict[int, Number]
    # The answers to problems that were chosen and not drawn at random, which count in no rate.
    is_chosen: np.ndarray

    def __repr__(self) -> str:
        return self.sentences

    @property
    def sentences(self) -> str:
        return "\n".join([*self.headline, self.about_the_carry])

    @property
    def about_the_carry(self) -> str:
        return str(self.tables["addition_explanation"].sentences[0])

    @property
    def verdict(self) -> str:
        """The error model that fits the carry errors, or else the reason why none is named."""
        return str(self.tables["addition_explanation"].verdict[0])

    @property
    def left(self) -> list[str]:
        """The error models that are not ruled out, best first."""
        return list(filter(None, self.tables["addition_explanation"].left[0].split("; ")))

    @property
    def accounts(self) -> pd.DataFrame:
        """Each error model's fit, and its `lead` in held-out log likelihood over the best other."""
        fits = self.tables["addition_accounts"]
        return fits.filter(regex="^(account|log_like|sigma|bias|lead)").rename(columns=INTERVAL)

    @property
    def weights(self) -> pd.DataFrame:
        """The `weight` of the second and third `column` to the right, as a share of the next's."""
        return self.tables["addition_weights"].drop(columns="n").rename(columns=INTERVAL)

    @property
    def unreadable(self) -> list[int]:
        """The problems that have no answer."""
        return list(self.answers.index[self.answers.status == NO_ANSWER].tolist())

    @property
    def has_errors(self) -> bool:
        return bool(self._outcomes.wrong.any())

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The digits of the answers to sums, as in a `Trace`."""
        values = {index: reply.value for index, reply in enumerate(self.responses.replies)}
        return digit_rows(self.responses.problems, values)[0]

    @cached_property
    def prediction(self) -> pd.DataFrame:
        """The `auc` of `risk` on held-out problems, and that of boosted trees on the digits."""
        return held_out_auc(self._outcomes, self._conditions, self._carried)

    @cached_property
    def risk_model(self) -> Risk:
        every = np.arange(len(self._outcomes.wrong))
        return Risk.fit(self._outcomes, self._conditions, self._carried, every)

    def risk(self, problems: Iterable[Any], groups: Groups = None) -> np.ndarray:
        """Return each new problem's chance of a wrong answer, or NaN if it is unsupported."""
        read = list(map(read_problem, as_list(problems, "problems")))
        further = as_frame(groups, len(read))
        supported = {i: problem for i, problem in enumerate(read) if isinstance(problem, Problem)}
        risks = np.full(len(read), np.nan)
        if supported and len(self._outcomes.wrong):
            rows = further.iloc[list(supported)].reset_index(drop=True)
            risks[list(supported)] = self.risk_model.of(list(supported.values()), rows)
        return risks

    def hard_problems(self, n: int, *, seed: int = 0) -> list[Any]:
        """Return `n` new problems of the shapes that were asked, those with the most `risk` first.

        They are lists of operands if the problems were given so and all are sums of whole numbers.
        Otherwise they are text, such as "4,817 + 3,695".
        """
        if not self.has_errors:
            raise InputError("No answer is wrong, so no problem is known to be hard.")
        hard = hardest(self.risk_model, self._outcomes.problems, n, seed)
        are_sums = all(p.operation == SUM and "." not in p.text for p in self._outcomes.problems)
        if self.responses.has_operands and are_sums:
            return [list(problem.operands) for problem in hard]
        return list(map(spelled, hard))


def explain_errors(
    problems: Iterable[Any],
    answers: Iterable[Any],
    groups: Groups = None,
    *,
    finish_reasons: Iterable[Any] | None = None,
) -> Explanation:
    """Return an `Explanation` of the wrong answers to some problems. It needs no model.

    `problems` are operands to add, a subtracted one negative, or text such as "What is 12 x 34?".
    `answers` are the model's replies, as text or numbers. `groups` has further columns, such as the
    format or the model. `finish_reasons`, such as "stop" or "length", say which were cut off.
    """
    responses = read_responses(problems, answers, groups, finish_reasons)
    responses.require_a_problem("Give operands, as in [503, -178], or text, as in '503 - 178'.")
    return explain(responses)


def explain(responses: Responses, chosen: Collection[int] = ()) -> Explanation:
    """Explain the responses. The `chosen` rows help to find and fit, but count in no rate."""
    status = pd.Series(responses.statuses())
    is_chosen = status.index.isin(chosen)
    scored = {
        index: problem
        for index, (problem, state) in enumerate(zip(responses.problems, status, strict=True))
        if isinstance(problem, Problem) and state != NO_ANSWER
    }
    rows, drawn = list(scored), [problem for i, problem in scored.items() if not is_chosen[i]]

    wrong = _diagnosed(responses, {index: scored[index] for index in status.index[status == WRONG]})
    causes, explained = summarise(wrong[~is_chosen[wrong.index]], drawn)
    suspects = wrong.index[wrong.may_be_carry]
    tables = compare_error_models(responses, status, suspects, explained)
    groups = responses.groups.iloc[rows].reset_index(drop=True)
    is_wrong = (status[rows] == WRONG).to_numpy()
    outcomes = Outcomes.of(list(scored.values()), groups, is_wrong, is_chosen[rows])
    found, conditions = find_conditions(outcomes)
    carried = {
        row: value
        for row in np.flatnonzero(~is_wrong | np.isin(rows, suspects)).tolist()
        if (value := responses.replies[rows[row]].value) is not None
    }

    answers = _answer_table(responses, status, wrong)
    remedy = next(remedies(outcomes, found), "")
    said = headline(answers[~is_chosen], drawn, causes, explained, conditions, remedy)
    told = (answers, causes, conditions, explained, said, tables, responses)
    return Explanation(*told, outcomes, found, carried, is_chosen)


def _diagnosed(responses: Responses, failed: dict[int, Problem]) -> pd.DataFrame:
    """Return each wrong answer's `Diagnosis`, its `mistake`, and the `unit` that repeats share."""
    mistakes = {
        index: Mistake.of(problem, value)
        for index, problem in failed.items()
        if (value := responses.replies[index].value) is not None
    }
    found = dict(zip(mistakes, diagnose(list(mistakes.values())), strict=True))
    rows = [found.get(index, Diagnosis(UNEXPLAINED, "", None, False)) for index in failed]
    table = pd.DataFrame(rows, pd.Index(list(failed), dtype=int), Diagnosis._fields)
    return table.astype({"place": "Int64", "may_be_carry": bool}).assign(
        mistake=pd.Series(list(map(mistakes.get, failed)), table.index, object),
        unit=pd.factorize(np.array([problem.text for problem in failed.values()], object))[0],
    )


def _answer_table(responses: Responses, status: pd.Series, wrong: pd.DataFrame) -> pd.DataFrame:
    def exact(numbers: Iterable[Number | None]) -> pd.Series:
        values = [n if n is None or isinstance(n, int) else Decimal(written(n)) for n in numbers]
        return pd.Series(values, dtype=object)

    pairs = zip(responses.problems, responses.replies, strict=True)
    reasons = pd.Series([p.reason if isinstance(p, Unsupported) else r.reason for p, r in pairs])
    return pd.DataFrame(
        {
            "truth": exact(p.truth if isinstance(p, Problem) else None for p in responses.problems),
            "value": exact(reply.value for reply in responses.replies),
            "status": status,
            "cause": wrong.cause.astype("str").reindex(status.index),
            "place": wrong.place.reindex(status.index),
            "detail": reasons.where(reasons != "", wrong.how.astype("str")).fillna(""),
        }
    )
