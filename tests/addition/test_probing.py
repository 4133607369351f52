import numpy as np
import pytest
import torch

from arithlens.addition.probing.experiment import Experiment
from arithlens.addition.probing.mlp_probe import Dropout
from arithlens.addition.probing.probe import Probe, fit_linear
from simulated import MLP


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


@pytest.mark.parametrize("fit", [fit_linear, MLP])
@pytest.mark.parametrize("target", ["carry", "potential"])
def test_scalers_and_early_stopping_never_see_test_rows(planted, fit, target):
    rows, states = planted
    states = states + np.random.default_rng(0).normal(0, 1, states.shape).astype(np.float32)

    def weights(poisoned):
        at = (rows.split == poisoned).to_numpy()
        labels = rows[target].mask(at, 2 - rows[target])
        probe = Experiment.of(rows, labels, None, 0).fit(
            fit, np.where(at[:, None], 1e3 - states, states)
        )
        return np.concatenate([part.flatten() for layer in probe.layers for part in layer])

    clean = weights("none")
    assert (weights("test") == clean).all()
    # The poison does show where it should: a linear fit alone has no use for validation rows.
    assert (weights("validation") == clean).all() == (fit is fit_linear)
    assert (weights("train") != clean).any()


@pytest.mark.parametrize("share", [0, 0.2, 0.9])
def test_dropout_drops_its_share_of_units_independently_and_keeps_the_mean(share):
    torch.manual_seed(0)
    layer, ones = Dropout(share), torch.ones(20_001, 7)
    found = layer(ones)
    dropped = (found == 0).double()
    assert dropped.mean(0).tolist() == pytest.approx([share] * 7, abs=0.012)
    assert (dropped[:, 1:] * dropped[:, :-1]).mean() == pytest.approx(share**2, abs=0.006)
    assert found.max() == pytest.approx(1 / (1 - share))
    assert torch.equal(layer.eval()(ones), ones)
