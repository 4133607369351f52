"""What a job's function may ask of the workflow."""

import gc
import hashlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arithlens.errors import InputError
from arithlens.settings.addition import FROM_FILE, drawn_shape
from arithlens.settings.base import Section
from arithlens.spec.declarations import NULL

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from arithlens.models.parts import Parts
    from arithlens.models.subject import Subject


class Loading(Section):
    """The options of `load_subject` that shape results. A rule gets them from `loading(model)`."""

    precision: str = "auto"
    trust_remote_code: bool = False
    untrained_seed: int | None = None
    modules: dict[str, str] = {}


@dataclass(frozen=True)
class Job:
    """What a job's function gets for its parameter `job`. Use `save_tables` and `open_subject`.

    Its other parameters are filled by name from its rule's inputs, outputs, wildcards and settings,
    each converted to the type that it is annotated with.
    """

    wildcards: Mapping[str, str]
    outputs: Mapping[str, Path]
    # For each table that it must write, the columns that it must have and those that it may.
    tables: Mapping[str, tuple[list[str], list[str]]]
    # Where and in what batches to run, which moves results by float rounding at most.
    device: str
    batch_tokens: int
    scratches: Path
    # Changes with the job's settings, code and inputs.
    stamp: str
    inputs: Mapping[str, Any] = field(default_factory=dict)
    # The device and the precision of each model that it has opened.
    ran_on: set[tuple[str, str]] = field(default_factory=set)

    @cached_property
    def scratch(self) -> Path:
        """Return a folder for unfinished work, which survives a kill.

        A change of settings, code, inputs or precision empties it. A precision can depend on the
        machine, so open the model first.
        """
        stamp = repr((self.stamp, sorted(precision for _, precision in self.ran_on)))
        folder = self.scratches / hashlib.sha256(stamp.encode()).hexdigest()[:16]
        for stale in set(self.scratches.glob("*")) - {folder}:
            shutil.rmtree(stale)
        folder.mkdir(parents=True, exist_ok=True)
        for half_written in filter(Path.is_file, folder.rglob(".*")):
            half_written.unlink()
        return folder

    def open_subject(self, checkpoint: Path, loading: Loading | None = None) -> "Subject":
        """Load the model in a folder onto this job's device, in the run's precision for it."""
        from arithlens.jobs.cores import CORES, FEWEST_WEIGHTS, lend_idle_cores
        from arithlens.models.devices import describe, forbid_tf32
        from arithlens.models.loading.run_precision import record_precision, recorded_precision
        from arithlens.models.subject import load_subject

        forbid_tf32()
        options = (loading or Loading()).model_dump()
        options |= {"device": self.device, "batch_tokens": self.batch_tokens}
        asked = options.pop("precision")
        checkpoint = Path(checkpoint)
        subject = load_subject(
            checkpoint, precision=recorded_precision(checkpoint, asked), **options
        )
        _, chosen = describe(subject.device, subject.model_dtype)
        if (agreed := record_precision(checkpoint, asked, chosen)) != chosen:
            # A job on another kind of device was first. Free these weights before loading again.
            del subject
            gc.collect()
            subject = load_subject(checkpoint, precision=agreed, **options)
        self._record_device(subject.device, subject.model_dtype)
        subject.parts = self._parts
        is_large = subject.device.type == "cpu" and subject.weight_count >= FEWEST_WEIGHTS
        if is_large and (cores := os.environ.get(CORES)):
            lend_idle_cores(subject.module, int(cores))
        return subject

    @cached_property
    def _parts(self) -> "Parts":
        from arithlens.models.parts import Parts

        return Parts(lambda: self.scratch / "parts")

    def place(self, network: "torch.nn.Module") -> "torch.nn.Module":
        """Move a network that is to be trained to this job's device."""
        from arithlens.models.devices import forbid_tf32, pick_device

        forbid_tf32()
        weight = next(network.to(pick_device(self.device)).parameters())
        self._record_device(weight.device, weight.dtype)
        return network

    def _record_device(self, device: "torch.device", dtype: "torch.dtype") -> None:
        from arithlens.models.devices import describe

        if (where := describe(device, dtype)) not in self.ran_on:
            self.ran_on.add(where)
            print("On {}, in {}".format(*where))

    def save_tables(self, tables: Mapping[str, "pd.DataFrame"], **labels: object) -> None:
        """Write every table that the job is declared to write. One without rows needs no columns.

        Each row is led by the wildcard `model`, by `shape` as `operands`, `digits` and `task`, and
        by `labels`.
        """
        import pandas as pd

        from arithlens.io.storage import save_table

        _require("the tables", list(tables), list(self.tables), list(self.tables))
        leading: dict[str, object] = {}
        if "model" in self.wildcards:
            leading["model"] = self.wildcards["model"]
        if "shape" in self.wildcards:
            leading["operands"], leading["digits"] = self._size(self.wildcards["shape"])
            leading["task"] = self.wildcards["shape"]
        for name, table in tables.items():
            rows = table.reset_index(drop=True)
            # A table may have a column `task` of its own.
            columns = {
                key: value for key, value in leading.items() if key != "task" or key not in rows
            }
            labelled = pd.DataFrame(columns | labels, rows.index).join(rows)
            if len(labelled):
                _require(f"the columns of {name}", list(labelled), *self.tables[name])
            save_table(self.outputs[name], labelled)

    def as_nulls(self, tables: Mapping[str, "pd.DataFrame"]) -> dict[str, "pd.DataFrame"]:
        """Return those `tables` whose `null` the job is declared to write, under that name."""
        return {NULL + name: table for name, table in tables.items() if NULL + name in self.tables}

    def _size(self, shape: str) -> tuple[int | None, int | None]:
        """Return a task's operands and digits.

        For a task from a file they are the most of each, from the notes of a named input, such as
        its scored rows or its states. Without such an input they are unknown.
        """
        from arithlens.io.storage import MANIFEST, raw_notes

        if not shape.startswith(FROM_FILE):
            return drawn_shape(shape)[:2]
        for path in (path for path in self.inputs.values() if isinstance(path, Path)):
            for file in [path] if path.suffix == ".parquet" else path.glob(f"*/{MANIFEST}"):
                if {"operands", "digits"} <= (notes := raw_notes(file)).keys():
                    return notes["operands"], notes["digits"]
        return None, None


def _require(what: str, found: list[str], required: list[str], allowed: list[str]) -> None:
    faults = {
        "lack": [name for name in required if name not in found],
        "have the undeclared": [name for name in found if name not in allowed],
    }
    message = " and ".join(
        f"{fault} {', '.join(map(str, names))}" for fault, names in faults.items() if names
    )
    if message:
        raise InputError(f"As this job wrote them, {what} {message}. Correct it or its ANALYSIS.")
