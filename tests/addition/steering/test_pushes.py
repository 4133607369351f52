import numpy as np
import pytest

import oracles
from arithlens.addition.steering.pushes import ALPHAS, flip_point, logit_shift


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
