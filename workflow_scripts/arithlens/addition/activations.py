"""Reading stored states. Needs no torch, and reads only the tensors that are asked for."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arithlens.addition.migration import upgrade_store
from arithlens.addition.token_rows import NO_DIGITS, at_last_digit, holds_position
from arithlens.errors import DamagedFile, InputError
from arithlens.io.storage import MANIFEST, load_arrays, load_notes, load_table
from arithlens.settings.names import ModelId

EVERY_PROBLEM = ("final", "normed", "digit_logits")


@dataclass(frozen=True)
class Activations:
    """The shards of one model on one set of problems.

    A problem's rows end at its first error, as a freely written answer's do. With `all_rows` they
    go on, and have the column `after_error`. `by_last_digit` describes a token of several digits
    as `at_last_digit` does.
    """

    folder: Path
    all_rows: bool = False
    by_last_digit: bool = False

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise DamagedFile(self.folder, f"it lacks {name}")
        return self.folder / name

    @cached_property
    def notes(self) -> dict[str, Any]:
        return load_notes(self._file(MANIFEST))

    @cached_property
    def anchors(self) -> np.ndarray:
        """Return the unembedding of each of the ten digits."""
        if not len(anchors := load_arrays(self.folder / MANIFEST)["anchors"]):
            raise InputError(f"{self.folder}: {NO_DIGITS}")
        return anchors

    @cached_property
    def _shards(self) -> dict[Path, pd.DataFrame]:
        """Return each shard's rows, indexed by their place in its arrays."""
        for path in self.folder.glob("shard-*.safetensors"):
            self._file(f"{path.stem}.parquet")
        shards = {path: load_table(path) for path in sorted(self.folder.glob("shard-*.parquet"))}
        notes, shards = upgrade_store(self.notes, shards, self.folder)
        found = {problem for rows in shards.values() for problem in rows.problem.unique()}
        if lost := {*range(notes["problems"])} - found:
            raise DamagedFile(self.folder, f"it lacks shard-{min(lost):07d}")
        if self.by_last_digit:
            shards = {path: at_last_digit(rows) for path, rows in shards.items()}
        if not self.all_rows:
            return {
                path: rows[~rows.after_error].drop(columns="after_error")
                for path, rows in shards.items()
            }
        if "version" not in notes:
            warnings.warn(
                f"{self.folder} is from an earlier release, which stored no rows after an error. "
                "Run the study again to get them.",
                stacklevel=1,
            )
        return shards

    @property
    def rows(self) -> pd.DataFrame:
        return pd.concat(self._shards.values(), ignore_index=True)

    @property
    def layer_rows(self) -> pd.DataFrame:
        """Return the rows that have a state at every stored layer. They are the first of `rows`."""
        rows = self.rows
        return rows[rows.problem < self.notes["layer_problems"]]

    def take(self, name: str, index: pd.Index) -> np.ndarray:
        """Return the state `name` at an `index` of `rows`, holding one shard at a time."""
        states, wanted = None, index.to_numpy()
        for path, rows in self._shards.items():
            here = (wanted >= 0) & (wanted < len(rows))
            if states is None or here.any():
                shard = load_arrays(self._file(f"{path.stem}.safetensors"), name)[name]
                if states is None:
                    states = np.empty((len(wanted), shard.shape[1]), shard.dtype)
                states[here] = shard[rows.index[wanted[here]]]
            wanted = wanted - len(rows)
        assert states is not None
        return states

    def read(self, name: str, position: int | None = None) -> tuple[pd.DataFrame, np.ndarray]:
        """Return the rows that have the state `name`, at one position or all, and that state."""
        rows = self.rows if name in EVERY_PROBLEM else self.layer_rows
        if position is not None:
            rows = rows[holds_position(rows, position)]
        return rows.reset_index(drop=True), self.take(name, rows.index)


def digit_states(states: Path, problems: str = "natural") -> Activations:
    """Open all rows of a task's `states` for an analysis of single digits.

    A task without stratified problems gives its natural ones instead.
    """
    folder = states / problems
    return Activations(folder if folder.is_dir() else states / "natural", True, True)


def load_states(
    run: str | Path,
    model: str,
    layer: int | None = None,
    *,
    component: str = "resid",
    task: str | None = None,
    problems: str = "natural",
    all_rows: bool = False,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the rows and [rows, width] states that the results folder `run` stored for `model`.

    Rows are as in a `Trace`, with each problem's `expression` and `split`. Without a `layer`, the
    states are the final ones after the norm, for every problem. `component` is resid, attention or
    mlp. `task` is "3x10", "2x5-subtract", "file-<name>" or the like, needed if the model has
    several; `problems` is natural or stratified. `model` followed by -untrained is its
    random-weight control, at the same rows. `all_rows` adds the teacher-forced rows after each
    problem's first error, and the column `after_error`, which marks them.
    """
    if layer is None and component != "resid":
        raise InputError(f"Pass a layer with the component {component}. The final state has none.")
    model_id = ModelId.parse(model)
    store = "controls" if model_id.untrained else "activations"
    folder = _choose(Path(run) / store, str(model_id.trained), "model")
    folder = _choose(_choose(folder, task, "task"), problems, "problems")
    stored = Activations(folder, all_rows)
    if layer is None:
        return stored.read("normed")
    if layer not in stored.notes["layers"] or component not in stored.notes["components"]:
        raise InputError(
            f"{folder} holds the layers {stored.notes['layers']} and the components "
            f"{stored.notes['components']}, not {component} of layer {layer}. What is stored is "
            "set by addition.storage and by the task's layer_problems and analyses."
        )
    return stored.read(f"{component}.{layer}")


def _choose(folder: Path, name: str | None, what: str) -> Path:
    present = sorted(path.name for path in folder.glob("*/"))
    if name is None and len(present) == 1:
        name = present[0]
    if name not in present:
        choices = (
            f"Pass one of {present} as {what}." if present else "Run the target addition first."
        )
        raise InputError(f"{folder} holds no {what} {name!r}. {choices}")
    return folder / str(name)
