"""Saving a model whose weights have been changed."""

import shutil
from pathlib import Path
from typing import Any

from arithlens.io.storage import load_notes, save_arrays
from arithlens.models.loading.folders import WEIGHTS
from arithlens.models.subject import Subject
from arithlens.models.training.checkpoints import weights_of
from arithlens.models.training.networks import Network


def save_model(subject: Subject, original: Path, folder: Path) -> None:
    """Save a model for plain transformers, or a network trained here as its `original` is saved."""
    module: Any = subject.module
    if isinstance(module, Network):
        shutil.copytree(original, folder, dirs_exist_ok=True)
        save_arrays(folder / WEIGHTS, weights_of(module), **load_notes(original / WEIGHTS))
    else:
        module.save_pretrained(folder)
        subject.text.tokenizer.save_pretrained(folder)
