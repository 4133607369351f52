"""The comparison of hypotheses, on states built to have a known shape."""

import numpy as np
import pytest

from arithlens.addition.shape_variance import variance_table
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import natural_problems
from arithlens.diagnosis.scoring import interior

WIDTH = 40


@pytest.fixture(scope="module", params=["2 + 2", "2 + 2 + 2", "2 - 2"])
def rows(request):
    problems = natural_problems(request.param.count("2"), 6, 500, 0)
    if "-" in request.param:
        problems = np.sort(problems)[:, ::-1] * [1, -1]
    table = column_table(problems, 7)
    return interior(table).reset_index(drop=True)


def compared(rows, states):
    return variance_table(rows, [(0, states.astype(np.float32))], 0).set_index("account")


def with_noise(signal, rng):
    """The signal is half of each dimension's variance."""
    return signal / signal.std(0) + rng.normal(size=signal.shape)


def test_planted_fibres_win(rows, rng):
    basins, fibres = rng.normal(size=(10, WIDTH)), rng.normal(size=(10, 3, WIDTH))
    found = compared(rows, with_noise(basins[rows.digit] + fibres[rows.digit, rows.carry], rng))
    assert found.explained["fibres"] == pytest.approx(0.5, abs=0.03)
    assert found.over_clock_low["fibres"] > 0.1
    assert found.over_clock_at_rank_low["fibres"] > 0.05
    assert found.unique_low["fibres"] > 0.05
    assert found.unique[["potential", "clock"]].abs().max() < 0.01


def test_a_planted_clock_wins_and_is_not_taken_for_fibres(rows, rng):
    hands = np.exp(2j * np.pi * np.outer(rows.raw_sum + rows.potential, [1 / 10, 1 / 5, 1 / 2]))
    found = compared(rows, with_noise(hands.view(float) @ rng.normal(size=(6, WIDTH)), rng))
    assert found.explained["clock"] == pytest.approx(0.5, abs=0.03)
    assert (found.over_clock_high.drop("clock") < 0).all()
    assert found.unique.drop("clock").abs().max() < 0.01


def test_on_noise_none_wins_whatever_its_size(rows, rng):
    found = compared(rows, rng.normal(size=(len(rows), WIDTH)))
    assert found[["explained", "at_rank", "over_clock", "unique"]].abs().max(axis=None) < 0.01


def test_the_token_the_place_and_a_huge_dimension_explain_nothing(rows, rng):
    # In these rows the token being read mostly gives the digit away.
    rows = rows.assign(previous=rows.digit.where(rng.random(len(rows)) < 0.7, rows.previous))
    tokens, places = 5 * rng.normal(size=(2, 10, WIDTH))
    states = tokens[rows.previous] + places[rows.place] + rng.normal(size=(len(rows), WIDTH))
    assert compared(rows, states).explained.abs().max() < 0.01

    states[:, 0] = 1000 * rows.digit
    digit = compared(rows, states).loc["digit"]
    assert digit.explained == pytest.approx(1 / WIDTH, abs=0.01)
    assert digit.unscaled > 0.99


def test_too_few_rows_give_no_table(rows):
    assert variance_table(rows[:50], [(0, np.ones((50, WIDTH)))], 0).empty
