import numpy as np
import pytest
import torch
from torch.multiprocessing.reductions import StorageWeakRef

import tiny
from arithlens.models import upcasting
from arithlens.models.subject import load_subject
from arithlens.repair.linearity import linearity_test

CLEAN, CORRUPTED = ["12, 14, 16, 18,", "90, 87, 84,"], ["12, 0, 16, 0,", "90, 311, 84,"]


def half_and_single(folder, kind, precision):
    """A model in half precision, and one with the same rounded weights in float32."""
    half = load_subject(tiny.save_model(folder, kind), device="cpu", precision=precision)
    half.module.save_pretrained(folder)
    return half, load_subject(folder, device="cpu", precision="float32")


@pytest.mark.parametrize(
    ("kind", "precision"), [*((kind, "bfloat16") for kind in tiny.CONFIGS), ("llama", "float16")]
)
def test_half_precision_does_not_round_the_linearity_test(tmp_path, monkeypatch, kind, precision):
    monkeypatch.setattr(upcasting, "BLOCK_WEIGHTS", 700)
    half, single = half_and_single(tmp_path, kind, precision)
    ours, theirs = (subject.run(tiny.IDS).final for subject in (half.unrounded(), single))
    # Constants that a model keeps in its own precision, such as Gemma's scale, stay rounded.
    tolerance = 1e-2 if "gemma" in kind else 1e-4
    assert (ours - theirs).abs().max() < tolerance * theirs.abs().max()

    # First order is exact for a step near 0, which half precision would round away.
    table = linearity_test(half, CLEAN, CORRUPTED, alphas=[0.001])
    assert np.abs(table.actual - table.predicted).sum() < 0.02 * table.predicted.abs().sum()
    assert {weight.dtype for weight in half.module.parameters()} == {getattr(torch, precision)}


@pytest.mark.parametrize("apply", [torch.nn.functional.linear, lambda x, weight: x @ weight.T])
def test_a_gradient_keeps_no_upcast_weight(monkeypatch, apply):
    copies, upcast = [], upcasting._upcast

    def watched(value):
        if (result := upcast(value)) is not value:
            copies.append(StorageWeakRef(result.untyped_storage()))
        return result

    monkeypatch.setattr(upcasting, "_upcast", watched)
    weight, x = torch.arange(6.0).view(2, 3).bfloat16(), torch.ones(1, 3, requires_grad=True)
    with upcasting.upcasting():
        total = apply(x, weight).sum()
    assert [copy.expired() for copy in copies] == [True]
    assert torch.autograd.grad(total, x)[0].tolist() == [[3, 5, 7]]


def test_what_is_written_into_a_half_precision_tensor_stays():
    target, ones = torch.zeros(2, dtype=torch.bfloat16), torch.ones(2)
    with upcasting.upcasting():
        target[:] = ones
        target += ones
        target.add_(ones)
    assert target.tolist() == [3, 3]
