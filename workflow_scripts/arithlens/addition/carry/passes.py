"""Teacher-forced passes, stored so that any one digit can be run again from a layer on.

A sum is run once. An intervention at one of its digits then costs one token in the later layers,
which is about a two-hundredth of the pass in SmolLM2-360M.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file
from torch import Tensor
from tqdm import tqdm

from arithlens.addition.carry.rows import digit_below, is_open, logit_gap
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import expression
from arithlens.io.storage import (
    MANIFEST,
    is_whole,
    load_arrays,
    load_notes,
    load_table,
    save_arrays,
    save_table,
)
from arithlens.models.cache import Prefix
from arithlens.models.interventions.patches import Edit, Patches
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject
from arithlens.models.text import shared_prefix

Key = tuple[str, int]
ROWS = "rows.parquet"
# How many digits are run again together.
RERUN_ROWS = 64
EVERY_PLACE = (
    "The carry's direction is learned at some places and tested at their neighbours, so each place "
    "needs a token. Give this model `direction: null` under carry, and no circuit."
)


def batches_of(kinds: Sequence[object] | pd.Series, size: int) -> list[list[int]]:
    """Return the indices of equal `kinds`, in batches of at most `size` and of like sizes."""
    groups = pd.Series(list(kinds)).groupby(pd.Series(list(kinds))).indices.values()
    return [part.tolist() for g in groups for part in np.array_split(g, -(-len(g) // size))]


def store_passes(
    subject: Subject, form: SumFormat, problems: np.ndarray, layer: int, folder: Path
) -> "Passes":
    """Run the sums, and store what `layer` and those after it need. Finished batches are kept."""
    sums = problems.tolist()
    answers = [form.answer(problem) for problem in sums]
    texts = [form.render(p) + answer[:-1] for p, answer in zip(sums, answers, strict=True)]
    prompts, digits = form.encode(texts), subject.tensor(form.digit_tokens(EVERY_PLACE))
    kinds = [(len(prompt), len(answer)) for prompt, answer in zip(prompts, answers, strict=True)]
    shared = min(shared_prefix(*prompts), *(tokens - written for tokens, written in kinds))
    size, tables = max(1, subject.batch_tokens // max(kinds)[0]), []
    for number, batch in enumerate(tqdm(batches_of(kinds, size), "storing passes", unit="batch")):
        path, (tokens, written) = folder / f"{number}.safetensors", kinds[batch[0]]
        if not is_whole(path):
            release_freed_memory()
            ids, key = subject.tensor([prompts[index] for index in batch]), ("input", layer)
            run = subject.run(ids, read=[key], last=tokens - shared, keep_cache=True)
            assert run.cache is not None
            logits = subject.logits(run.final[:, -written:].flatten(0, 1))
            kept = {"ids": ids, "start": run.states[key]}
            kept |= {"logits": logits[:, digits], "top": logits.argmax(-1)}
            for index, (keys, values) in run.cache.past.items():
                if index >= layer:
                    kept |= {f"keys {index}": keys, f"values {index}": values}
            save_arrays(path, {name: _as_array(value, subject) for name, value in kept.items()})

        stored, rows = load_arrays(path, "logits", "top"), column_table(problems[batch], written)
        slot, place = rows.problem.to_numpy(), rows.place.to_numpy()
        operands = problems[batch][slot]
        below = digit_below(operands, place)
        tables.append(
            rows.assign(
                problem=np.array(batch)[slot],
                expression=list(map(expression, operands.tolist())),
                is_open=is_open(operands, place),
                below=below,
                gap=logit_gap(stored["logits"], below),
                emitted=form.as_digits(torch.from_numpy(stored["top"])),
                file=number,
                slot=slot,
                token=tokens - 1 - place,
            )
        )
    save_table(folder / ROWS, pd.concat(tables).sort_values(["problem", "token"]))
    save_arrays(folder / MANIFEST, {}, layer=layer, shared=shared)
    return Passes(subject, form, folder)


def _as_array(tensor: Tensor, subject: Subject) -> np.ndarray:
    return (tensor.to(subject.dtype) if tensor.is_floating_point() else tensor).cpu().numpy()


@dataclass(frozen=True)
class Inputs:
    """Some tokens of some sums: their `ids`, the `cache` before them and a layer's input there."""

    ids: Tensor
    cache: Prefix
    start: Tensor


class Passes:
    """Stored passes, which can be run again from `layer` on.

    `rows` has a row per digit. A row is predicted at its `token`, and the first `shared` tokens are
    the same in every sum. Each method takes some of those rows.
    """

    def __init__(self, subject: Subject, form: SumFormat, folder: Path) -> None:
        self.subject, self.form = subject, form
        self.rows, notes = load_table(folder / ROWS), load_notes(folder / MANIFEST)
        self.layer, self.shared = int(notes["layer"]), int(notes["shared"])
        self.layers = range(self.layer, subject.layers)
        self._digits = subject.tensor(form.digit_tokens(EVERY_PLACE))
        # Files are mapped, so only what is used is read, and the system may drop it again.
        self._file = cache(lambda number: load_file(folder / f"{number}.safetensors"))

    @property
    def shared_ids(self) -> Tensor:
        return self._file(0)["ids"][:1, : self.shared].to(self.subject.device)

    def inputs(self, rows: pd.DataFrame, token: int, count: int = 1, past: bool = True) -> Inputs:
        """Return `count` tokens of each row's sum from `token` on, with or without their `past`."""
        first = token - self.shared
        cuts: dict[str, tuple[slice, ...]] = {"ids": (slice(token, token + count),)}
        cuts["start"] = (slice(first, first + count),)
        files = [self._file(number) for number in rows.file]
        if past:
            cached = [name for name in files[0] if name.startswith(("keys", "values"))]
            cuts |= dict.fromkeys(cached, (slice(None), slice(token)))
        sums = list(zip(files, rows.slot.tolist(), strict=True))
        joined = {
            name: torch.stack([file[name][slot, *cut] for file, slot in sums])
            for name, cut in cuts.items()
        }
        joined = {name: tensor.to(self.subject.device) for name, tensor in joined.items()}
        ids, start = joined.pop("ids"), joined.pop("start")
        for name, tensor in joined.items():
            if tensor.is_floating_point():
                joined[name] = tensor.to(self.subject.model_dtype)
        layers = [int(name.split()[1]) for name in joined if name.startswith("keys")]
        before = {layer: (joined[f"keys {layer}"], joined[f"values {layer}"]) for layer in layers}
        return Inputs(ids, Prefix(before, token), start)

    def batches(
        self, rows: pd.DataFrame, size: int = RERUN_ROWS
    ) -> Iterator[tuple[list[int], Inputs]]:
        """Yield the places in `rows` of each batch of digits, and its inputs."""
        for batch in batches_of(rows.token, size):
            release_freed_memory()
            yield batch, self.inputs(rows.iloc[batch], int(rows.token.iloc[batch[0]]))

    def final(
        self,
        inputs: Inputs,
        edits: Mapping[Key, Edit] | None = None,
        layer: int | None = None,
        repeats: int = 1,
    ) -> Tensor:
        """Return the last residuals, with `inputs.start` as the input of `layer` or the first.

        Each sum is run `repeats` times in a row, for edits that differ between them.
        """
        run = torch.arange(len(inputs.ids), device=self.subject.device).repeat_interleave(repeats)
        first = run * 0 + (self.layer if layer is None else layer)
        patches = Patches(run, first, inputs.start[run], edits or {})
        return self.subject.patched(inputs.ids, inputs.cache, patches)

    def digit_logits(self, final: Tensor) -> Tensor:
        return self.subject.logits(final, self._digits)

    def logits(
        self,
        rows: pd.DataFrame,
        edits: Callable[[list[int]], Mapping[Key, Edit]],
        start: Callable[[list[int]], Tensor] | None = None,
    ) -> np.ndarray:
        """Return the digits' logits [rows, 10], with each batch's `edits` and first input."""
        found = np.empty((len(rows), 10))
        for batch, stored in self.batches(rows):
            inputs = replace(stored, start=start(batch)) if start else stored
            found[batch] = self.digit_logits(self.final(inputs, edits(batch))[:, 0]).cpu().numpy()
        return found

    def activations(self, rows: pd.DataFrame, keys: Collection[Key]) -> dict[Key, Tensor]:
        """Return each activation [rows, width] at the rows' tokens. An input is that of `layer`."""
        found: dict[Key, Tensor] = {}

        def keep(key: Key, batch: list[int], states: Tensor) -> Tensor:
            if key not in found:
                found[key] = states.new_empty(len(rows), states.shape[-1])
            found[key][batch] = states[:, 0]
            return states

        for batch, inputs in self.batches(rows):
            if ("input", self.layer) in keys:
                keep(("input", self.layer), batch, inputs.start)
            self.final(inputs, {key: partial(keep, key, batch) for key in keys})
        return found
