"""Learned subspaces (distributed alignment search), scored by interchange on held-out pairs."""

import tempfile
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.interventions.interchange import Interchangeable, Interchanges, Training
from arithlens.models.interventions.reading import checked_layers
from arithlens.models.interventions.requests import check_count, checked_examples, require_positions
from arithlens.models.interventions.sweeps import Contrast, Sweep
from arithlens.models.subject import Subject
from arithlens.stats.intervals import mean_summary
from arithlens.stats.seeds import stream

LEARNED, HELD_OUT = "learned", 0.25
MOST_STEPS, MOST_VALUES = 1_000_000, 100


@dataclass(frozen=True)
class Subspace:
    """What `learn_subspace` found: orthonormal `directions` [rank, width] after a `layer`.

    `accuracy` is the share of the `held_out` pairs whose interchange gives the wanted token, from
    `accuracy_low` to `accuracy_high`. `controls` has that row, `learned`, and any controls.
    """

    directions: np.ndarray
    layer: int
    position: int
    held_out: np.ndarray
    controls: pd.DataFrame

    def __repr__(self) -> str:
        rank = len(self.directions)
        return f"Rank {rank} after layer {self.layer}, on held-out pairs:\n{self.controls.round(3)}"

    @property
    def accuracy(self) -> float:
        return float(self.controls.accuracy[0])

    @property
    def accuracy_low(self) -> float:
        return float(self.controls.accuracy_low[0])

    @property
    def accuracy_high(self) -> float:
        return float(self.controls.accuracy_high[0])


def learn_subspace(
    subject: Subject,
    base: Sequence[str],
    donor: Sequence[str],
    answers: Sequence[tuple[str, str]],
    layer: int,
    rank: int = 1,
    position: int = -1,
    *,
    controls: bool = False,
    values: Sequence[tuple[Hashable, Hashable]] | None = None,
    held_out: float | ArrayLike = HELD_OUT,
    steps: int = 200,
    batch: int = 32,
    learning_rate: float = 0.02,
    seed: int = 0,
) -> Subspace:
    """Learn `rank` directions of the residual after `layer`, at one `position`, as a `Subspace`.

    When a `base` prompt gets its `donor`'s part in those directions, its top token should be the
    second of its `answers`, which are single tokens as in `patch`. To find a variable, make that
    the answer which the base would have with the donor's value of it, and not the donor's own.

    `held_out` is the share of the distinct bases that are kept for scoring, or a flag for each
    pair. Adam takes `steps` on a `batch` of pairs, at a falling `learning_rate`, from a `seed`.
    With `controls`, the same is scored for what should fail. `values` has the variable's value in
    each base and donor; two of the controls use it.
    """
    [layer] = checked_layers(subject, [layer])
    for name, value in (("rank", rank), ("steps", steps), ("batch", batch)):
        check_count(name, value, 1, MOST_STEPS)
    if not isinstance(position, Integral) or not 0 < learning_rate < np.inf:
        raise InputError("Give one position, such as -1, and a learning_rate above 0.")
    examples = checked_examples(subject, base, donor, answers)
    if longer := [index for index, example in enumerate(examples) if len(example) > 1]:
        raise InputError(
            f"In example {longer[0]}, an answer has several tokens, and a subspace is learned for "
            "one. End the prompts with any that the answers share, and pass the next."
        )
    pairs = [example[0] for example in examples]
    require_positions(Sweep(["resid"], [position], [layer]), pairs, [])
    training = Training(rank, steps, batch, learning_rate, seed)
    is_held_out = held_out_flags(pairs, held_out)
    classes = None if values is None else _classes(values, len(pairs))
    return learn(subject, pairs, is_held_out, layer, int(position), training, controls, classes)


def held_out_flags(pairs: Sequence[Contrast], held_out: float | ArrayLike) -> np.ndarray:
    """Return which pairs are held out. Given a share, all pairs of one base go to one side."""
    flags = np.asarray(held_out)
    if isinstance(held_out, Real) and 0 < float(held_out) < 1:
        bases = _base_numbers(pairs)
        count = max(1, round(float(held_out) * (bases.max() + 1)))
        flags = stream("held out").permutation(bases.max() + 1)[bases] < count
    if flags.dtype != bool or flags.shape != (len(pairs),):
        raise InputError("Give held_out as a share between 0 and 1, or as a flag for each pair.")
    if flags.all() or not flags.any():
        raise InputError("Some pairs must be held out, and some not. Pass more distinct bases.")
    return flags


def _base_numbers(pairs: Sequence[Contrast]) -> np.ndarray:
    return pd.factorize(pd.Series([pair.base for pair in pairs]))[0]


def _classes(values: Sequence[tuple[Hashable, Hashable]], pairs: int) -> np.ndarray:
    table = np.asarray(values, object)
    codes = pd.factorize(table.ravel())[0]
    if table.shape != (pairs, 2) or codes.min() < 0 or not 0 < codes.max() < MOST_VALUES:
        raise InputError(
            f"Give values as (the base's, the donor's) for each pair, of 2 to {MOST_VALUES} kinds."
        )
    return codes.reshape(pairs, 2)


def learn(
    subject: Subject,
    pairs: Sequence[Contrast],
    is_held_out: np.ndarray,
    layer: int,
    position: int,
    training: Training,
    controls: bool = False,
    classes: np.ndarray | None = None,
) -> Subspace:
    if training.rank > subject.width:
        raise InputError(f"rank is {training.rank}, and {subject.name} is {subject.width} wide.")
    sides = [
        [pairs[i] for i in np.flatnonzero(is_held_out == side).tolist()] for side in (False, True)
    ]
    with tempfile.TemporaryDirectory() as folder:

        def ready(model: Subject, name: str) -> Iterator[Interchanges]:
            for index, side in enumerate(sides):
                path = Path(folder, f"{name}-{index}")
                yield Interchanges(model, side, layer, position, training.batch, path)

        train, test = ready(subject, "trained")
        directions = train.train(train.targets, training)
        hits = {LEARNED: test.tops(directions) == test.targets}
        if controls:
            known = None if classes is None else (classes[~is_held_out], classes[is_held_out])
            hits |= control_hits(train, test, training, directions, known)
            train, test = ready(subject.with_random_weights(training.seed), "random")
            hits["random weights"] = test.tops(train.train(train.targets, training)) == test.targets
    units = _base_numbers(sides[1])
    rows = [
        {"control": name, "n": len(units)} | mean_summary("accuracy", units, hit.cpu().numpy())
        for name, hit in hits.items()
    ]
    return Subspace(directions.cpu().numpy(), layer, position, is_held_out, pd.DataFrame(rows))


def control_hits(
    train: Interchangeable,
    test: Interchangeable,
    training: Training,
    learned: Tensor,
    classes: tuple[np.ndarray, np.ndarray] | None,
) -> dict[str, Tensor]:
    """Return whether each held-out pair is right under each control."""
    rng = stream("shuffled labels", training.seed)
    shuffled = [side.targets[rng.permutation(len(side.targets))] for side in (train, test)]
    contrasts = train.states.diff(dim=1)[:, 0]
    if classes is not None:
        states, kinds = (
            train.states.flatten(0, 1),
            train.subject.tensor(classes[0].ravel().tolist()),
        )
        means = torch.stack([states[kinds == kind].mean(0) for kind in kinds.unique()])
        contrasts = means - means.mean(0)
    subspaces = {
        "no interchange": 0 * learned,
        "the whole residual": torch.eye(learned.shape[1]).to(learned),
        "difference of means": torch.linalg.svd(contrasts, full_matrices=False).Vh[: training.rank],
        "trained on the donor's answer": train.train(train.donor_tops, training),
    }
    hits = {name: test.tops(basis) == test.targets for name, basis in subspaces.items()}
    hits["shuffled labels"] = test.tops(train.train(shuffled[0], training)) == shuffled[1]
    if classes is not None and len(np.unique(classes[0])) > 1:
        fitted, scored = ((side.states @ learned.T).cpu().numpy() for side in (train, test))
        reader = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        reader.fit(fitted.reshape(-1, training.rank), classes[0].ravel())
        is_right = reader.predict(scored[:, 0]) == classes[1][:, 0]
        hits["the variable, read from its coordinates"] = torch.from_numpy(is_right)
    return hits
