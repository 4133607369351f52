import random

import pandas as pd
import pytest

from answering import answer_all, draw_problems, dropper
from arithlens import explain_errors
from cause_recovery import explained, named
from faults import FAULTS, NO_CAUSE, column_by_column, plant
from workspaces import HOME


def with_fault(problems, fault, share=1 / 3):
    return explain_errors(problems, plant(problems, [fault], share))


@pytest.mark.parametrize(("seed", "name"), list(enumerate(FAULTS)))
def test_a_planted_cause_is_named_first_and_alone(seed, name):
    cause, fault = FAULTS[name]
    found = explained([fault], seed)
    assert found.causes.cause[0] == cause and named(found) == {cause}
    assert found.explained > 0.85
    assert found.causes["count"].sum() == (found.answers.status == "wrong").sum()
    if cause != "carry":
        assert found.verdict in ("no carry errors", "undecided")


@pytest.mark.parametrize(
    "pair", [("a carry lost", "a digit miscopied"), ("digits swapped", "two digits transposed")]
)
def test_two_causes_that_yield_the_same_answers_are_both_named(pair):
    assert named(explained([FAULTS[name][1] for name in pair], 1)) == {FAULTS[n][0] for n in pair}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(NO_CAUSE)))
def test_random_wrong_answers_have_no_cause(seed, name):
    found = explained([NO_CAUSE[name]], seed)
    assert found.explained == 0 and "No cause yields" in str(found)


def test_random_errors_in_sums_with_many_carries_are_not_put_down_to_the_carry():
    def fault(operands, rng):
        is_hard = sum(operands) - column_by_column(operands, lambda place, due: 0) > 11_000
        return NO_CAUSE["any one digit"](operands, rng) if is_hard else sum(operands)

    assert named(with_fault(draw_problems(2000, 2, 4), fault, 1)) == set()


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("7 read as 1", "7 read as 1"),
        ("two digits transposed", "two digits transposed"),
        ("a digit miscopied", "one digit miscopied"),
        ("a digit skipped", "one digit skipped"),
    ],
)
def test_a_misread_operand_is_told_how_and_is_no_dropped_carry(name, how):
    found = with_fault(draw_problems(600, 2, 5), FAULTS[name][1])
    assert found.causes.detail[0].startswith(how)
    assert found.verdict == "no carry errors"


def test_the_last_digit_comes_first_and_the_carry_says_how_many_errors_it_covers():
    problems, rng = draw_problems(1500, 2, 5), random.Random(0)
    carried = list(map(int, answer_all(problems, dropper(0.1))))
    last = FAULTS["the last digit"][1]
    pairs = zip(problems, carried, strict=True)
    answers = [last(problem, rng) if rng.random() < 0.7 else other for problem, other in pairs]
    found = explain_errors(problems, answers)
    in_last = sum(a % 10 != sum(p) % 10 for p, a in zip(problems, answers, strict=True))
    others = sum(a != sum(p) for p, a in zip(problems, answers, strict=True)) - in_last
    assert found.causes[["cause", "count"]].values.tolist()[:2] == [
        ["wrong digit", in_last],
        ["carry", others],
    ]
    assert f"{in_last:,} are in the last digit" in found.headline[0]
    assert f"the {others} off-by-one errors" in found.about_the_carry


@pytest.mark.parametrize(
    ("carrier", "said"),
    [
        (
            lambda later, carry, _, rng: carry or rng.random() < 0.1,
            r"invented (8|9|1\d) % .* lost 0 %",
        ),
        (dropper(1), "no carry or borrow is ever made .* lost 100 % .* invented 0 %"),
        (
            lambda later, carry, _, rng: 0 if len(later) == 3 and rng.random() < 0.5 else carry,
            r"are in the thousands; there, a carry is lost (4[5-9]|5[0-5]) %",
        ),
    ],
    ids=["invents", "never carries", "drops into the thousands"],
)
def test_a_faulty_carry_has_its_direction_rate_and_place(carrier, said):
    problems = draw_problems(1200, 2, 5)
    found = explain_errors(problems, answer_all(problems, carrier))
    assert found.causes.cause.tolist() == ["carry"] and found.verdict == "dropped carries"
    assert found.causes.detail.str.contains(said.replace("(", "(?:"))[0]


def test_an_error_in_the_leading_digit_is_aligned_by_place():
    problems = [problem for problem in draw_problems(800, 2, 2) if sum(problem) >= 100]
    found = with_fault(problems, lambda operands, _: sum(operands) - 100)
    count = (found.answers.status == "wrong").sum()
    assert f"{count} are exactly 100 too low" in str(found.causes.detail[0])
    assert "exactly 100 too low" in found.headline[0] and "leading digit" in found.headline[0]
    assert set(found.answers.place.dropna()) == {2}


def test_a_fixed_offset_that_ignores_the_carries_is_no_carry():
    found = with_fault(draw_problems(900, 2, 5), lambda operands, _: sum(operands) - 100)
    assert named(found) == {"wrong digit"} and "exactly 100 too low" in found.headline[0]


def test_the_example_repeats_an_operand_35_times():
    table = pd.read_csv(HOME / "examples/sums.csv", dtype=str)
    copies = sum(
        a.strip(".") in p.split(" + ") for p, a in zip(table.problem, table.answer, strict=True)
    )
    found = explain_errors(table.problem, table.answer)
    assert found.causes.set_index("cause")["count"]["operand copied"] == copies == 35
    assert "in 35, the answer just repeats an operand" in str(found)


def texts(operator, digits=4, count=60, form="{}"):
    return [
        (a, b, f" {operator} ".join(map(form.format, (a, b))))
        for a, b in draw_problems(count, 2, digits)
    ]


@pytest.mark.parametrize(
    ("rows", "answer", "cause"),
    [
        (texts("*"), lambda a, b: a + b, "wrong operation"),
        (texts("*"), lambda a, b: int(str(a).replace("7", "1")) * b, "operand misread"),
        (texts("-"), lambda a, b: abs(a - b), "sign"),
        (
            texts("+", 200, 60),
            lambda a, b: column_by_column([a, b], lambda p, due: due * (p != 150)),
            "carry",
        ),
        (texts("+", 20), lambda a, b: (a + b) // 10**5 * 10**5, "rounded"),
        (texts("+", 9), lambda a, b: str(a + b)[:4], "digit dropped or repeated"),
        (texts("*", form="{}.5"), lambda a, b: (a + 0.5) * (b + 0.5) * 10, "decimal point"),
        (
            [(a, b, f"{a / 10} + {b / 100}") for a, b, _ in texts("+") if b % 10],
            lambda a, b: (a + b) / 100,
            "operands misaligned",
        ),
        (
            [(a, b, f"{a} + {b // 100}") for a, b, _ in texts("+")],
            lambda a, b: a + b // 100 * 100,
            "operands misaligned",
        ),
        (
            [(a, b, f"{a} - 777 + {b}") for a, b, _ in texts("+")],
            lambda a, b: a + b,
            "operand skipped",
        ),
        (
            [(max(a, b), min(a, b), f"{max(a, b)} - {min(a, b)}") for a, b, _ in texts("-")],
            lambda a, b: "".join(
                str(abs(int(x) - int(y))) for x, y in zip(str(a), str(b), strict=True)
            ),
            "carry",
        ),
    ],
    ids=range(11),
)
def test_causes_in_other_kinds_of_problem(rows, answer, cause):
    found = explain_errors([text for *_, text in rows], [answer(a, b) for a, b, _ in rows])
    assert found.causes.cause[0] == cause and found.explained > 0.9


def test_repeats_of_one_problem_are_one_piece_of_evidence():
    # 8412 is a lost carry, but one such answer could well be chance.
    once, often = (explain_errors([[4817, 3695]] * n, [8412] * n) for n in (1, 500))
    for found in (once, often):
        assert found.explained == 0 and found.verdict == "undecided"
    assert often.causes.ci_low[0] == once.causes.ci_low[0]
