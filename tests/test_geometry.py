"""The geometry and the probes, on states built to have a known shape."""

from functools import partial

import numpy as np
import pytest

import oracles
from arithlens.addition.columns import column_table
from arithlens.addition.dimension import intrinsic_dimensions
from arithlens.addition.final_probes import raw_sum_tables, table1
from arithlens.addition.mlp_probe import fit_mlp
from arithlens.addition.native_space import geometry_statistics, trajectory_tables
from arithlens.addition.probe import Probe, fit_linear
from arithlens.addition.probing import Experiment
from arithlens.addition.problems import problem_table, stratified_problems
from arithlens.addition.steering import ALPHAS, flip_point, logit_shift
from workspaces import study

SETTINGS = study().addition
MLP = partial(
    fit_mlp,
    settings=SETTINGS.probes.model_copy(update={"hidden": [64, 32], "learning_rate": 0.01}),
    seed=0,
)


@pytest.fixture(scope="module")
def planted():
    """Each trajectory is an arc along the potential; a fifth of the rows are wrong at random."""
    rng, problems = np.random.default_rng(0), stratified_problems(3, 6, 3000, 2, 0)
    rows = column_table(problems, 7).query("position == 2").reset_index(drop=True)
    rows = rows.join(problem_table(problems, [0.6, 0.2, 0.2], 0))
    wrong = rng.random(len(rows)) < 0.2
    rows = rows.assign(
        emitted=(rows.digit + 5 * wrong) % 10,
        error=np.where(wrong, "other", "none"),
        margin=rng.random(len(rows)),
    )
    angle = rows.potential.to_numpy() / 2
    states = np.column_stack(
        [
            np.eye(28)[rows.raw_sum] * 0.1,
            np.eye(10)[rows.raw_sum % 10],
            3 * np.cos(angle),
            3 * np.sin(angle),
            angle,
        ]
    )
    return rows, (states + rng.normal(0, 1e-3, states.shape)).astype(np.float32)


def test_all_three_estimators_find_a_three_dimensional_cloud():
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(1500, 3)) @ np.linalg.qr(rng.normal(size=(20, 3)))[0].T
    assert list(intrinsic_dimensions(cloud.repeat(2, axis=0)).values()) == pytest.approx(
        [3, 3, 3], abs=0.3
    )
    assert intrinsic_dimensions(cloud[:5]) == {}


def test_native_measures_see_planted_structure_and_not_noise(planted):
    rows, states = planted
    noise = np.random.default_rng(1).normal(size=states.shape)
    real, empty = (
        geometry_statistics(rows, s, noise[:10]).set_index("statistic").value
        for s in (states, noise)
    )
    assert real.potential_ordering > 0.95
    assert real.carry_purity > 0.9
    assert empty[
        ["potential_ordering", "carry_purity", "emitted_purity"]
    ].tolist() == pytest.approx([0, 1 / 3, 0.1], abs=0.06)
    assert trajectory_tables(rows, states, 3)["addition_trajectories"].v_rho.min() > 0.85


def test_probes_read_what_is_there_and_controls_do_not(planted):
    rows, states = planted
    noise = np.random.default_rng(1).normal(size=states.shape).astype(np.float32)
    table = table1(rows, states, noise, 0).set_index("target")
    assert (table.accuracy[["raw_sum", "carry", "potential"]] > 0.95).all()
    assert table.accuracy["correct"] == pytest.approx(0.5, abs=0.1)
    assert (table.untrained < table.chance + 0.08).all()
    assert table.shuffled["raw_sum"] < 0.3
    assert table.without_probe["truth"] == pytest.approx(0.8, abs=0.05)

    tables = raw_sum_tables(rows, states, noise, 3, MLP, 0)
    assert tables["addition_raw_sum"].auc[0] > 0.98
    assert (tables["addition_error_kinds"].kind == "carry").mean() > 0.9


def test_a_model_without_errors_gets_a_note_not_a_crash(planted):
    rows, states = planted
    rows = rows.assign(error="none")
    assert "too few rows" in table1(rows, states, states, 0).set_index("target").note["correct"]
    assert raw_sum_tables(rows, states, states, 3, MLP, 0)["addition_error_kinds"].empty


def test_an_mlp_reads_what_a_linear_probe_cannot_and_survives_storage(planted):
    rows, _ = planted
    states = np.random.default_rng(0).normal(50, 9, (len(rows), 2)).astype(np.float32)
    experiment = Experiment.of(
        rows, rows.digit * 0 + ((states[:, 0] > 50) ^ (states[:, 1] > 50)), None, 0
    )
    stored = Probe.from_arrays(experiment.fit(MLP, states).arrays("p"), "p")
    assert experiment.score("accuracy", stored, states)["accuracy"] > 0.95
    assert (
        experiment.score("accuracy", experiment.fit(fit_linear, states), states)["accuracy"] < 0.7
    )


def test_steering_a_stored_state_equals_patching_the_model(tiny_subject):
    ids, tokens = tiny_subject.tensor([[5, 6, 7]]), tiny_subject.tensor([11, 12])
    state, direction = tiny_subject.run(ids).final[:, -1], np.linspace(-1, 1, 32)
    shifts = dict(
        zip(ALPHAS, logit_shift(tiny_subject, state.numpy(), direction, tokens)[0], strict=True)
    )
    assert shifts[0] == pytest.approx(
        float(tiny_subject.module(input_ids=ids).logits[0, -1, tokens].diff()), abs=1e-5
    )
    patched, _ = oracles.full_pass(tiny_subject, [5, 6, 7], 1, 0.5 * state.new_tensor(direction))
    assert shifts[0.5] == pytest.approx(float(patched[tokens].diff()), abs=1e-5)


def test_the_flip_point_is_on_the_side_of_the_other_digit():
    assert [flip_point(ALPHAS - 0.33), flip_point(ALPHAS + 0.12)] == pytest.approx([0.33, 0.12])
    assert np.isnan(flip_point(0.5 - ALPHAS))
