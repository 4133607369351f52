from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens import explain_errors
from arithlens.diagnosis.reading.problems import Unsupported, read_problem


@pytest.mark.parametrize(
    "problem",
    [
        [4817, 3695],
        ("4,817", 3695.0),
        (4817, "+", 3695),
        "[4817, 3695]",
        "4817+3695=",
        "4 817 + 3 695 = ?",
        "What is 4817 plus 3695?",
        "Question: What is 4817 plus 3695?\nAnswer:",
        "Q: What is 12 plus 5?\nA: 17\n\nQ: What is 4817 plus 3695?\nA:",
        "12+5=17,30+4=34,4817+3695=",
        "<|im_start|>user\n1 + 2<|im_end|>\n<|im_start|>assistant\n3<|im_end|>\nuser\n4817 + 3695",
        "Problem 7: find the sum of 4817 and 3695.",
        "Add 4,817 and 3,695. Reply in 1 line, e.g. \\boxed{42}.",
        "Add these 4-digit numbers: $4817 + 3695$",
        "Solve it step by step (that is, 4817 + 3695).",
    ],
)
def test_one_sum_reads_alike_however_it_is_put(problem):
    assert read_problem(problem)[1:4] == ((4817, 3695), 8512, "4817 + 3695")


@pytest.mark.parametrize(
    ("problem", "truth"),
    [
        ("What is 178 minus 503?", 178 - 503),
        ("Subtract 178 from 503.", 503 - 178),
        ("What is 4 less than 5?", 1),
        ("the difference between 503 and 178", 325),
        ("-5 - (-3) + 10 − (2 + 4)", 2),
        ("What is 12 times 34?", 408),
        ("12x34", 408),
        ("12 × -34", -408),
        ("Multiply 2, 3 and 7", 42),
        ("What is (9 + 8) * 2?", 34),
        ("1 + 2 * 3", 7),
        ("0.1 + .2", Fraction(3, 10)),
        ("1.5 \\cdot 1.5", Fraction(9, 4)),
        ("230,735,0+605,842,2=", 2307350 + 6058422),
        (f"{10**200 - 1} * {10**200 - 1}", (10**200 - 1) ** 2),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_operation_has_its_exact_result(problem, truth):
    assert read_problem(problem).truth == truth


@pytest.mark.parametrize(
    "problem",
    [
        None,
        12,
        [12],
        [1e17, 1],
        "12 / 4",
        "2^10 + 1",
        "2**10 + 1",
        "12 + 34 + x",
        "12 + 34 = 46",
        "12 + 34 and 5 + 6",
        "1,5 + 2,5",
        "1.23E+15 + 2",
        "2024-12-03",
        "What is half of 12 + 34?",
        "What is 12 + 34 in base 8?",
        "What is the last digit of 12 * 34?",
        "Compute 12 + 34. Then multiply by 2.",
        "Tom has 12 + 34 apples. He eats 5. How many are left?",
        "the sum of 1 and 2 times 3",
        "the difference between 3 and 5",
        pytest.param(f"{10**200} + 1", id="too long"),
    ],
)
def test_what_could_be_misread_is_unsupported(problem):
    assert isinstance(read_problem(problem), Unsupported)


@given(st.lists(st.decimals(-(10**9), 10**9, places=3), min_size=2, max_size=8))
def test_a_chain_of_decimals_equals_decimal_arithmetic(terms):
    text = " - ".join(f"({term})" for term in terms)
    assert read_problem(text).truth == terms[0] - sum(terms[1:])


def test_one_odd_row_is_scored_like_the_rest_and_stops_nothing():
    large = 10**23 + 7
    problems = ["1 + 2", "3 - 10", "12 * 12", "1.25 + 2.5", [large, 5], "9 / 3", "4 + 4"]
    found = explain_errors(problems, [3, "-7", "145", "3.75", str(large + 5), "3", "no idea"])
    assert found.answers.status.tolist() == [
        *("right", "right", "wrong", "right", "right", "unsupported", "no answer")
    ]
    assert found.answers.truth.tolist() == [3, -7, 144, Decimal("3.75"), large + 5, None, 8]
    assert found.answers.value.tolist() == [3, -7, 145, Decimal("3.75"), large + 5, None, None]
    assert found.unreadable == [6]
