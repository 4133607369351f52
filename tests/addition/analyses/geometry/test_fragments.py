"""Pooling joins a basin's islands, and makes neither basins nor fibres of its own."""

import numpy as np
import pandas as pd
import pytest

from arithlens.addition.analyses.geometry.fragments import pooled_states, with_causes
from arithlens.addition.analyses.geometry.native_space import purities
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import problem_table, stratified_problems


@pytest.fixture(scope="module")
def rows():
    problems = stratified_problems(2, 5, 1000, 2, 0)
    rows = column_table(problems, 6).query("position == 2").reset_index(drop=True)
    return with_causes(rows.join(problem_table(problems, [0.6, 0.2, 0.2], 0)))


def purity(rows, states, label):
    return next(purities(rows, states, [label]))["value"]


def test_causes_are_read_from_the_expression():
    rows = pd.DataFrame(
        {"expression": ["987 + 165", "523 - 178"], "position": [2, 1], "raw_sum": [14, -5]}
    )
    found = with_causes(rows.assign(carry=[1, -1]))
    assert found[["first_operand", "handed_on"]].to_numpy().tolist() == [[8, 1], [2, -1]]


def test_islands_of_operands_are_joined(rows, rng):
    basins, islands = rng.normal(size=(10, 30)), 2 * rng.normal(size=(100, 30))
    states = basins[rows.digit] + islands[rows.column] + rng.normal(size=(len(rows), 30))
    pooled = pooled_states(rows, states)
    assert purity(rows, states, "column") > 0.75
    assert purity(rows, pooled, "column") < 0.35
    assert purity(rows, pooled, "digit") > 0.9


def test_noise_gets_no_basins(rows, rng):
    pooled = pooled_states(rows, rng.normal(size=(len(rows), 30)))
    assert purity(rows, pooled, "digit") == pytest.approx(0.1, abs=0.02)
    assert purity(rows, pooled, "carry") == pytest.approx(0.5, abs=0.03)


def test_a_helix_gets_no_fibres(planted, rng):
    rows = planted[0]
    turns = np.exp(2j * np.pi * np.outer(rows.raw_sum + rows.potential, [1 / 10, 1 / 40]))
    states = turns.view(float) + rng.normal(0, 0.05, (len(rows), 4))
    before, after = (purity(rows, each, "carry") for each in (states, pooled_states(rows, states)))
    assert after < before + 0.03
