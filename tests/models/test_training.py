import os

import numpy as np
import pytest
import torch

from arithlens.addition.task.adder_training import (
    AdderCurriculum,
    adder_blueprint,
    choose_checkpoints,
)
from arithlens.errors import InputError
from arithlens.io.storage import load_arrays
from arithlens.models.training.checkpoints import snapshot_path
from arithlens.models.training.loop import train
from arithlens.models.training.losses import (
    IGNORED,
    cross_entropy,
    head_cross_entropy,
    sampled_cross_entropy,
)
from arithlens.repair.sequence_training import Corpus, Tuning
from arithlens.stats.seeds import stream
from workspaces import study


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path):
    settings = study("smoke", {"adder": {"optimiser": {"steps": 30, "validate_every": 10}}}).adder
    trained = []

    class Interrupted(AdderCurriculum):
        def loss(self, network, step, history):
            trained.append(step)
            if len(trained) == 25:
                raise KeyboardInterrupt
            return super().loss(network, step, history)

    def run(curriculum, name):
        train(
            adder_blueprint(settings).build(0),
            curriculum(settings, 0),
            settings.optimiser,
            tmp_path / name,
        )
        return load_arrays(snapshot_path(tmp_path / name, 30))

    with pytest.raises(KeyboardInterrupt):
        run(Interrupted, "broken")
    np.testing.assert_equal(run(Interrupted, "broken"), run(AdderCurriculum, "whole"))
    assert trained[25] == 20


@pytest.mark.parametrize(("file", "size"), [("progress", 0), ("step-000002", 500)])
def test_training_starts_again_from_a_damaged_file(tmp_path, capsys, file, size):
    settings = study("smoke", {"adder": {"optimiser": {"steps": 4, "validate_every": 2}}}).adder

    def run():
        network = adder_blueprint(settings).build(0)
        train(network, AdderCurriculum(settings, 0), settings.optimiser, tmp_path)
        return {path: path.read_bytes() for path in tmp_path.iterdir()}

    whole = run()
    os.truncate(tmp_path / f"{file}.safetensors", size)
    assert run() == whole
    assert f"{file}.safetensors is damaged" in capsys.readouterr().out


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_blockwise_loss_and_its_gradients_equal_the_plain_ones(scale):
    torch.manual_seed(0)
    states, weight = torch.randn(7, 19, 8).double(), scale * torch.randn(40, 8).double()
    given, targets = (states.requires_grad_(), weight.requires_grad_()), torch.randint(40, (7, 19))
    targets[:, ::3] = IGNORED
    ours, plain = head_cross_entropy(*given, targets), cross_entropy(states @ weight.T, targets)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(3 * loss, given) for loss in (ours, plain)))


def test_the_sampled_loss_is_exact_on_the_whole_vocabulary_and_near_it_on_a_part():
    torch.manual_seed(0)
    states, weight = torch.randn(4, 50, 8).double(), 0.3 * torch.randn(4000, 8).double()
    targets = torch.randint(4000, (4, 50))
    targets[0, 1:3] = torch.tensor([0, 3999])
    targets[:, ::3] = IGNORED
    given = (states.requires_grad_(), weight.requires_grad_())
    plain = cross_entropy(states @ weight.T, targets)
    whole, part = (
        sampled_cross_entropy(states, weight, targets, torch.randperm(4000)[:size], 16)
        for size in (4000, 500)
    )
    torch.testing.assert_close(whole, plain)
    torch.testing.assert_close(*(torch.autograd.grad(3 * loss, given) for loss in (whole, plain)))
    assert part.item() == pytest.approx(plain.item(), abs=0.03)


def history(**columns):
    return [
        {"step": 100 * i, **dict(zip(columns, row, strict=True))}
        for i, row in enumerate(zip(*columns.values(), strict=True))
    ]


def test_adder_checkpoints_are_chosen_by_accuracy():
    settings = study().adder
    assert choose_checkpoints(history(accuracy=[0.1, 0.88, 0.92, 0.889, 0.995]), settings) == {
        "early": 100,
        "converged": 400,
    }
    with pytest.raises(InputError, match=r"reached 97\.0%"):
        choose_checkpoints(history(accuracy=[0.1, 0.88, 0.97]), settings)
    with pytest.raises(InputError, match=r"within adder\.early"):
        choose_checkpoints(history(accuracy=[0.1, 0.995]), settings)


def test_tuning_stops_when_the_loss_stops_falling():
    settings = study()
    curriculum = Tuning(
        Corpus(settings.sequence, settings.repair.trained, 0), settings.finetune, 30, 0
    )
    records = history(loss=[3, 2, 2.1, 1.5, 1.499, 1.6])
    assert [curriculum.finished(records[:n]) for n in range(1, 7)] == [False] * 5 + [True]
    assert curriculum.best(records) == 3


@pytest.mark.parametrize("commas", [False, True])
def test_validation_scores_as_the_whole_logits_do(commas):
    settings = study("smoke", {"sequence": {"commas": commas}})
    corpus = Corpus(settings.sequence, settings.repair.trained, 0)
    network = corpus.blueprint().build(seed=0)
    inputs, targets = map(
        torch.as_tensor, corpus.encode(corpus.validation, 30, stream(0, "validation"))
    )
    with torch.no_grad():
        # One answer for every sequence gets some right, where random weights would get none.
        network.norm.bias.fill_(1)
        network.lm_head.weight[targets[0, -1]] = 0.1
        logits = network(inputs)
        scored = corpus.score(network, 30)
    right = float((logits[:, -1].argmax(1) == targets[:, -1]).float().mean())
    assert 0 < right < 1
    assert scored == pytest.approx(
        {"loss": float(cross_entropy(logits, targets)), "accuracy": right}, rel=1e-5
    )
