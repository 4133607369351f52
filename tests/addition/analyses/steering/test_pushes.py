from types import SimpleNamespace

import numpy as np
import pytest
import torch

import oracles
from arithlens.addition.analyses.steering.pushes import (
    ALPHAS,
    fixed_carry_direction,
    flip_point,
    logit_shift,
    steering_tables,
)
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import natural_problems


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


@pytest.mark.parametrize(
    ("operands", "operation", "carry"), [(2, "add", 0), (3, "add", 1), (2, "subtract", -1)]
)
def test_the_control_changes_the_digit_and_not_the_carry(operands, operation, carry):
    """States hold the raw sum and the carry apart, and the model's logits read only the carry."""
    rows = column_table(natural_problems(operands, 3, 1500, 0, operation), 3).query("place == 1")
    rows = rows.assign(emitted=rows.digit, error="none").reset_index(drop=True)
    states = np.column_stack([np.eye(10)[rows.raw_sum % 10], rows.carry - carry - 0.5])
    seen = []

    def logits(state, _):
        seen.append(state)
        return torch.stack([0 * state[:, -1], state[:, -1]], dim=1)

    subject = SimpleNamespace(unembedding=torch.zeros(1).double(), logits=logits)

    def pushed(fixed_carry):
        seen.clear()
        tokens = torch.arange(10).expand(len(rows), -1)
        tables = steering_tables(subject, tokens, rows, states, 3, carry, 0, fixed_carry)
        step = (seen[1] - seen[0])[0].numpy() / (ALPHAS[1] - ALPHAS[0])
        return tables["addition_steering"].iloc[0], step

    (real, along), (control, across) = pushed(False), pushed(True)
    assert (along[-1], across[-1]) == pytest.approx((1, 0))
    assert np.linalg.norm(across) == pytest.approx(1)
    assert (real.flipped, control.flipped) == (1, 0)
    assert control.push == "carry fixed"


def test_the_control_keeps_off_the_trajectory_where_it_can():
    def direction(carries, digit):
        nodes = {(t, c): np.eye(10)[t] for t in range(10) for c in range(carries)}
        return fixed_carry_direction(nodes, digit, 3)[2:6].tolist()

    assert direction(3, 4) == [0, 0, -1, 1]
    assert direction(2, 3) == [-0.5, 0, 0.5, 0]
    assert fixed_carry_direction({(3, 0): np.zeros(2), (3, 1): np.ones(2)}, 3, 3) is None
