"""What probes are asked to read, and how one is scored beside its controls."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from arithlens.addition.probing.probe import Fit, Probe, is_continuous
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.stats.intervals import mean_summary, unit_means
from arithlens.stats.seeds import stream

# A target gives each row a label; rows that it leaves out, or gives NaN, are not used.
Target = Callable[[pd.DataFrame], pd.Series]
TARGETS: dict[str, Target] = {
    "truth": lambda rows: rows.digit,
    "output": lambda rows: rows.emitted[rows.emitted != NON_DIGIT],
    "correct": lambda rows: (rows.error == "none").astype(int),
    "raw_sum": lambda rows: rows.raw_sum % 10,
    "carry": lambda rows: rows.carry,
    "potential": lambda rows: rows.potential,
}
# A class with fewer rows would shrink a balanced set to nothing, so it is left out.
FEWEST_IN_CLASS = 10
SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Experiment:
    """Rows, their labels (indexed by row number), and which of them are in each split."""

    rows: pd.DataFrame
    labels: pd.Series
    splits: tuple[np.ndarray, ...]

    @classmethod
    def of(
        cls, rows: pd.DataFrame, labels: pd.Series, balance: pd.Series | None, seed: int
    ) -> "Experiment":
        """Split the rows by problem. With `balance`, its classes are first cut to one size."""
        used = labels.index.to_numpy()
        if balance is not None:
            classes = balance[used].groupby(balance[used])
            groups = [group.index for _, group in classes if len(group) >= FEWEST_IN_CLASS]
            rng, size = stream(seed, "balance"), min(map(len, groups), default=0)
            chosen = [rng.choice(group, size, replace=False) for group in groups]
            used = np.sort(np.concatenate(chosen)) if len(groups) > 1 else used[:0]
        splits = tuple(used[rows.split.to_numpy()[used] == name] for name in SPLITS)
        return cls(rows, labels, splits)

    @property
    def possible(self) -> bool:
        return all(len(split) > 1 for split in self.splits)

    @property
    def test(self) -> np.ndarray:
        return self.splits[2]

    def shuffled(self, seed: int) -> "Experiment":
        """Return a copy with shuffled training and validation labels. Test labels stay true."""
        labels, rng = self.labels.copy(), stream(seed, "shuffle")
        for split in self.splits[:2]:
            labels[split] = rng.permutation(labels[split].to_numpy())
        return replace(self, labels=labels)

    def fit(self, fit: Fit, states: np.ndarray) -> Probe:
        training, validation = ((states[s], self.labels[s].to_numpy()) for s in self.splits[:2])
        return fit(training, validation)

    def hits(self, probe: Probe, states: np.ndarray, at: np.ndarray) -> np.ndarray:
        """Return whether the probe is right at each of the rows `at`.

        A regression is right if its floor is, after clipping to the labels' range.
        """
        truth, guess = self.labels[at].to_numpy(), probe.predict(states[at])
        if is_continuous(truth):
            guess = np.floor(guess.clip(self.labels.min(), self.labels.max()))
            truth = np.floor(truth)
        return np.asarray(guess == truth)

    def score(
        self, name: str, probe: Probe, states: np.ndarray, at: np.ndarray | None = None
    ) -> dict[str, float]:
        at = self.test if at is None else at
        return mean_summary(name, self.rows.problem[at], self.hits(probe, states, at))

    @property
    def errors(self) -> np.ndarray:
        """Return all wrong test rows that have a label, whether or not balancing kept them."""
        labelled = self.rows.loc[self.labels.index]
        return labelled.index[(labelled.split == "test") & (labelled.error != "none")].to_numpy()

    def draws(self, probe: Probe, states: np.ndarray) -> dict[str, np.ndarray]:
        """Return the probe's `accuracy` and `on_errors` in each resample of the problems."""
        return {
            name: unit_means(self.rows.problem[at], self.hits(probe, states, at))
            for name, at in (("accuracy", self.test), ("on_errors", self.errors))
        }

    def report(
        self,
        fit: Fit,
        states: np.ndarray,
        untrained: np.ndarray | None,
        seed: int,
        probe: Probe | None = None,
    ) -> dict[str, object]:
        """Return the test accuracy, with the commonest class's share and three controls.

        `on_errors` is over all wrong test rows, where copying the emitted digit is no help. Pass
        the `probe` if it has been fitted already.
        """
        if not self.possible:
            return {"n": 0, "accuracy": np.nan, "note": "too few rows in some class or split"}
        probe, truth, errors = probe or self.fit(fit, states), self.labels[self.test], self.errors
        row: dict[str, object] = {
            "n": len(truth),
            "n_train": len(self.splits[0]),
            **self.score("accuracy", probe, states),
            "chance": np.floor(truth).value_counts(normalize=True).max(),
            **self.score("shuffled", self.shuffled(seed).fit(fit, states), states),
            "n_errors": len(errors),
            **self.score("on_errors", probe, states, errors),
        }
        if untrained is not None:
            row |= self.score("untrained", self.fit(fit, untrained), untrained)
        if is_continuous(truth.to_numpy()):
            misses = abs(probe.predict(states[self.test]) - truth)
            row |= mean_summary("absolute_error", self.rows.problem[self.test], misses)
        return row
