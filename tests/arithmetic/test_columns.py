from collections import Counter
from fractions import Fraction
from textwrap import wrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens.arithmetic.columns import (
    carry,
    carry_bounds,
    column_table,
    error_kind,
)
from arithlens.arithmetic.problems import (
    natural_problems,
    operands_of,
    problem_table,
    problems_of,
    stratified_problems,
)
from arithlens.errors import InputError

NUMBERS = st.integers(0, 10**17 - 1) | st.integers(0, 999)
PROBLEMS = st.lists(NUMBERS, min_size=2, max_size=9)
DIFFERENCES = st.tuples(NUMBERS, NUMBERS).map(lambda pair: [max(pair), -min(pair)])


@given(PROBLEMS)
def test_columns_agree_with_long_addition(operands):
    written = str(sum(operands))
    rows = column_table(np.array([operands]), len(written))
    assert "".join(map(str, rows.digit)) == written
    assert rows.position.tolist() == list(range(len(written)))
    carried, potential = 0, Fraction(0)
    for row in rows[::-1].itertuples():
        column = sum(int(str(n).zfill(20)[-1 - row.place]) for n in operands)
        assert (row.raw_sum, row.carry) == (column, carried)
        assert row.potential == pytest.approx(float(potential))
        carried, potential = (column + carried) // 10, (column + potential) / 10


@given(NUMBERS, NUMBERS)
def test_columns_agree_with_long_subtraction(one, other):
    larger, smaller = max(one, other), min(one, other)
    written = str(larger - smaller)
    rows = column_table(np.array([[larger, -smaller]]), len(written))
    assert "".join(map(str, rows.digit)) == written
    borrowed, potential = 0, Fraction(0)
    for row in rows[::-1].itertuples():
        top, bottom = (int(str(n).zfill(20)[-1 - row.place]) for n in (larger, smaller))
        assert (row.raw_sum, row.carry) == (top - bottom, -borrowed)
        assert row.potential == pytest.approx(float(potential))
        borrowed, potential = int(top - borrowed < bottom), (top - bottom + potential) / 10


@given(PROBLEMS | DIFFERENCES, st.booleans())
def test_tokens_of_three_digits_agree_with_arithmetic_in_groups(operands, from_left):
    written = str(sum(operands))
    pieces = wrap(written, 3) if from_left else f"{sum(operands):,}".split(",")
    rows = column_table(np.array([operands]), len(written), list(map(len, pieces)))
    assert [f"{row.digit:0{row.width}}" for row in rows.itertuples()] == pieces
    carried, end = 0, 20
    for row in rows[::-1].itertuples():
        assert (row.place, row.position) == (20 - end, len(written) - 21 + end)
        texts = [(-1 if n < 0 else 1, str(abs(n)).zfill(20)) for n in operands]
        group = sum(sign * int(text[end - row.width : end]) for sign, text in texts)
        assert (row.raw_sum, row.carry) == (group, carried)
        rest = sum(sign * Fraction(f"0.{text[end:]}0") for sign, text in texts)
        assert row.potential == pytest.approx(float(rest))
        carried, end = (group + carried) // 10**row.width, end - row.width


def test_off_by_one_is_in_a_tokens_whole_value():
    digit, emitted = np.array([0, 999, 129, 129, 129]), np.array([999, 0, 130, 120, 139])
    kinds = ["leakage", "hallucination", "hallucination", "other", "other"]
    assert error_kind(digit, emitted, 3).tolist() == kinds


def test_padding_changes_neither_a_problem_nor_its_carries():
    texts = ["5 + 7", "9 + 9 + 9 + 9", "503 - 178", "6 + 0"]
    assert problems_of(texts) == [[5, 7], [9, 9, 9, 9], [503, -178], [6, 0]]
    assert operands_of(texts).sum(1).tolist() == [12, 36, 325, 6]
    least, greatest = carry_bounds(operands_of(texts))
    assert (least.tolist(), greatest.tolist()) == ([0, 0, -1, 0], [1, 3, 0, 0])


def test_subtractions_are_the_pairs_of_addition_with_the_larger_first():
    pairs = natural_problems(2, 4, 500, 3).tolist()
    assert natural_problems(2, 4, 500, 3, "subtract").tolist() == [[max(p), -min(p)] for p in pairs]


def test_stratified_subtractions_fill_each_borrow_and_digit_equally():
    problems = stratified_problems(2, 5, 400, 2, 0, "subtract").tolist()
    assert {len(str(a + b)) for a, b in problems} == {5}
    strata = Counter((a % 100 < -b % 100, str(a + b)[2]) for a, b in problems)
    assert list(strata.values()) == [20] * 20


def test_the_papers_example_and_a_padded_sum():
    rows = column_table(np.array([[123, 392, 136]]), 4)
    assert rows.position.tolist() == [-1, 0, 1, 2]
    assert rows.potential.tolist() == pytest.approx([0.651, 1.51, 1.1, 0])


@given(st.integers(0, 9))
def test_off_by_one_wraps_round(digit):
    emitted = np.array([digit, (digit - 1) % 10, (digit + 1) % 10, (digit + 2) % 10, -1])
    assert error_kind(np.full(5, digit), emitted).tolist() == [
        "none",
        "leakage",
        "hallucination",
        "other",
        "non_digit",
    ]


def test_problems_are_distinct_in_any_order():
    problems = natural_problems(2, 1, 45, 0)
    assert len({tuple(sorted(p)) for p in problems.tolist()}) == 45
    with pytest.raises(InputError, match="too few distinct problems"):
        natural_problems(2, 1, 200, 0)


def test_strata_are_equal():
    problems = stratified_problems(3, 10, 3000, 4, 0)
    sums = [str(total) for total in problems.sum(1)]
    assert {len(total) for total in sums} == {11}
    _, sizes = np.unique(
        [f"{c} {total[4]}" for c, total in zip(carry(problems, 6), sums, strict=True)],
        return_counts=True,
    )
    assert sizes.tolist() == [100] * 30


def test_the_split_ignores_the_order_of_operands():
    problems = natural_problems(3, 4, 2000, 0)
    table = problem_table(problems, [0.8, 0.1, 0.1], 0)
    assert (table.split == problem_table(problems[:, ::-1], [0.8, 0.1, 0.1], 0).split).all()
    assert (table.split == "train").mean() == pytest.approx(0.8, abs=0.03)
    assert (operands_of(table.expression) == problems).all()
