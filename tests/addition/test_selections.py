"""Pooling the interior positions, on states with a known offset for each."""

import numpy as np
import pandas as pd
import pytest

from arithlens.addition import selections as module
from arithlens.addition.activations import Activations
from arithlens.addition.selections import selections, stacked
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import problem_table, stratified_problems
from arithlens.io.storage import MANIFEST, save_arrays, save_table

OFFSETS = 5 * np.random.default_rng(0).normal(size=(7, 13))


@pytest.fixture(scope="module")
def rows():
    """Sums of seven digits, of which every third goes wrong at its first."""
    problems = stratified_problems(3, 6, 600, 2, 0)
    rows = column_table(problems, 7).join(problem_table(problems, [0.6, 0.2, 0.2], 0), on="problem")
    return rows.assign(after_error=(rows.problem % 3 == 0) & (rows.position > 0))


def features(rows):
    return np.hstack([np.eye(10)[rows.digit], np.eye(3)[rows.carry]])


def store(folder, rows, states):
    for first, at in ((0, rows.problem < 250), (250, rows.problem >= 250)):
        save_arrays(folder / f"shard-{first:07d}.safetensors", {"normed": states[at]})
        save_table(folder / f"shard-{first:07d}.parquet", rows[at])
    save_arrays(folder / MANIFEST, {}, version=2)
    return Activations(folder, all_rows=True)


def test_the_interior_has_every_row_and_the_papers_selection_those_before_an_error(rows):
    interior, paper = selections(rows, 2, 0)
    assert interior.rows.position.value_counts().to_dict() == dict.fromkeys(range(1, 6), 600)
    assert paper.rows.problem.tolist() == [n for n in range(600) if n % 3]
    assert set(paper.rows.position) == {2}
    [alone] = selections(rows[rows.position.isin([0, 6])], 0, 0)
    assert (alone.name, len(alone.rows)) == ("paper", 600)


@pytest.mark.parametrize(("most", "expected"), [(900, 900), (90, 400)])
def test_a_bounded_sample_is_stratified_and_never_smaller_than_the_papers(
    rows, monkeypatch, most, expected
):
    monkeypatch.setattr(module, "MOST_ROWS", most)
    sample = selections(rows, 2, 0)[0].rows
    assert len(sample) == expected
    assert sample[:300].groupby(["carry", "digit"]).size().tolist() == [10] * 30


def test_centring_takes_off_the_positions_offsets_and_nothing_else(rows, tmp_path):
    """Carries are equally common at position 2 alone, so plain means would leave a trace."""
    states = features(rows) + OFFSETS[rows.position]
    stored = store(tmp_path, rows, states)
    interior, paper = selections(stored.rows, 2, 0)
    expected = features(interior.rows) + OFFSETS[1:6].mean(0)
    np.testing.assert_allclose(interior.states(stored, "normed"), expected, atol=1e-9)
    assert (
        paper.states(stored, "normed") == states[(rows.position == 2) & ~rows.after_error]
    ).all()


def test_held_out_rows_have_no_part_in_the_offsets(rows, tmp_path):
    def shift(some):
        return 100.0 * ((some.split != "train") & (some.position == 1)).to_numpy()[:, None]

    stored = store(tmp_path, rows, features(rows) + OFFSETS[rows.position] + shift(rows))
    interior = selections(stored.rows, 2, 0)[0]
    expected = features(interior.rows) + OFFSETS[1:6].mean(0) + shift(interior.rows)
    np.testing.assert_allclose(interior.states(stored, "normed", True), expected, atol=1e-9)


def test_tables_name_their_selection_and_a_state_keeps_its_own_position(rows):
    tables = {
        "summary": pd.DataFrame({"n": [1]}),
        "points": pd.DataFrame({"position": [4, 5]}, [7, 7]),
        "empty": pd.DataFrame(),
    }
    found = stacked(selection.labelled(tables) for selection in selections(rows, 2, 0))
    assert found["summary"].fillna(-1).to_numpy().tolist() == [
        ["interior positions", -1, 1],
        ["paper", 2, 1],
    ]
    assert found["points"].position.tolist() == [4, 5, 4, 5]
    assert found["empty"].empty
