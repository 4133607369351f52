"""The geometry, on states built to have a known shape."""

import numpy as np
import pandas as pd
import pytest

from arithlens.addition.analyses.geometry.dimension import (
    dimension_table,
    intrinsic_dimensions,
    participation_ratio,
)
from arithlens.addition.analyses.geometry.native_space import (
    between_basins,
    geometry_statistics,
    shuffled_wrap_gap,
    trajectory_tables,
    v_table,
    wrap_gap,
)
from arithlens.addition.nodes import stable_nodes
from arithlens.stats.intervals import summary


def test_all_three_estimators_find_a_three_dimensional_cloud():
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(1500, 3)) @ np.linalg.qr(rng.normal(size=(20, 3)))[0].T
    found = intrinsic_dimensions(cloud.repeat(2, axis=0))
    assert [draws[0] for draws in found.values()] == pytest.approx([3, 3, 3], abs=0.3)
    assert intrinsic_dimensions(cloud[:5]) == {}


@pytest.mark.parametrize("rows", [50, 500])
def test_the_participation_ratios_resamples_vary_as_new_samples_do(rng, rows):
    clouds = rng.normal(size=(100, rows, 100)) / np.arange(1, 101) ** 0.6
    draws = np.array([participation_ratio(cloud) for cloud in clouds])
    variances = np.linalg.eigvalsh(np.cov(clouds[0].T))
    assert draws[0, 0] == pytest.approx(variances.sum() ** 2 / (variances**2).sum())
    assert draws[:, 1:].std(1).mean() == pytest.approx(draws[:, 0].std(), rel=0.25)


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


def test_the_gap_from_9_to_0_is_that_of_the_basins_angles(rng):
    """Neighbours are 0.5 apart on a circle, which leaves the rest of it between 9 and 0."""
    rows = pd.DataFrame({"problem": range(3000), "digit": np.arange(3000) % 10, "error": "none"})
    states = np.c_[np.cos(rows.digit / 2), np.sin(rows.digit / 2)] + rng.normal(0, 0.05, (3000, 2))
    assert wrap_gap(rows, states)[0] == pytest.approx((1 - np.cos(4.5)) / (1 - np.cos(0.5)), 0.02)


@pytest.mark.parametrize("rare", [300, 60])
def test_shuffled_basins_are_as_far_apart_as_their_sizes_make_them(rng, rare):
    """A small cosine distance is a squared one, so goes as the sum of two centroids' variances."""
    sizes = np.array([rare, *[300] * 8, rare])
    rows = pd.DataFrame({"digit": np.arange(10).repeat(sizes), "error": "none"})
    gaps = 1 / sizes + 1 / np.roll(sizes, -1)
    expected = gaps[9] / gaps[:9].mean()
    draws = shuffled_wrap_gap(rows, rng.normal(size=(len(rows), 4)) + 5, seed=0)
    _, low, high = summary("gap", draws).values()
    assert 0.75 * expected < low < expected < high < 1.25 * expected


@pytest.mark.parametrize(
    ("shape", "expected"),
    [(abs, 1), (lambda x: x, -1), (lambda x: x.clip(0), 0)],
    ids=["a V", "a line", "one arm"],
)
def test_only_a_v_passes_for_one(rng, shape, expected):
    """Most rows lie above the vertex, where a line cannot be told from a V."""
    potential = rng.uniform(0.2, 2, 3000)
    distance = shape(potential - 0.5) + rng.normal(0, 0.005, 3000)
    rows = pd.DataFrame({"trajectory": 0, "potential": potential, "distance": distance})
    found = v_table(rows.assign(problem=rows.index), 0.5).iloc[0]
    assert found.v_rho == pytest.approx(expected, abs=0.15)
    assert found.n_arm == (potential < 0.5).sum()


def test_without_structure_a_mixed_sample_has_a_trajectorys_dimension_and_the_whole_a_higher(rng):
    rows = pd.DataFrame({"raw_sum": np.arange(500)})
    table = dimension_table(rows, rng.normal(size=(500, 40)))
    found = table.query("estimator == 'participation ratio'").set_index("trajectory").dimension
    assert found["mixed"] == pytest.approx(found[:10].mean(), abs=1.5)
    assert found["all"] > found["mixed"] + 10


def test_a_sixth_of_an_even_line_lies_between_basins_and_none_of_isolated_ones(rng):
    potential = rng.uniform(0, 3, 30_000)
    rows = pd.DataFrame({"problem": range(30_000), "raw_sum": 3, "carry": potential.astype(int)})
    rows["error"] = "none"
    for along, expected in ((potential, 1 / 6), (rows.carry + rng.normal(0, 0.05, len(rows)), 0)):
        states = np.c_[along, rng.normal(size=len(rows))]
        found = between_basins(rows, states, stable_nodes(rows, states))
        assert found.mean() == pytest.approx(expected, abs=0.01)
