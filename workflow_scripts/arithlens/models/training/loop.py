"""One resumable training loop for the sequence model, its fine-tuned copies and the adder."""

import copy
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from arithlens.io.storage import is_whole, load_arrays, load_notes, save_arrays
from arithlens.models.training.checkpoints import load_weights, snapshot_path, weights_of
from arithlens.settings.networks import Optimiser

# One record per validation: the step, and whatever the curriculum measured.
History = list[dict[str, float]]


class Curriculum(Protocol):
    """A training schedule: the loss, the learning rate, the validation and when to stop.

    It keeps no state: its answers depend on the step and the history alone. That is what lets an
    interrupted run end with the weights of an uninterrupted one.
    """

    def loss(self, network: Any, step: int, history: History) -> Tensor:
        """Return the loss on this step's batch."""

    def rate(self, step: int, history: History) -> float:
        """Return the share of the peak learning rate to use, warm-up aside."""

    def validate(self, network: Any, history: History) -> dict[str, float]: ...

    def finished(self, history: History) -> bool: ...


def as_batch(array: np.ndarray, network: nn.Module) -> Tensor:
    return torch.as_tensor(array, device=next(network.parameters()).device)


def train(network: nn.Module, curriculum: Curriculum, settings: Optimiser, folder: Path) -> History:
    """Train, leaving a snapshot per validation in `folder` and resuming from the last.

    What is validated and kept is a moving average of the weights over `average_over` steps,
    since the adder's raw weights swing by tens of points of accuracy.
    """
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )
    average, progress = copy.deepcopy(network), folder / "progress.safetensors"

    def validate_and_save(step: int) -> None:
        with torch.no_grad():
            history.append({"step": step, **curriculum.validate(average, history)})
        save_arrays(snapshot_path(folder, step), weights_of(average))
        save_arrays(progress, weights_of(network) | _moments(optimiser), history=history)

    history: History = []
    if _can_resume(progress):
        history, saved = load_notes(progress)["history"], load_arrays(progress)
        load_weights(average, snapshot_path(folder, history[-1]["step"]))
        network.load_state_dict({k: torch.from_numpy(saved.pop(k)) for k in network.state_dict()})
        _restore_moments(optimiser, saved)
        print(f"Resuming from step {history[-1]['step']}")
    else:
        validate_and_save(0)

    step = int(history[-1]["step"])
    with tqdm(desc="training", initial=step, total=settings.steps, unit="step") as bar:
        while step < settings.steps and not curriculum.finished(history):
            share = min(1.0, (step + 1) / settings.warmup) * curriculum.rate(step, history)
            for group in optimiser.param_groups:
                group["lr"] = settings.learning_rate * share
            optimiser.zero_grad()
            curriculum.loss(network, step, history).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
            optimiser.step()
            for mean, weight in zip(average.parameters(), network.parameters(), strict=True):
                mean.data.lerp_(weight.data, 1 / settings.average_over)
            step += 1
            if step % settings.validate_every == 0 or step == settings.steps:
                validate_and_save(step)
                bar.set_postfix(history[-1], refresh=False)
            bar.update()
    return history


def _can_resume(progress: Path) -> bool:
    """Return whether the saved state is intact, and every snapshot, since any may be exported."""
    if not progress.exists():
        return False
    history = load_notes(progress)["history"] if is_whole(progress) else []
    for path in [progress, *(snapshot_path(progress.parent, record["step"]) for record in history)]:
        if not is_whole(path):
            print(f"{path} is damaged, so training starts again.")
            return False
    return True


def _moments(optimiser: torch.optim.Optimizer) -> dict[str, np.ndarray]:
    return {
        f"{index}/{name}": value.cpu().numpy()
        for index, state in optimiser.state_dict()["state"].items()
        for name, value in state.items()
    }


def _restore_moments(optimiser: torch.optim.Optimizer, moments: dict[str, np.ndarray]) -> None:
    saved = optimiser.state_dict()
    for key, value in moments.items():
        index, name = key.split("/")
        saved["state"].setdefault(int(index), {})[name] = torch.from_numpy(value)
    optimiser.load_state_dict(saved)
