"""Geometry, probes and steering where raw sums and carries are negative."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from arithlens.addition.analyses.geometry.native_space import geometry_statistics, trajectory_tables
from arithlens.addition.analyses.geometry.schematics import threads
from arithlens.addition.analyses.probes.final_state import raw_sum_tables, table1
from arithlens.addition.analyses.steering.pushes import steering_tables
from arithlens.addition.nodes import possible_carries
from arithlens.addition.probing.probe import fit_linear
from arithlens.addition.scatter import by_class
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import natural_problems, problem_table


@pytest.fixture(scope="module")
def borrowing():
    """Each trajectory is an arc along the potential. Borrows near an integer are missed."""
    problems = np.sort(natural_problems(2, 5, 2000, 0))[:, ::-1] * [1, -1]
    rows = column_table(problems, 5).join(problem_table(problems, [0.6, 0.2, 0.2], 0), on="problem")
    rows = rows.query("place == 2 and length == 5").reset_index(drop=True)
    missed = rows.potential.between(-0.1, 0, "left")
    rows = rows.assign(
        emitted=(rows.digit + missed) % 10,
        error=np.where(missed, "hallucination", "none"),
        margin=1,
    )
    arc = 3 * np.exp(1j * rows[["potential"]].to_numpy()).view(float)
    states = np.hstack([0.1 * np.eye(19)[rows.raw_sum + 9], np.eye(10)[rows.raw_sum % 10], arc])
    return rows, states + np.random.default_rng(0).normal(0, 1e-3, states.shape)


def test_the_geometry_is_measured_from_the_borrowing_node(borrowing):
    rows, states = borrowing
    assert possible_carries(rows) == range(-1, 1)
    assert trajectory_tables(rows, states, 2)["addition_trajectories"].v_rho.min() > 0.85
    found = geometry_statistics(rows, states, states[:10]).set_index("statistic").value
    assert found.potential_ordering > 0.95
    assert found.error_progress == pytest.approx(0.43, abs=0.08)


def test_every_error_of_a_problem_counts(borrowing):
    rows, states = borrowing
    found = geometry_statistics(rows.assign(problem=rows.index // 50), states, states[:10])
    assert found.set_index("statistic").n["error_progress"] == (rows.error != "none").sum()


def test_probes_read_negative_labels(borrowing):
    rows, states = borrowing
    table = table1(rows, states, states, 0).set_index("target")
    assert (table.accuracy[["raw_sum", "carry", "potential"]] > 0.93).all()
    found = raw_sum_tables(rows, states, states, 2, fit_linear, 0)["addition_raw_sum"]
    assert found.classes[0] == 19
    assert found.auc[0] > 0.99


def test_steering_goes_from_a_borrow_to_none(borrowing, digit_writer):
    rows, tokens = borrowing[0], digit_writer.tensor(range(10))
    # Each state is one that the model reads as the row's emitted digit.
    readout = (digit_writer.unembedding[tokens] * digit_writer.norm.weight).numpy()
    states = np.linalg.pinv(readout).T[rows.emitted]
    each = tokens.expand(len(rows), -1)
    found = steering_tables(digit_writer, each, rows, states, 0, -1, 0)["addition_steering"]
    assert found[["from_digit", "to_digit", "flipped"]].to_numpy().tolist() == [[9, 0, 1]]
    assert found.stable_flip[0] == pytest.approx(0.5, abs=0.01)


def test_figures_draw_borrows(borrowing):
    rows, (dots, lines) = borrowing[0], Figure().subplots(2)
    by_class(dots, rows.assign(umap_x=0, umap_y=0), "carry", errors=False)
    assert sum(len(points.get_offsets()) for points in dots.collections) == len(rows)
    threads(lines, possible_carries(rows))
    # Only the trajectory T0 is broken, between the digits 9 and 0.
    steps = [np.diff(line.get_xydata(), axis=0).tolist() for line in lines.lines]
    assert steps == [[], [], *[[[1, 1]]] * 9]
