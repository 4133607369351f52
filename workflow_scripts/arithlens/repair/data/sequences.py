"""The three families of integer sequences, and their split into train, validation and test."""

import numpy as np
import pandas as pd

from arithlens.errors import InputError
from arithlens.settings.repair import Distribution, Normal, Sequences
from arithlens.stats.seeds import fraction, stream

DRAWS_PER_ROUND = 20_000
# Give up when this many rounds in a row find nothing.
BARREN_ROUNDS = 20


def term(family: str, start: np.ndarray, step: np.ndarray, index: np.ndarray | int) -> np.ndarray:
    """Return the term at `index`, counted from 0. The arguments broadcast."""
    if family == "subtract":
        return start - step * index
    growth = index * (index - 1) // 2 if family == "variable" else 0
    return start + step * index + growth


def terms(family: str, start: np.ndarray, step: np.ndarray, count: int) -> np.ndarray:
    """Return the first terms of each sequence: [sequences, count]."""
    return term(family, start[:, None], step[:, None], np.arange(count))


def split_of(seed: int, family: str, start: int, step: int, held_out: float) -> str:
    """Return a sequence's split, which is the same however often the sequence is drawn."""
    place = fraction(seed, "split", family, start, step)
    return "test" if place < held_out else "validation" if place < 2 * held_out else "train"


def _magnitudes(normal: Normal, rng: np.random.Generator) -> np.ndarray:
    return np.abs(rng.normal(normal.mean, normal.deviation, DRAWS_PER_ROUND).round()).astype(int)


def draw_sequences(
    settings: Distribution,
    family: str,
    count: int,
    horizon: int,
    seed: int,
    split: tuple[str, float] | None = None,
) -> pd.DataFrame:
    """Draw `count` rows of family, start and step whose first `horizon` terms fit under the cap.

    `split` is the name of a split and the held-out share; without it, any sequence will do.
    """
    rng = stream(seed, "sequences", family, horizon, split and split[0])
    kept: list[tuple[str, int, int]] = []
    barren = 0
    while len(kept) < count:
        start, step = _magnitudes(settings.start, rng), _magnitudes(settings.step, rng).clip(1)
        end = term(family, start, step, horizon - 1)
        fits = (start <= settings.cap) & (end >= 0) & (end <= settings.cap)
        found = [
            (family, p, q)
            for p, q in zip(start[fits].tolist(), step[fits].tolist(), strict=True)
            if split is None or split_of(seed, family, p, q, split[1]) == split[0]
        ]
        barren = 0 if found else barren + 1
        if barren == BARREN_ROUNDS:
            raise InputError(
                f"Too few {family} sequences fit under the cap of {settings.cap} to be split. "
                "Raise cap, widen start and step, or bring sequence.held_out nearer to 0.1."
            )
        kept += found
    return pd.DataFrame(kept[:count], columns=["family", "start", "step"])


def evaluation_sequences(
    settings: Sequences, seed: int, trained_on: tuple[int, float] | None = None
) -> pd.DataFrame:
    """Return a row per sequence: item, family, start, step, length, clean (its terms) and target.

    `trained_on` is a model's training length and held-out share. Its sequences come from the test
    split and fit that length, so that they differ from the training set in nothing else.
    """
    parts = []
    split = ("test", trained_on[1]) if trained_on else None
    for family in settings.families:
        for turn, length in enumerate(settings.lengths):
            items = np.arange(turn, settings.sequences, len(settings.lengths))
            horizon = 1 + (trained_on[0] if trained_on else length)
            drawn = draw_sequences(settings, family, settings.sequences, horizon, seed, split)
            drawn = drawn.iloc[items].assign(item=items, length=length)
            values = terms(family, drawn.start.to_numpy(), drawn.step.to_numpy(), length + 1)
            parts.append(drawn.assign(clean=list(values[:, :-1]), target=values[:, -1]))
    return pd.concat(parts, ignore_index=True)
