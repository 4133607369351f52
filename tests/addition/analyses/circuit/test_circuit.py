"""The circuit and the noise of an adder in which one head weighs its operands 1.4 to 0.6."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch

import hand_built as built
from arithlens.addition.analyses.circuit.cause import head_noise
from arithlens.addition.analyses.circuit.heads import digit_weights, fit_heads, patch_heads
from arithlens.addition.analyses.circuit.noise import (
    NoiseFunction,
    auc_rows,
    digits_of,
    matched_auc,
    rearranged,
    written_pairs,
)
from arithlens.addition.analyses.circuit.units import Baselines, kept_behaviour, rank_units
from arithlens.addition.carry.reading import digit_logits
from arithlens.addition.carry.rows import column_digits


@pytest.fixture(scope="module")
def passes(tmp_path_factory):
    return built.stored(*built.hand_built(built.lopsided), tmp_path_factory.mktemp("passes"), 600)


@pytest.fixture(scope="module")
def halves(passes):
    rows = passes.rows[passes.rows.is_open]
    return rows[rows.is_training], rows[~rows.is_training]


@pytest.fixture(scope="module")
def ranked(passes, halves):
    baselines = Baselines.fit(passes, halves[0])
    return baselines, rank_units(passes, halves[0], baselines)


def test_the_planted_head_and_neurons_come_first(passes, halves, ranked):
    units = ranked[1]
    neurons = units.query("component == 'neuron' and rank <= 2")
    assert set(zip(neurons.layer, neurons.unit, strict=True)) == {(1, 7), (1, 8)}
    heads = patch_heads(passes, halves[1], units, 40, 0)
    assert heads[["layer", "head"]].iloc[0].tolist() == [0, built.CARRYING_HEAD]
    np.testing.assert_allclose(heads.recovered, [1] + [0] * 7, atol=0.02)


def test_a_baseline_keeps_each_operands_digit_and_nothing_of_the_carry(passes, halves, monkeypatch):
    def known(rows):
        own = column_digits(*digits_of(rows), 0)
        return torch.tensor(np.c_[own, own.prod(1), rows.place, rows.carry], dtype=torch.float)

    monkeypatch.setattr(passes, "activations", lambda rows, _: {"known": known(rows)})
    baselines = Baselines.fit(passes, halves[0])
    test = baselines.covered(halves[1])
    found = baselines.at("known", test)[:, 0]
    torch.testing.assert_close(found[:, :4], known(test)[:, :4], atol=1e-3, rtol=0)
    assert abs(np.corrcoef(found[:, 4], test.carry)[0, 1]) < 0.1


def test_the_planted_circuit_keeps_all_and_a_random_one_nothing(passes, halves, ranked):
    table = pd.DataFrame(kept_behaviour(passes, halves[1][:150], *ranked, seed=0))
    kept = table.query("neuron_share == 0.005").set_index("chosen").kept
    assert kept["strongest"] == 1 and kept["random"] == 0


def test_the_heads_weights_are_the_planted_ones(passes, halves):
    [head] = fit_heads(passes, pd.concat(halves), [(0, built.CARRYING_HEAD)])
    table = pd.DataFrame(digit_weights(head, halves[1].query("place == 3")))
    np.testing.assert_allclose(table.weight, [0, 0, 1.4, 0.6, 0.1, 0.1], atol=0.01)
    # Its attention is untrained, so each of the 12 to 14 tokens gets about as much.
    assert table.attention.between(0.04, 0.12).all()


def test_the_noise_is_found_and_lies_in_that_head(passes, halves):
    train, test = halves
    auc = pd.DataFrame(auc_rows(train, test)).auc
    assert auc[0] == pytest.approx(0.5, abs=0.1) and auc[1:4].min() > 0.97
    predicted = NoiseFunction.fit(train).gap(*digits_of(test))
    planted, idle = (
        head_noise(head, train, test, predicted)
        for head in fit_heads(passes, pd.concat(halves), [(0, built.CARRYING_HEAD), (0, 0)])
    )
    # Sums whose potential is within 0.01 of the threshold can stay wrong under a fitted line.
    assert planted["removed"] > 0.75 and planted["shared"] > 0.95 and idle["removed"] == 0


def test_written_pairs_fail_as_predicted(passes, halves):
    read = partial(digit_logits, passes.subject, passes.form)
    written, null = written_pairs(NoiseFunction.fit(halves[0]), halves[1], 20, read)
    assert (written["n"], written["risky"], written["safe"], null["gain"]) == (20, 1, 0, 0)


def test_a_risk_that_follows_only_the_potential_scores_a_half(rng):
    potential = rng.integers(80, 120, 4000) / 100
    rows = pd.DataFrame({"problem": range(4000), "potential": potential, "carry": potential >= 1})
    rows["gap"] = potential - 1 + rng.normal(0, 0.1, 4000)
    assert matched_auc(rows, potential - 1)["auc"] == 0.5
    assert matched_auc(rows, rows.gap.to_numpy())["auc"] == 1


def test_rearranged_sums_keep_every_columns_total_and_their_length():
    sums = rearranged(np.array([2719, 1352]), 3)
    # The thousands are 1 + 2 or 2 + 1, and the hundreds 1 + 9 to 9 + 1.
    assert len(np.unique(sums, axis=0)) == len(sums) == 2 * 9
    assert (sums.sum(1) == 4071).all() and (sums % 100 == [19, 52]).all()
