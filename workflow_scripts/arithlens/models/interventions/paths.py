"""Path patching: a patch that changes only what one later head reads from the residual."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.interventions.patch_passes import Batch, Writes
from arithlens.models.interventions.patches import Edit, Patches
from arithlens.models.interventions.sweeps import Sweep
from arithlens.models.subject import Subject

# What each component joins the residual as a part of.
JOINS_AS = {"head": "attention", "attention": "attention", "neuron": "mlp", "mlp": "mlp"}


def for_receiver(subject: Subject, sweep: Sweep, receiver: object, any_layer: bool) -> Sweep:
    """Check a sweep's senders, and with `any_layer`, keep those that come before the receiver."""
    numbers = np.asarray(receiver, object).ravel().tolist()
    layer, head = numbers if len(numbers) == 2 else (0, 0)
    if layer not in range(1, subject.layers) or head not in range(subject.heads):
        raise InputError(
            f"receiver is {receiver!r}. Give a layer from 1 to {subject.layers - 1}, and a head "
            f"from 0 to {subject.heads - 1}."
        )
    if "resid" in sweep.components:
        raise InputError("A path starts at what joins the residual, such as component='head'.")
    earlier = [sender for sender in sweep.layers if sender < layer]
    if not earlier or (not any_layer and len(earlier) < len(sweep.layers)):
        raise InputError(f"A path to layer {layer} starts at an earlier layer. List only those.")
    return replace(sweep, layers=earlier)


def along_paths(batch: Batch, receiver: tuple[int, int]) -> Tensor:
    """Return the score when each site's patch reaches the receiver alone: [runs, sites]."""
    return batch.each_alone(partial(_through, layer=int(receiver[0]), head=int(receiver[1])))


def _through(batch: Batch, writes: Writes, position: int, layer: int, head: int) -> Tensor:
    """Run the receiver's layer on the changed residual, and keep only the receiver's output."""
    subject, layers = batch.subject, torch.full_like(writes.layer, layer)
    seen: list[Tensor] = []
    changed = batch.inputs[writes.run, layer, position - batch.start :]
    changed[:, 0] += _added(batch, writes, position)

    def put(heads: Tensor) -> Tensor:
        ours, theirs = (states.unflatten(-1, (subject.heads, -1)) for states in (heads, *seen))
        ours[:, :, head] = theirs[:, :, head]
        return heads

    patches = Patches(writes.run, layers, changed, {("head", layer): _recording(seen)})
    subject.patched(batch.ids[:, position:], batch.cache.before(position), patches, until=layer)
    return batch.rerun(position, writes.run, layers, {("head", layer): put})


def _added(batch: Batch, writes: Writes, position: int) -> Tensor:
    """Return what each patch adds to the residual at its own layer and position: [rows, width].

    It is measured, since a norm after the sublayer makes it depend on the other units.
    """
    added = batch.inputs.new_zeros(len(writes.row), batch.subject.width)
    for component, layer in batch.edits(writes, position):
        some, output = batch.writes_to(component, layer, writes), (JOINS_AS[component], layer)
        plain: list[Tensor] = []
        patched: list[Tensor] = []
        for seen, edits in ((plain, {}), (patched, batch.edits(some.renumbered(), position))):
            edits[output] = _recording(seen, edits.get(output))
            batch.rerun(position, some.run, some.layer, edits, until=layer)
        added[some.row] = patched[0][:, 0] - plain[0][:, 0]
    return added


def _recording(seen: list[Tensor], edit: Edit | None = None) -> Edit:
    def record(states: Tensor) -> Tensor:
        seen.append(edit(states) if edit else states)
        return seen[-1]

    return record
