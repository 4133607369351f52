"""Sequences as text for a model to continue."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from torch import Tensor

from arithlens.models.interventions.reading import for_each_prompt
from arithlens.models.subject import Subject
from arithlens.models.text import Text

# How many of the terms just before the last are counted as survivors.
RECENT = 3


def render(terms: Iterable[int]) -> str:
    return ", ".join(map(str, terms)) + ","


def has_single_tokens(text: Text, cap: int) -> bool:
    """Return whether every integer up to the cap is one token after a comma."""
    targets = [f" {value}" for value in range(cap + 1)]
    splits = text.split([render([1, 2])] * len(targets), targets)
    return all(split is not None and len(split[1]) == 1 for split in splits)


def sequence_prompts(sweep: pd.DataFrame, terminated: bool) -> pd.DataFrame:
    """Return a sweep as prompts. Where numbers split, a comma must end them: 18 is not 180."""
    survivors = [
        int((clean == shown)[-RECENT - 1 : -1].sum())
        for clean, shown in zip(sweep.clean, sweep.shown, strict=True)
    ]
    return sweep.drop(columns="shown").assign(
        survivors=survivors,
        clean=[render(terms.tolist()) for terms in sweep.clean],
        corrupted=[render(terms.tolist()) for terms in sweep.shown],
        target=[f" {value}," if terminated else f" {value}" for value in sweep.target],
    )


class SweepScorer:
    """Scores a sweep, which it tokenizes once for any number of copies of the trained model."""

    def __init__(self, text: Text, sweep: pd.DataFrame) -> None:
        self.labels = sweep[["item", "family", "regime", "rate"]]
        self.prompts = text.encode([render(terms.tolist()) for terms in sweep.shown])
        self.targets = np.array(text.encode([str(value) for value in sweep.target]))[:, 0]

    def outcomes(self, subject: Subject) -> pd.DataFrame:
        def top_token(ids: Tensor) -> Tensor:
            return subject.logits(subject.run(ids, last=1).final[:, 0]).argmax(-1)

        emitted = np.array(for_each_prompt(subject, self.prompts, top_token))
        return self.labels.assign(correct=emitted == self.targets)
