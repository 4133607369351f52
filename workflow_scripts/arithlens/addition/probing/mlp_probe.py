"""Fitting an MLP probe, with early stopping on validation rows."""

import copy

import numpy as np
import torch
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn
from torch.nn import functional

from arithlens.addition.probing.probe import NO_CLASSES, Labelled, Probe, is_continuous
from arithlens.models.matmul import Linear
from arithlens.models.memory import keep_few_kernels
from arithlens.settings.analyses import Probes

# Small sets get smaller batches, or patience would run out within a few steps.
FEWEST_STEPS = 8


class Dropout(nn.Dropout):
    """Dropout that decides four units by each random number.

    On a CPU, drawing a number for each unit takes as long as a probe's matmuls.
    """

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        words = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.int16)[: x.numel()].view(x.shape)
        return x * (draws >= int(self.p * 2**16) - 2**15).to(x.dtype).div_(1 - self.p)


def _network(width: int, outputs: int, settings: Probes) -> nn.Sequential:
    layers: list[nn.Module] = []
    for size in settings.hidden:
        layers += [Linear(width, size), nn.ReLU(), Dropout(settings.dropout)]
        width = size
    return nn.Sequential(*layers, Linear(width, outputs))


def fit_mlp(training: Labelled, validation: Labelled, settings: Probes, seed: int) -> Probe:
    """Fit an MLP, keeping the epoch with the best validation accuracy or least squared error."""
    scaler = StandardScaler().fit(training[0])
    x, held_x = (
        torch.from_numpy(scaler.transform(states)).float() for states, _ in (training, validation)
    )
    continuous = is_continuous(training[1])
    if continuous:
        classes, y = NO_CLASSES, torch.tensor(training[1]).float()[:, None]
    else:
        classes, index = np.unique(training[1], return_inverse=True)
        y = torch.from_numpy(index)
    loss = functional.mse_loss if continuous else functional.cross_entropy

    def score(outputs: Tensor) -> float:
        if continuous:
            return -float(np.square(outputs[:, 0].numpy() - validation[1]).mean())
        return float((classes[outputs.argmax(1).numpy()] == validation[1]).mean())

    keep_few_kernels()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = _network(x.shape[1], max(1, len(classes)), settings)
        optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
        batch = min(settings.batch, -(-len(x) // FEWEST_STEPS))
        best, best_epoch, kept = -np.inf, 0, network
        for epoch in range(settings.epochs):
            network.train()
            for rows in torch.randperm(len(x)).split(batch):
                optimiser.zero_grad()
                torch.autograd.backward(loss(network(x[rows]), y[rows]))
                optimiser.step()
            with torch.no_grad():
                current = score(network.eval()(held_x))
            if current > best:
                best, best_epoch, kept = current, epoch, copy.deepcopy(network)
            elif epoch - best_epoch >= settings.patience:
                break
    layers = [
        (m.weight.detach().numpy(), m.bias.detach().numpy()) for m in kept if isinstance(m, Linear)
    ]
    return Probe.with_scaler(scaler, layers, classes)
