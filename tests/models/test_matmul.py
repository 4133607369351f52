"""oneDNN's matmuls against float64, whichever library this machine would pick."""

import copy
import gc

import numpy as np
import pytest
import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

from arithlens.addition.probing.mlp_probe import fit_mlp
from arithlens.models import matmul
from arithlens.models.memory import collecting_cycles
from arithlens.settings.analyses import Probes

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")


@pytest.fixture(autouse=True)
def by_onednn(monkeypatch):
    monkeypatch.setattr(matmul, "prefers_onednn", lambda: True)
    torch.manual_seed(0)


INPUTS = {
    "a vector": lambda: torch.randn(24),
    "one row": lambda: torch.randn(1, 24),
    "tokens": lambda: torch.randn(3, 5, 24),
    "four axes": lambda: torch.randn(2, 3, 5, 24),
    "a slice": lambda: torch.randn(3, 5, 48)[:, -2:, ::2],
    "transposed": lambda: torch.randn(24, 7).T,
    "repeated": lambda: torch.randn(3, 1, 24).expand(-1, 4, -1),
    "no rows": lambda: torch.randn(0, 24),
}
LAYERS = {
    "linear": lambda: nn.Linear(24, 17),
    "no bias": lambda: nn.Linear(24, 17, bias=False),
    "one output": lambda: nn.Linear(24, 1),
}


@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize("given", INPUTS)
def test_values_and_gradients_are_those_of_a_linear_layer(given, layer):
    ours, x = LAYERS[layer](), INPUTS[given]().requires_grad_()
    exact, wide = copy.deepcopy(ours).double(), x.detach().double().requires_grad_()
    matmul.use_onednn(ours)
    found, wanted = ours(x), exact(wide)
    with torch.no_grad():
        torch.testing.assert_close(ours(x), wanted.float())
    outer = torch.randn_like(found)
    gradients = torch.autograd.grad(found, [x, *ours.parameters()], outer)
    expected = torch.autograd.grad(wanted, [wide, *exact.parameters()], outer.double())
    torch.testing.assert_close([found, *gradients], [x.float() for x in (wanted, *expected)])


def test_gpt2s_transposed_layer_gives_the_same_and_goes_through_onednn():
    layer, x = Conv1D(17, 24).requires_grad_(False), torch.randn(3, 5, 24)
    layer.bias.normal_()
    wanted = layer(x)
    matmul.use_onednn(layer)
    with torch.profiler.profile() as seen:
        torch.testing.assert_close(layer(x), wanted)
    assert "mkldnn::_linear_pointwise" in {event.key for event in seen.key_averages()}


@pytest.mark.parametrize(
    ("width", "rows", "is_taken"), [(2048, 128, True), (2048, 129, False), (1024, 8, False)]
)
def test_without_avx512_only_few_rows_of_a_large_layer_go_there(monkeypatch, width, rows, is_taken):
    monkeypatch.setattr(matmul, "prefers_onednn", lambda: False)
    monkeypatch.setattr(matmul, "has_onednn_on_amd", lambda: True)
    layer, x = nn.Linear(width, width).requires_grad_(False), torch.randn(1, rows, width)
    wanted = layer(x)
    matmul.use_onednn(layer)
    with torch.profiler.profile() as seen:
        torch.testing.assert_close(layer(x), wanted)
    assert ("mkldnn::_linear_pointwise" in {e.key for e in seen.key_averages()}) == is_taken


def test_a_copy_uses_its_own_weights():
    layer = nn.Linear(4, 4, bias=False)
    matmul.use_onednn(layer)
    copied = copy.deepcopy(layer)
    nn.init.zeros_(copied.weight)
    assert layer(torch.ones(1, 4)).any() and not copied(torch.ones(1, 4)).any()


def test_a_layer_that_computes_something_else_is_left_alone():
    class Doubled(nn.Linear):
        def forward(self, x):
            return 2 * super().forward(x)

    wrapped = nn.Linear(4, 4)
    wrapped.forward = torch.neg
    network, x = nn.Sequential(Doubled(4, 4), wrapped), torch.randn(2, 4)
    wanted = network(x)
    matmul.use_onednn(network)
    assert torch.equal(network(x), wanted)


def test_a_probes_networks_are_freed_without_a_collection():
    def layers_alive():
        return sum(issubclass(type(value), nn.Linear) for value in gc.get_objects())

    rows = (np.random.default_rng(0).normal(size=(40, 6)), np.arange(40) % 3)
    settings = Probes(hidden=[8], dropout=0.1, learning_rate=0.01, batch=8, epochs=3, patience=3)
    fit_mlp(rows, rows, settings, 0)  # The first optimiser's imports hold on to their callers.
    with collecting_cycles():
        before = layers_alive()
        fit_mlp(rows, rows, settings, 0)
        assert layers_alive() == before
