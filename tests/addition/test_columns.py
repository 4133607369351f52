from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithlens.addition.columns import carry, column_table, error_kind, lookahead_carry
from arithlens.addition.problems import (
    natural_problems,
    operands_of,
    problem_table,
    stratified_problems,
)
from arithlens.errors import InputError

PROBLEMS = st.lists(st.integers(0, 10**17 - 1) | st.integers(0, 999), min_size=2, max_size=9)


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


def test_a_short_lookahead_misses_a_long_carry():
    problem, place = np.array([[4445, 5555]]), np.array([3])
    assert [lookahead_carry(problem, place, k)[0] for k in (1, 2, 3, 4)] == [0, 0, 1, 1]


def test_problems_are_distinct_in_any_order():
    problems = natural_problems(2, 1, 45, 0)
    assert len({tuple(sorted(p)) for p in problems.tolist()}) == 45
    with pytest.raises(InputError, match="too few distinct problems"):
        natural_problems(2, 1, 200, 0)


def test_stratified_cells_are_equal():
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
