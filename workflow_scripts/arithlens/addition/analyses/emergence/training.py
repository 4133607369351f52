"""Training an adder under an attention mask, to a set accuracy and no further."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from arithlens.addition.task.adder_training import AdderCurriculum, adder_blueprint, answers_to
from arithlens.io.storage import load_arrays
from arithlens.models.training.checkpoints import Blueprint, load_weights, snapshot_path
from arithlens.models.training.loop import History, train
from arithlens.models.training.networks import REACH, Adder
from arithlens.settings.emergence import FIRST, FREE, LATER, SHAM, Matching
from arithlens.settings.networks import AdderNetwork

RIGHT = [*range(-REACH, 0)]
# The next column on the left stays visible: with the previous digit, it shows the carry that leaves
# the predicted column, which depends on the carry that enters it.
FAR_LEFT = [*range(2, REACH + 1)]
# The columns that each mask hides from layer 0, and from every later layer.
HIDDEN: dict[str, tuple[list[int], list[int]]] = {
    FREE: ([], []),
    FIRST: (RIGHT, []),
    LATER: ([], RIGHT),
    SHAM: (FAR_LEFT, FAR_LEFT),
}
HALVINGS = 7


def masked_blueprint(adder: AdderNetwork, mask: str) -> Blueprint:
    blueprint, (first, later) = adder_blueprint(adder), HIDDEN[mask]
    hidden = [first, *[later] * (adder.shape.layers - 1)]
    return replace(blueprint, sizes=blueprint.sizes | {"hidden": hidden})


@torch.no_grad()
def answers(network: Adder, operands: np.ndarray, digits: int) -> tuple[Tensor, Tensor]:
    """Return the teacher-forced logits [problems, digits + 1, symbols] and the true digits."""
    return answers_to(network, operands, np.ones(operands.shape, bool), digits)


def digit_accuracy(network: Adder, operands: np.ndarray, digits: int) -> float:
    logits, answer = answers(network, operands, digits)
    return float((logits.argmax(-1) == answer).float().mean())


@dataclass(frozen=True)
class UntilAccurate(AdderCurriculum):
    """The adder's curriculum, which ends once `target` of the digits of `operands` are right."""

    operands: np.ndarray
    target: float

    def score(self, network: Adder) -> float:
        return digit_accuracy(network, self.operands, self.settings.digits)

    def validate(self, network: Adder, history: History) -> dict[str, float]:
        return super().validate(network, history) | {"matched": self.score(network)}

    def finished(self, history: History) -> bool:
        return history[-1]["matched"] >= self.target


def train_to_accuracy(
    network: Adder,
    adder: AdderNetwork,
    matching: Matching,
    operands: np.ndarray,
    seed: int,
    folder: Path,
) -> tuple[float, bool]:
    """Leave `network` at the set accuracy or at the cap. Return its step, and whether it got there.

    Accuracy can rise by several points between two validations. So the weights are taken from the
    line between the last two snapshots, which are moving averages already, by bisection.
    """
    # No seed may start to anneal, and so drop its other operand counts, before another does.
    unannealed = adder.model_copy(update={"anneal_at": np.inf})
    curriculum = UntilAccurate(unannealed, seed, operands, matching.accuracy)
    optimiser = adder.optimiser.model_copy(update={"steps": matching.steps})
    history = train(network, curriculum, optimiser, folder)
    steps, reached = [record["step"] for record in history[-2:]], curriculum.finished(history)
    if not reached or len(steps) == 1:
        load_weights(network, snapshot_path(folder, steps[-1]))
        return steps[-1], reached
    before, after = (load_arrays(snapshot_path(folder, step)) for step in steps)
    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        share = (low + high) / 2
        blend = {name: (1 - share) * before[name] + share * after[name] for name in before}
        network.load_state_dict({name: torch.from_numpy(w) for name, w in blend.items()})
        low, high = (share, high) if curriculum.score(network) < matching.accuracy else (low, share)
    return steps[0] + share * (steps[1] - steps[0]), True
