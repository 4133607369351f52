"""Folders that hold a network trained here: its description, weights and tokenizer."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn

from arithlens.io.files import FORMAT, check_format, read_json
from arithlens.io.storage import load_arrays, load_notes, save_arrays
from arithlens.models.loading.folders import WEIGHTS
from arithlens.models.training.networks import Adder, SequenceModel

# The most checkpoints that a timeline keeps.
TIMELINE = 20
NETWORKS: dict[str, type[nn.Module]] = {
    "arithlens_sequence": SequenceModel,
    "arithlens_adder": Adder,
}


@dataclass(frozen=True)
class Blueprint:
    """A network's kind and the arguments of its constructor."""

    model_type: str
    sizes: dict[str, Any]

    def build(self, seed: int = 0) -> nn.Module:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return NETWORKS[self.model_type](**self.sizes)


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """Return the weights in float32, whatever precision the network runs in."""
    return {name: tensor.float().cpu().numpy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, path: Path) -> None:
    network.load_state_dict({name: torch.from_numpy(a) for name, a in load_arrays(path).items()})


def snapshot_path(folder: Path, step: float) -> Path:
    return folder / f"step-{int(step):06d}.safetensors"


def export_snapshot(
    snapshots: Path, step: float, folder: Path, blueprint: Blueprint, tokenizer: Tokenizer
) -> None:
    """Make a training snapshot into a folder that `load_subject` opens."""
    save_arrays(folder / WEIGHTS, load_arrays(snapshot_path(snapshots, step)), step=int(step))
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"format": FORMAT, **asdict(blueprint)}))


def export_timeline(
    snapshots: Path,
    history: list[dict[str, float]],
    folder: Path,
    blueprint: Blueprint,
    tokenizer: Tokenizer,
) -> None:
    """Export snapshots spread evenly over training, beside the whole validation history."""
    for index in np.unique(np.linspace(0, len(history) - 1, TIMELINE).round().astype(int)):
        step = history[index]["step"]
        export_snapshot(snapshots, step, folder / f"step-{int(step):06d}", blueprint, tokenizer)
    (folder / "history.json").write_text(json.dumps(history))


def read_timeline(folder: Path) -> list[tuple[Path, dict[str, float]]]:
    """Return each exported snapshot's folder, with its validation record."""
    history = json.loads((folder / "history.json").read_text())
    by_step = {record["step"]: record for record in history}
    return [(path, by_step[steps_of(path)]) for path in sorted(folder.glob("step-*"))]


def steps_of(folder: Path) -> int:
    return int(load_notes(folder / WEIGHTS)["step"])


def open_network(folder: Path) -> nn.Module:
    blueprint = read_blueprint(folder)
    assert blueprint is not None
    network = blueprint.build()
    load_weights(network, folder / WEIGHTS)
    return network


def read_blueprint(folder: Path) -> Blueprint | None:
    """Return the blueprint in a folder, or None if it holds no network trained here."""
    path = folder / "config.json"
    config = read_json(path)
    if config.get("model_type") not in NETWORKS:
        return None
    check_format(config.pop("format", None), path)
    return Blueprint(**config)
