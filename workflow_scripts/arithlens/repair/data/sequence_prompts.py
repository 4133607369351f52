"""Sequences as text for a model to continue."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Text

# How many of the terms just before the last are counted as survivors.
RECENT = 3


def render(terms: Iterable[int]) -> str:
    return ", ".join(map(str, terms)) + ","


def has_single_tokens(text: Text, cap: int) -> bool:
    """Whether every integer up to the cap is one token after a comma."""
    targets = [f" {value}" for value in range(cap + 1)]
    splits = text.split([render([1, 2])] * len(targets), targets)
    return all(split is not None and len(split[1]) == 1 for split in splits)


def sequence_prompts(sweep: pd.DataFrame, terminated: bool) -> pd.DataFrame:
    """A corruption sweep as prompts. Where numbers split, a comma must end them: 18 is not 180."""
    survivors = [
        int((clean == shown)[-RECENT - 1 : -1].sum())
        for clean, shown in zip(sweep.clean, sweep.shown, strict=True)
    ]
    return sweep.drop(columns="shown").assign(
        survivors=survivors,
        clean=[render(terms.tolist()) for terms in sweep.clean],
        corrupted=[render(terms.tolist()) for terms in sweep.shown],
        target=[f" {value}" + "," * terminated for value in sweep.target],
    )


class SweepScorer:
    """Accuracy alone on a sweep, tokenized once for any number of copies of the trained model."""

    def __init__(self, text: Text, sweep: pd.DataFrame) -> None:
        self.labels = sweep[["item", "family", "regime", "rate"]]
        self.prompts = text.encode([render(terms.tolist()) for terms in sweep.shown])
        self.targets = np.array(text.encode([str(value) for value in sweep.target]))[:, 0]

    def outcomes(self, subject: Subject) -> pd.DataFrame:
        emitted = np.empty_like(self.targets)

        def work(batch: list[int]) -> None:
            ids = subject.tensor([self.prompts[i] for i in batch])
            final = subject.run(ids, last=1).final[:, 0]
            emitted[batch] = subject.logits(final).argmax(-1).cpu().numpy()

        list(by_length([len(prompt) for prompt in self.prompts], subject.batch_tokens, work))
        return self.labels.assign(correct=emitted == self.targets)
