"""The carry chain: an error model that reads each column's sum with noise, and holds no potential.

It reads the next column as a whole number, and looks at the one after only if that leaves the
carry open, as a 9 does. Its last parameter is the bias with which it reads that second column.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from arithlens.diagnosis.error_models.thresholds import FIRST_FEATURE, LEAST_SIGMA, Groups, pool

# With no bound on the second column's bias, the chain could ignore that column altogether.
LARGEST_BIAS = 0.3
# A sum is read as 10 from 9.5 on, which is this much of a carry below the threshold.
ROUNDING = 0.05
STEP = 1e-6


@dataclass(frozen=True)
class Chain(Groups):
    """`gap` is the next column's sum in tens, less the true carry.

    `second` is the second column's sum in tens, with the true carry into it, and `lowest` and
    `highest` bound the carry that it can pass on.
    """

    second: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray

    @classmethod
    def of(cls, digits: pd.DataFrame, can_err: np.ndarray, biases: np.ndarray) -> "Chain":
        has_second = digits.place >= 2
        later = np.c_[
            (digits.second + digits.into_second) / 10,
            digits.lowest * has_second,
            digits.highest * has_second,
        ]
        gap = (digits["first"] / 10 - digits.carry).to_numpy()
        groups = pool(gap, can_err, np.c_[later, biases])
        second, lowest, highest = groups.features[:, :3].T
        features = groups.features[:, 3:]
        return cls(groups.gap, groups.can_err, features, groups.of_row, second, lowest, highest)

    @property
    def size(self) -> int:
        return super().size + 1

    def crossings(self, parameters: np.ndarray) -> np.ndarray:
        sigma = LEAST_SIGMA + np.exp(parameters[0])
        first = self.gap + self.features @ parameters[FIRST_FEATURE:-1] + ROUNDING
        second = self.second + LARGEST_BIAS * np.tanh(parameters[-1]) + ROUNDING
        # [carries, 1]: each carry that the second column may pass on, and one more.
        passed = np.arange(self.lowest.min(), self.highest.max() + 2)[:, None]
        at_least = np.where(passed > self.highest, 0, ndtr((second - passed) / sigma))
        chances = -np.diff(np.where(passed <= self.lowest, 1, at_least), axis=0)
        read = first + passed[:-1] / 10
        sides = [(chances * ndtr(z / sigma)).sum(0) for z in (-read, read - 1)]
        return np.asarray(np.column_stack(sides) * self.can_err)

    def crossing_slopes(self, parameters: np.ndarray) -> np.ndarray:
        here, slopes = self.crossings(parameters), np.zeros((2, self.size, len(self.gap)))
        for index in (0, *range(FIRST_FEATURE, self.size)):
            moved = parameters + STEP * (np.arange(self.size) == index)
            slopes[:, index] = ((self.crossings(moved) - here) / STEP).T
        return slopes
