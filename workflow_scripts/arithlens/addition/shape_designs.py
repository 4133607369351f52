"""Hypotheses about a state's shape, as regressions of the state on its column's arithmetic."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

PERIODS = (10, 5, 2)
CLOCK_RANK = 2 * len(PERIODS)
# In rows. It only keeps a condition with a row or two from getting a wild slope.
PENALTY = 0.1
# Rows that agree in these are read at the same token and the same place in the answer.
CONTEXT = ["length", "place", "previous"]
# The hypotheses, each with those that its unique share is measured against. A clock follows the
# potential within a digit, which depends on the carry, so it passes for fibres unless a baseline.
BASELINES = {
    "raw_sum": ("digit", "clock"),
    "digit": ("clock",),
    "fibres": ("digit", "clock"),
    "potential": ("fibres", "clock"),
    "clock": ("potential",),
}


def _indicators(*labels: pd.Series) -> np.ndarray:
    conditions = np.unique(np.column_stack(labels), axis=0, return_inverse=True)[1]
    return np.asarray(np.eye(conditions.max() + 1)[conditions])


def clock(rows: pd.DataFrame) -> np.ndarray:
    angles = 2 * np.pi * (rows.raw_sum + rows.potential).to_numpy()[:, None] / PERIODS
    return np.hstack([np.cos(angles), np.sin(angles)])


def hypothesis_features(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return each hypothesis's [rows, features]. The potential has a direction per trajectory."""
    trajectory, fibres = _indicators(rows.raw_sum % 10), _indicators(rows.digit, rows.carry)
    within_carry = (rows.potential - rows.carry - 0.5).to_numpy()[:, None]
    return {
        "raw_sum": trajectory,
        "digit": _indicators(rows.digit),
        "fibres": fibres,
        "potential": np.hstack([fibres, trajectory * within_carry]),
        "clock": clock(rows),
    }


@dataclass(frozen=True)
class Design:
    """Rows' features, for fits that see only the rows `seen`."""

    rows: pd.DataFrame
    seen: np.ndarray
    _solved: dict[tuple[str, ...], tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    @cached_property
    def _context(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.rows
        context = np.hstack([_indicators(rows.length, rows.place), _indicators(rows.previous)])
        return context, np.linalg.pinv(context[self.seen], rtol=1e-8)

    def beyond_context(self, values: np.ndarray) -> np.ndarray:
        """Return [rows, any] `values` less what the place and the token being read predict."""
        context, solver = self._context
        return np.asarray(values - context @ (solver @ values[self.seen]))

    @cached_property
    def _features(self) -> dict[str, np.ndarray]:
        return {
            name: self.beyond_context(features)
            for name, features in hypothesis_features(self.rows).items()
        }

    def _regression(self, hypotheses: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Return the features as coordinates, orthonormal in the seen rows, and their solver."""
        if hypotheses not in self._solved:
            features = np.hstack([self._features[name] for name in hypotheses])
            _, sizes, right = np.linalg.svd(features[self.seen], full_matrices=False)
            sizes, right = sizes[sizes > 1e-6], right[sizes > 1e-6]
            coordinates = features @ right.T / sizes
            solver = (coordinates[self.seen] * sizes**2 / (sizes**2 + PENALTY)).T
            self._solved[hypotheses] = coordinates.astype(np.float32), solver.astype(np.float32)
        return self._solved[hypotheses]

    def directions(self, hypotheses: tuple[str, ...], states: np.ndarray) -> np.ndarray:
        """Return the orthonormal [rank, width] directions of the fit, the strongest first."""
        weights = self._regression(hypotheses)[1] @ states[self.seen]
        return np.linalg.svd(weights, full_matrices=False)[2]

    def predict(
        self, hypotheses: tuple[str, ...], states: np.ndarray, rank: int | None = None
    ) -> np.ndarray:
        """Return the fit of `states`, which are beyond context, in all or `rank` directions."""
        coordinates, solver = self._regression(hypotheses)
        weights = solver @ states[self.seen]
        if rank is not None:
            kept = self.directions(hypotheses, states)[:rank]
            weights = weights @ kept.T @ kept
        return np.asarray(coordinates @ weights)


def spread(states: np.ndarray) -> np.ndarray:
    """Return each dimension's standard deviation, or 1 if it varies by rounding alone."""
    deviation = states.std(0)
    return np.asarray(np.where(deviation > 1e-6 * deviation.max(), deviation, 1))
