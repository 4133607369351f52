"""Probes by layer, on stored states that are noise but for one planted feature."""

import numpy as np
import pytest

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.probes import layers
from arithlens.addition.analyses.probes.custom import custom_probe_table
from arithlens.addition.analyses.probes.layers import layer_probe_table, lens_table
from arithlens.addition.probing.experiment import TARGETS
from arithlens.addition.probing.probe import fit_linear
from arithlens.io.storage import MANIFEST, save_arrays, save_table
from simulated import MLP

LAYERS, COMPONENTS = [0, 1, 2], ["attention", "resid"]


def store(folder, rows, features):
    rng = np.random.default_rng(len(features))
    states = {
        f"{part}.{layer}": rng.normal(0, 0.1, (len(rows), 10)).astype(np.float32)
        for part in (*COMPONENTS, "lens")
        for layer in LAYERS
    }
    for name, column in features.items():
        states[name] += np.eye(10, dtype=np.float32)[rows[column]]
    save_arrays(folder / "shard-0000000.safetensors", states | {"normed": states["resid.2"]})
    save_table(folder / "shard-0000000.parquet", rows)
    notes = {"layers": LAYERS, "components": COMPONENTS, "layer_problems": len(rows)}
    save_arrays(folder / MANIFEST, {}, version=2, **notes)
    return Activations(folder, all_rows=True)


@pytest.fixture
def stores(planted, tmp_path):
    rows = planted[0][:1000]
    features = {"resid.1": "carry", "attention.2": "carry", "resid.0": "digit", "lens.2": "digit"}
    return store(tmp_path / "trained", rows, features), store(tmp_path / "untrained", rows, {})


@pytest.mark.slow
def test_each_feature_is_found_at_its_layer_and_nowhere_else(stores, monkeypatch):
    monkeypatch.setattr(layers, "TARGETS", {name: TARGETS[name] for name in ("truth", "carry")})
    table = layer_probe_table(*stores, MLP, 0)
    found = table[table.accuracy > 0.95]
    assert found[["target", "component", "layer"]].to_numpy().tolist() == [
        ["truth", "resid", 0],
        ["carry", "resid", 1],
        ["carry", "attention", 2],
    ]
    assert (table.drop(found.index).eval("accuracy - chance") < 0.08).all()
    assert (table.eval("untrained - chance") < 0.08).all()

    assert (table.n_shuffles == 12).all() and (table.fits == 9).all()
    assert table.eval("shuffles_low <= shuffled <= shuffles_high").all()
    assert table.eval("shuffles_low < shuffles < shuffles_high").all()
    expected = table.target.map({"truth": 1 / 10, "carry": 1 / 3})
    assert table.shuffles.tolist() == pytest.approx(expected.tolist(), abs=0.07)


def test_a_probe_that_fails_from_some_starts_gets_a_wide_interval(stores):
    def fit(training, validation, seed=0):
        """From an odd seed it learns nothing."""
        return fit_linear((training[0] * (seed % 2 == 0), training[1]), validation)

    table = layer_probe_table(*stores, fit, 0).query("target == 'truth' and layer == 0")
    assert table.accuracy.item() > 0.95 and table.accuracy_low.item() < 0.7


def test_the_probe_and_the_lens_each_read_their_own_layer(stores):
    table = lens_table(*stores, 0).query("target == 'truth'")
    assert (table.accuracy > 0.95).tolist() == [True, False, False]
    assert (table.lens > 0.95).tolist() == [False, False, True]


@pytest.mark.parametrize(("most", "expected"), [(2000, 1000), (600, 600), (100, 400)])
def test_probes_sample_all_rows_and_at_least_as_many_as_come_before_an_error(
    planted, tmp_path, monkeypatch, most, expected
):
    monkeypatch.setattr(layers, "MOST_ROWS", most)
    stored = store(tmp_path, planted[0][:1000].assign(after_error=np.arange(1000) >= 400), {})
    rows, index = layers.probed_rows(stored, 0)
    assert len(rows) == expected and rows.problem.tolist() == index.tolist()
    assert rows.after_error.mean() == pytest.approx(0.6, abs=0.07)


def test_a_users_target_is_found_at_its_layer(stores):
    table = custom_probe_table(*stores, lambda rows: rows.carry == 1, None, 0)
    assert (table.accuracy > 0.95).tolist() == [False, True, False, False]


@pytest.mark.parametrize("scale", [1, 0.01])
def test_numbers_are_scored_against_a_constant_and_not_by_their_floor(stores, scale):
    table = custom_probe_table(*stores, lambda rows: scale * rows.carry / 3, None, 0)
    assert table.accuracy.isna().all() and set(table.kind) == {"numbers"}
    assert (table.r2 > 0.95).tolist() == [False, True, False, False]
    assert table.r2[[0, 2, 3]].abs().max() < 0.2
    assert table[["shuffled_r2", "untrained_r2"]].max(axis=None) < 0.3
    # The three carries are equally common, so the mean misses two of them by a third.
    assert table.constant_error[1] == pytest.approx(scale * 2 / 9, rel=0.15)
    assert table.absolute_error[1] < 0.25 * table.constant_error[1]


@pytest.mark.parametrize(
    ("target", "given", "taken"),
    [
        (lambda rows: rows.digit.where(rows.carry > 0), None, "classes"),
        (lambda rows: rows.digit.astype("Int64").where(rows.carry > 0), None, "classes"),
        (lambda rows: rows.sort_values("digit").digit, None, "classes"),
        (lambda rows: rows.digit / 2, "classes", "classes"),
        (lambda rows: rows.digit.astype(float), None, "numbers"),
        (lambda rows: rows.digit, "numbers", "numbers"),
    ],
)
def test_the_kind_of_a_target_is_given_or_told(stores, target, given, taken):
    row = custom_probe_table(*stores, target, given, 0).iloc[0]
    assert row.kind == taken
    assert row["accuracy" if taken == "classes" else "r2"] > 0.85
