"""What the carry's error models, once fitted, predict for problems that have not been asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import entr

from arithlens.diagnosis.carry_errors import digit_rows
from arithlens.diagnosis.error_models.bathtub import FEWEST_ERRORS
from arithlens.diagnosis.error_models.candidates import (
    ErrorModels,
    column_kinds,
    signed_digits,
    threshold_groups,
)
from arithlens.diagnosis.error_models.names import FREE
from arithlens.diagnosis.error_models.thresholds import chances_of
from arithlens.diagnosis.reading.numerals import Number
from arithlens.diagnosis.reading.problems import Problem
from arithlens.stats.seeds import stream

# The error models are fitted to a random sample of at most so many answers.
MOST_FITTED = 10_000


@dataclass(frozen=True)
class CarryRisk:
    """The `parameters` of the error models that have a threshold. There are none if errors are few.

    The noise of those in `partial` reaches only some digits.
    """

    parameters: dict[str, np.ndarray]
    partial: set[str]
    mean_kind: np.ndarray

    @classmethod
    def fit(cls, problems: Sequence[Problem], values: Mapping[int, Number]) -> "CarryRisk":
        """Fit to the `values` written for some problems, each right or with a faulty carry."""
        kept = sorted(stream("carry risk").permutation(list(values))[:MOST_FITTED].tolist())
        rows, operands = digit_rows(problems, {i: values[i] for i in kept}, by_place=True)
        digits = signed_digits(rows, operands, leading=True)
        if digits.unit[digits.outcome != 1].nunique() < FEWEST_ERRORS:
            return cls({}, set(), np.zeros(0))
        models = ErrorModels.of(digits)
        fits = models.fit(np.ones(len(digits), bool))
        return cls(
            {name: fit.parameters for name, fit in fits.items()},
            {name for name, groups in models.groups.items() if groups.is_partial},
            column_kinds(digits).mean(0),
        )

    def _chances(
        self, problems: Sequence[Problem], names: Sequence[str]
    ) -> tuple[pd.Series, dict[str, np.ndarray]]:
        """Return each digit's problem, and its chances [digits, 3] under the named error models."""
        truths = {index: problem.truth for index, problem in enumerate(problems)}
        rows, operands = digit_rows(problems, truths if self.parameters else {})
        if (digits := signed_digits(rows, operands, leading=True)).empty:
            return rows.problem[:0], {}
        chances = {}
        for name, groups in threshold_groups(digits, self.mean_kind, names).items():
            as_fitted = replace(groups, is_partial=name in self.partial)
            chances[name] = chances_of(as_fitted, self.parameters[name])[groups.of_row]
        return rows.problem[rows.place > 0], chances

    def of(self, problems: Sequence[Problem]) -> np.ndarray:
        """Return each problem's chance of a faulty carry, or NaN where there is no prediction.

        It is that under free weights, of which the other error models are special cases or nearly.
        """
        problem, chances = self._chances(problems, [FREE])
        right = pd.Series(chances[FREE][:, 1] if chances else [], problem, float)
        return 1 - right.groupby(level=0).prod().reindex(range(len(problems))).to_numpy()

    def disagreement(self, problems: Sequence[Problem], names: Sequence[str]) -> np.ndarray:
        """Return how many nats each answer should give on which of the named error models is true.

        That is the Jensen-Shannon divergence of their predictions, summed over its digits.
        """
        problem, chances = self._chances(problems, names)
        if len(compared := list(chances.values())) < 2:
            return np.zeros(len(problems))
        gain = entr(np.mean(compared, 0)).sum(1) - entr(compared).mean(0).sum(1)
        return np.bincount(problem, gain, len(problems))
