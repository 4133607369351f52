import random
import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from answering import ONE_COLUMN, POTENTIAL, answer_all, draw_problems, perceiver
from arithlens import InputError, explain_errors
from arithlens.diagnosis.conditions.carry_risk import CarryRisk
from arithlens.diagnosis.conditions.logistic import INTERCEPT_SCALE, fit_logistic
from arithlens.diagnosis.conditions.new_problems import random_texts
from arithlens.diagnosis.reading.problems import read_problem
from faults import FAULTS, NO_CAUSE, plant

NOISY = perceiver(POTENTIAL, 0.05)


def error_rate(problems, answers):
    return np.mean([int(a) != sum(p) for p, a in zip(problems, answers, strict=True)])


@pytest.mark.parametrize(("operands", "subtract"), [(2, False), (3, False), (2, True)])
def test_hard_problems_are_new_and_fail_as_often_as_predicted(operands, subtract):
    problems = draw_problems(1500, operands, 5, subtract=subtract)
    answers = answer_all(problems, NOISY)
    found = explain_errors(problems, answers)
    hard = found.hard_problems(200)
    assert {tuple(len(str(abs(n))) for n in problem) for problem in hard} == {(5,) * operands}
    assert len({*map(frozenset, hard)} - {*map(frozenset, problems)}) == 200
    assert min(map(sum, hard)) >= 0 and hard == found.hard_problems(200)
    rate = error_rate(hard, answer_all(hard, NOISY, seed=1))
    assert rate > 3 * error_rate(problems, answers)
    assert rate == pytest.approx(found.risk(hard).mean(), abs=0.12)
    assert found.risk(hard[:1]) == pytest.approx(found.risk(hard)[0])


def test_a_misread_digit_makes_the_problems_that_have_it_hard():
    problems = draw_problems(400, 2, 3)
    found = explain_errors(problems, plant(problems, [FAULTS["7 read as 1"][1]], share=1))
    assert all("7" in str(problem) for problem in found.hard_problems(50))


def test_errors_at_random_make_no_problem_look_much_harder():
    gaps = []
    for seed in range(5):
        problems = draw_problems(600, 2, 5, seed)
        found = explain_errors(problems, plant(problems, [NO_CAUSE["any two digits"]], seed=seed))
        gaps.append(found.risk(found.hard_problems(20)).mean() - 1 / 3)
    assert np.mean(gaps) < 0.07


@pytest.mark.parametrize(
    "shape", ["9,999 + 9,999", "9.99 - 99.9", "99 * -99", "(99 + 9) * 99", "999,999,9 + 99"]
)
def test_text_gets_new_text_of_its_shape(shape):
    rng = random.Random(0)
    problems = [re.sub("9", lambda _: str(rng.randint(1, 9)), shape) for _ in range(30)]
    hard = explain_errors(problems, [0] * 30).hard_problems(10)
    assert {re.sub("[0-9]", "9", text) for text in hard} == {shape} and not {*hard} & {*problems}


def test_what_cannot_be_written_is_refused():
    problems = [[a, b] for a in range(1, 10) for b in range(1, 5)]
    for answers, count, said in [
        (list(map(sum, problems)), 5, "No answer is wrong"),
        ([0] * 36, 100, "Only 15 new problems"),
        ([0] * 36, 0, "Ask for 1 to"),
        ([0] * 36, 10**9, "Ask for 1 to"),
    ]:
        with pytest.raises(InputError, match=said):
            explain_errors(problems, answers).hard_problems(count)


def test_steering_makes_close_columns_commoner_in_every_other_problem(rng):
    for template, close in (("9999 + 9999", (9, 10)), ("9999 - 9999", (0, 1))):
        pairs = np.array(
            [read_problem(t).operands for t in random_texts(template, 4000, rng, True)]
        )
        tens = (np.sign(pairs) * (abs(pairs) // 10 % 10)).sum(1)
        assert np.isin(tens[::2], close).mean() == pytest.approx(0.19, abs=0.03)
        assert np.isin(tens[1::2], close).mean() > 0.35


def test_error_models_disagree_where_a_later_column_decides():
    problems = draw_problems(2000, 2, 4)
    read = list(map(read_problem, problems))
    answers = dict(enumerate(map(int, answer_all(problems, perceiver(ONE_COLUMN, 0.02, 0.05)))))
    decided_later, plain = map(read_problem, ([1158, 1148], [1121, 1121]))
    gains = CarryRisk.fit(read, answers).disagreement(
        [decided_later, plain], ["one-column reader", "bathtub"]
    )
    assert gains[0] > 0.1 > 0.01 > gains[1] >= 0


def test_the_regression_is_scikit_learns(rng):
    design = rng.normal(size=(300, 4))
    flags, weight = rng.random(300) < expit(design @ [1, -2, 0, 0]), rng.random(300)
    ours = fit_logistic(design, flags, weight, np.full(4, 0.5))
    scaled = np.c_[np.full(300, INTERCEPT_SCALE), 0.5 * design]
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8).fit(scaled, flags, weight)
    assert ours.chances(design) == pytest.approx(theirs.predict_proba(scaled)[:, 1], abs=1e-3)
