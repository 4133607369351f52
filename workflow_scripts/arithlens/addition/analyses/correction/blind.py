"""The null of correction: every method again, with probes that read other rows' states."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction.costs import AHEAD
from arithlens.addition.analyses.correction.methods import Methods
from arithlens.addition.analyses.correction.scores import score_table
from arithlens.addition.analyses.correction.tuning import stored_choices
from arithlens.stats.seeds import stream


@dataclass(frozen=True)
class Shuffled(Activations):
    """A store with shuffled states. The model's digits and logits stay with their rows."""

    @cached_property
    def _states(self) -> tuple[pd.DataFrame, np.ndarray]:
        rows, states = super().read("normed")
        return rows, stream("states").permutation(states)

    def read(self, name: str, position: int | None = None) -> tuple[pd.DataFrame, np.ndarray]:
        return self._states if name == "normed" else super().read(name, position)


def stored_scores(stored: Activations, methods: Methods) -> pd.DataFrame:
    """Score each setting on the stored test rows, which needs no decoding."""
    (rows, states), (_, logits) = stored.read("normed"), stored.read("digit_logits")
    test = rows[rows.split == "test"]
    policies = {name: rule for name, rule in methods.policies.items() if not AHEAD.get(name)}
    chosen = stored_choices(test, states, logits, policies)
    labels = test[["digit", "position", "emitted"]].assign(problem=test.problem.factorize()[0])
    steps = pd.concat(labels.assign(policy=name, chosen=digits) for name, digits in chosen.items())
    # Of the answers, the scores of single digits need only the lengths.
    lengths = (labels.position >= 0).groupby(labels.problem).sum()
    return score_table(steps, ["1" * max(1, length) for length in lengths], list(chosen))
