"""The masks, the stop at a set accuracy, and the measures, against the adder's plain pass."""

import numpy as np
import pytest
import torch
from transformers import DynamicCache

from arithlens.addition.analyses.emergence.measures import carry_arrival, carry_pairs, last_states
from arithlens.addition.analyses.emergence.training import (
    answers,
    digit_accuracy,
    masked_blueprint,
    train_to_accuracy,
)
from arithlens.addition.task.adder_training import SYMBOLS, adder_blueprint
from arithlens.arithmetic.problems import natural_problems
from arithlens.settings.emergence import MASKS, Matching
from workspaces import study

ADDER = study("smoke", {"adder": {"shape": {"layers": 3, "width": 16}}}).adder
DIGITS = 6
SUMS = natural_problems(3, DIGITS, 60, seed=0)


def adder(mask):
    return masked_blueprint(ADDER, mask).build(1).double().requires_grad_(False)


def ids_of(problems):
    texts = [
        "+".join(f"{n:0{DIGITS}}" for n in row) + f"={sum(row):0{DIGITS + 1}}"[:-1]
        for row in problems.tolist()
    ]
    return torch.tensor([[SYMBOLS.index(symbol) for symbol in text] for text in texts])


def whole(network, ids):
    return network(ids)


def cached(network, ids):
    cache = DynamicCache()
    network(ids[:, :-1], cache)
    return network(ids[:, -1:], cache)


def for_training(network, ids):
    return network.answer_logits(ids, torch.ones_like(ids, dtype=torch.bool))


@pytest.mark.parametrize("run", [whole, cached, for_training])
@pytest.mark.parametrize("layer", [0, 1, 2])
@pytest.mark.parametrize("mask", MASKS)
def test_a_layer_reads_exactly_the_columns_that_its_mask_leaves(mask, layer, run):
    network, outputs = adder(mask), []
    # With the other layers' attention silenced, this one is the only path from an operand.
    for block in {*network.blocks} - {network.blocks[layer]}:
        block.attention.out.weight.zero_()
    network.blocks[layer].attention.register_forward_hook(lambda *call: outputs.append(call[2]))
    # The last token predicts place 2. Row k + 1 has another digit at place k of an operand.
    ids = ids_of(SUMS[:1])[:, :-2].repeat(1 + DIGITS, 1)
    for place in range(DIGITS):
        ids[1 + place, 2 * DIGITS - place] = (ids[0, 2 * DIGITS - place] + 1) % 10
    run(network, ids)
    moved = (outputs[-1][1:, -1] - outputs[-1][0, -1]).abs().amax(1) > 1e-12
    hidden = {
        "free": [],
        "first": [0, 1] if layer == 0 else [],
        "later": [0, 1] if layer > 0 else [],
        "sham": [4, 5],
    }
    assert np.flatnonzero(~moved).tolist() == hidden[mask]


def test_the_free_adder_is_the_studys_adder():
    ids = ids_of(SUMS)
    assert torch.equal(
        adder("free")(ids), adder_blueprint(ADDER).build(1).double().requires_grad_(False)(ids)
    )


def test_the_states_are_those_that_the_plain_pass_decodes():
    network = adder("later")
    rows, states = last_states(network, SUMS, DIGITS)
    plain = network(ids_of(SUMS))[:, -DIGITS - 1 :].flatten(0, 1)
    torch.testing.assert_close(network.lm_head(network.norm(torch.tensor(states))), plain)
    assert rows.right.tolist() == (plain.argmax(1).numpy() == rows.digit).tolist()
    for _, problem in rows.groupby("problem"):
        right = problem.right.tolist()
        assert problem.reached.tolist() == [all(right[:k]) for k in range(len(right))]


def test_a_twin_differs_in_the_next_column_and_carries_one_more():
    bases, twins, places = carry_pairs(SUMS, DIGITS, seed=0)
    assert len(bases) > 5
    for base, twin, place in zip(bases, twins, places, strict=True):
        unit = 10**place
        assert (base // unit == twin // unit).all() and ((base - twin) % (unit // 10) == 0).all()
        assert (twin % unit).sum() // unit == (base % unit).sum() // unit + 1
        assert base.sum() // (10 * unit) == twin.sum() // (10 * unit)


@pytest.mark.parametrize("layer", [0, 1, 2])
def test_the_carry_arrives_at_the_only_layer_that_attends(layer):
    network = adder("free")
    for block in {*network.blocks} - {network.blocks[layer]}:
        block.attention.out.weight.zero_()
    found = carry_arrival(network, SUMS, DIGITS, seed=0)
    assert found["arrives_half"] == layer
    assert found["late_share"] == pytest.approx(float(layer > 0), abs=1e-6)


def test_training_stops_between_two_validations_at_the_accuracy_or_else_at_the_cap(tmp_path):
    sums = natural_problems(3, ADDER.digits, 400, seed=0)

    def trained(accuracy):
        network, matching = masked_blueprint(ADDER, "first").build(1), Matching(steps=30)
        matching = matching.model_copy(update={"accuracy": accuracy})
        step, reached = train_to_accuracy(network, ADDER, matching, sums, 0, tmp_path)
        assert answers(network, sums, ADDER.digits)[0].isfinite().all()
        return step, reached, digit_accuracy(network, sums, ADDER.digits)

    first = digit_accuracy(masked_blueprint(ADDER, "first").build(1), sums, ADDER.digits)
    step, reached, last = trained(0.99)
    assert (step, reached) == (30, False) and last > first + 0.02
    step, reached, accuracy = trained((first + last) / 2)
    assert reached and 0 < step < 30
    assert accuracy == pytest.approx((first + last) / 2, abs=0.003)
