import random

import numpy as np
import pandas as pd
import pytest

from answering import (
    ONE_COLUMN,
    POTENTIAL,
    answer_all,
    careless,
    chain,
    draw_problems,
    dropper,
    perceiver,
    sometimes,
)
from arithlens import InputError, explain_errors
from arithlens.arithmetic.columns import column_table, error_kind
from arithlens.diagnosis.findings import find
from faults import column_by_column
from workspaces import HOME


def explained(carrier, count=4000, operands=2, subtract=False):
    problems = draw_problems(count, operands, 5, subtract=subtract)
    return explain_errors(problems, answer_all(problems, carrier))


@pytest.mark.parametrize(("operands", "bias"), [(2, 0.0), (3, -0.08), (4, 0.08)])
@pytest.mark.parametrize(
    ("weights", "verdict", "second"), [(POTENTIAL, "bathtub", 0.1), (ONE_COLUMN, "reader", 0)]
)
def test_a_threshold_and_its_second_weight_are_recovered(operands, bias, weights, verdict, second):
    found = explained(perceiver(weights, 0.07, bias), operands=operands)
    assert verdict in found.verdict
    assert found.weights.weight[0] == pytest.approx(second, abs=0.02)
    fit = found.accounts.set_index("account").loc["biased bathtub" if second else found.verdict]
    assert [fit.sigma, fit.bias] == pytest.approx([0.07, bias], abs=0.01)


@pytest.mark.parametrize(
    ("carrier", "verdict"),
    [
        (careless(0.05), "flat rate"),
        (dropper(1 / 3), "dropped carries"),
        (perceiver(POTENTIAL, 0.1, bounded=False), "bathtub"),
        (perceiver([1, 0.3], 0.05, -0.15), "free weights"),
    ],
)
def test_the_error_model_that_made_the_errors_is_named(carrier, verdict):
    found = explained(carrier, 2000)
    assert (found.verdict, found.left) == (verdict, [verdict])
    assert f'"{verdict}"' in str(found)
    assert found.weights.weight.isna().all() == (verdict in ("flat rate", "dropped carries"))


def test_a_reader_without_noise_keeps_an_interval():
    # Column sums run from 0 to 18, so any weight within 1 / 18 of 0 gives the same answers.
    found = explained(perceiver(ONE_COLUMN, 0), 1500)
    second = found.weights.iloc[0]
    assert found.verdict == "one-column reader"
    assert -0.06 < second.ci_low < -0.01 and 0.01 < second.ci_high < 0.06
    nines = found.tables["addition_open_carries"].iloc[1]
    assert max(nines.if_none, nines.if_one) < 0.01
    assert found.tables["addition_explanation"].columns_read[0] == 1


def test_allowing_for_an_unread_column_is_not_taken_for_reading_it():
    def carrier(later, *rest):
        return perceiver(ONE_COLUMN, 0.05, 0.14 if len(later) > 1 else 0.05)(later, *rest)

    found = explained(carrier)
    assert found.verdict == "one-column reader"
    assert abs(found.weights.weight[0]) < 0.02


def test_lengths_operand_counts_and_subtractions_can_be_mixed():
    problems = [
        *draw_problems(1000, 2, 4),
        *draw_problems(1000, 4, 6),
        *draw_problems(1000, 2, 7, subtract=True),
    ]
    found = explain_errors(problems, answer_all(problems, perceiver(POTENTIAL, 0.06, 0.05)))
    assert found.verdict == "biased bathtub"
    assert found.weights.weight[0] == pytest.approx(0.1, abs=0.02)


def test_a_borrow_that_always_comes_when_due_shows_that_later_columns_are_read():
    found = explained(careless(0), 2000, subtract=True)
    cases = found.tables["addition_open_carries"]
    assert (cases.if_none == 0).all() and (cases.if_one == 1).all()
    assert found.tables["addition_explanation"].columns_read[0] == 3
    said = find(found.rows, np.array(draw_problems(2000, 2, 5, subtract=True))[found.rows.problem])
    assert "writes a borrow 100 % of the time" in said["addition_explanation"].sentences[0]


def test_random_digits_show_no_column_read():
    def carrier(later, carry, possible, rng):
        return carry if len(later) > 2 else rng.randrange(10)

    problems = draw_problems(3000, 2, 3)
    problems = [problem for problem in problems if sum(problem) >= 1000]
    found = explain_errors(problems, answer_all(problems, carrier))
    assert found.verdict == "cannot do the task"
    fitted = find(found.rows, np.array(problems)[found.rows.problem], can_do=True)
    outcome = fitted["addition_explanation"].iloc[0]
    assert (outcome.verdict, outcome.columns_read) == ("flat rate", 0)


def test_too_few_answers_are_undecided_however_often_they_are_repeated():
    problems = draw_problems(30, 2, 5)
    answers = answer_all(problems, perceiver(POTENTIAL, 0.1))
    for times in (1, 50):
        found = explain_errors(problems * times, answers * times)
        assert (found.verdict, len(found.left)) == ("undecided", 7)
        assert found.accounts.lead.isna().all() and "undecided" in str(found)


def test_error_models_that_the_errors_do_not_separate_are_both_left():
    found = explained(perceiver(POTENTIAL, 0.25, 0.1), 250)
    assert found.verdict == "undecided"
    assert {"biased bathtub", "one-column reader"} <= {*found.left}
    assert "flat rate" not in found.left and '"one-column reader"' in str(found)


def test_rows_stop_at_the_first_wrong_digit_from_the_left():
    problems = ["958 + 767", [503, -178], ("1,000", "5", "7"), [12, 34], [12, 34], [12, 34]]
    found = explain_errors(problems, ["It is 1,625.", 335, "10", "no idea", 467, -46])
    columns = ["problem", "position", "raw_sum", "carry", "digit", "emitted", "error"]
    assert found.rows[columns].to_numpy().tolist() == [
        [0, 0, 0, 1, 1, 1, "none"],
        [0, 1, 16, 1, 7, 6, "leakage"],
        [1, 0, 4, -1, 3, 3, "none"],
        [1, 1, -7, -1, 2, 3, "hallucination"],
        [2, 0, 1, 0, 1, 1, "none"],
        [2, 1, 0, 0, 0, 0, "none"],
        [2, 2, 0, 1, 1, -1, "non_digit"],
        [4, 0, 4, 0, 4, 4, "none"],
        [4, 1, 6, 0, 6, 6, "other"],
        [5, 0, 4, 0, 4, -1, "non_digit"],
    ]
    assert found.unreadable == [3]
    assert "5 of 5 sums wrong (100 %)" in str(found)
    assert " ".join(found.accounts) == "account log_likelihood sigma bias lead ci_low ci_high"
    assert " ".join(found.weights) == "column weight ci_low ci_high"


@pytest.mark.parametrize(
    "answer",
    [lambda a, b: 0, lambda a, b: 1000, lambda a, b: (7919 * a + 104729 * b) % 1800 + 200],
    ids=["zero", "a constant of the commonest length", "unrelated numbers"],
)
def test_a_model_whose_answers_ignore_the_sums_cannot_do_the_task(answer):
    problems = draw_problems(200, 2, 3)
    found = explain_errors(problems, [answer(*problem) for problem in problems])
    assert (found.verdict, found.left) == ("cannot do the task", [])
    assert found.accounts.log_likelihood.isna().all() and "off by one" not in str(found)


def test_a_model_that_gets_no_sum_right_may_still_do_the_task():
    problems = draw_problems(200, 2, 5)
    found = explain_errors(problems, [sum(problem) + 10 for problem in problems])
    assert found.verdict != "cannot do the task" and "200 of 200 sums wrong" in str(found)


def test_nothing_readable_is_undecided():
    found = explain_errors(np.array([[1, 2], [30, 40]]), pd.Series([None, "?"]))
    assert (found.verdict, len(found.rows), found.unreadable) == ("undecided", 0, [0, 1])


def test_a_token_of_three_digits_takes_its_carry_at_its_lowest_place():
    operands = np.array([p for p in draw_problems(5000, 2, 6) if sum(p) < 10**6])
    rows = column_table(operands, 6, [3, 3]).query("place == 3")
    believed = (operands // 100 % 10).sum(1) / 10 + np.random.default_rng(0).normal(
        0.05, 0.06, len(rows)
    )
    emitted = ((operands // 1000).sum(1) + (believed >= 1)) % 1000
    rows = rows.assign(emitted=emitted, error=error_kind(rows.digit.to_numpy(), emitted, 3))
    tables = find(rows, operands)
    assert tables["addition_explanation"].loc[0, ["n", "verdict"]].tolist() == [
        len(operands),
        "one-column reader",
    ]
    assert "interior tokens" in tables["addition_explanation"].sentences[0]


@pytest.mark.parametrize(
    ("problems", "answers", "message"),
    [
        ([], [], "0 problems"),
        ([[1, 2]], [3, 4], "1 problems and 2 answers"),
        ("1 + 2", "3", "as a list"),
        ([1, 2], [3, 4], "No problem can be scored. The first is '1'"),
        ([[1, 2]] * 250_001, [3] * 250_001, "Pass 1 to 250,000"),
    ],
    ids=range(5),
)
def test_bad_input_is_named(problems, answers, message):
    with pytest.raises(InputError, match=message):
        explain_errors(problems, answers)


def test_the_third_weight_is_recovered_from_long_sums():
    problems = draw_problems(6000, 3, 10)
    found = explain_errors(problems, answer_all(problems, perceiver(POTENTIAL, 0.05)))
    assert found.weights.weight.tolist() == pytest.approx([0.1, 0.01], abs=0.006)


def test_a_carry_chain_has_the_360m_models_numbers_and_is_not_called_a_potential():
    published = pd.read_csv(HOME / "results/reference/tables/addition_accounts.csv")
    real = published.query("model == 'smollm2-360m' and account == 'biased bathtub'").iloc[0]
    found = explained(chain(1.8, 1.0))
    fits = found.accounts.set_index("account")[["sigma", "bias"]]
    assert fits.loc["biased bathtub"].tolist() == pytest.approx([real.sigma, real.bias], abs=0.015)
    assert fits.loc["carry chain"].tolist() == pytest.approx([0.18, 0.1], abs=0.015)
    assert "carry chain" in found.left and found.verdict in ("carry chain", "undecided")


@pytest.mark.parametrize(("operands", "subtract"), [(2, False), (2, True), (3, False)])
def test_a_chain_with_little_noise_is_named(operands, subtract):
    assert explained(chain(0.6), 3000, operands, subtract).verdict == "carry chain"


def test_noise_in_only_some_digits_is_neither_dropped_carries_nor_a_chain():
    found = explained(sometimes(0.2, perceiver(POTENTIAL, 0.15)))
    fit = found.tables["addition_accounts"].set_index("account").loc["biased bathtub"]
    assert "biased bathtub" in found.left and "dropped carries" not in found.left
    assert [fit.noisy_share, fit.sigma] == pytest.approx([0.2, 0.15], abs=0.05)


def test_dropped_carries_may_run_on_through_nines():
    problems, rng = draw_problems(3000, 2, 5), random.Random(0)
    answers = [column_by_column(p, lambda _, due: due * (rng.random() > 0.15)) for p in problems]
    assert explain_errors(problems, answers).verdict == "dropped carries"


def test_errors_far_from_any_threshold_fit_no_error_model():
    def carrier(later, carry, possible, rng):
        return 1 - carry if later[0] in (4, 5, 14) and rng.random() < 0.5 else carry

    found = explained(carrier, 1500)
    assert (found.verdict, found.left) == ("none fits", [])
    assert found.weights.weight.isna().all() and "No error model fits" in str(found)
