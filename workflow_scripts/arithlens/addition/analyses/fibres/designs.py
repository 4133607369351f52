"""Accounts of a state's shape, as regressions of the state on the arithmetic of its column."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

PERIODS = (10, 5, 2)
CLOCK_RANK = 2 * len(PERIODS)
# In rows. It only keeps a cell with a row or two from getting a wild slope.
PENALTY = 0.1
# Rows that agree in these are read at the same token and the same place in the answer.
CONTEXT = ["length", "place", "previous"]
# The accounts, each with those that its unique share is measured against. A clock follows the
# potential within a digit, which depends on the carry, so it passes for fibres unless a rival.
BASELINES = {
    "raw_sum": ("digit", "clock"),
    "digit": ("clock",),
    "fibres": ("digit", "clock"),
    "potential": ("fibres", "clock"),
    "clock": ("potential",),
}


def _indicators(*labels: pd.Series) -> np.ndarray:
    cells = np.unique(np.column_stack(labels), axis=0, return_inverse=True)[1]
    return np.asarray(np.eye(cells.max() + 1)[cells])


def clock(rows: pd.DataFrame) -> np.ndarray:
    angles = 2 * np.pi * (rows.raw_sum + rows.potential).to_numpy()[:, None] / PERIODS
    return np.hstack([np.cos(angles), np.sin(angles)])


def account_features(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """[rows, features] for each account. The potential has a direction for each trajectory."""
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
        """[rows, any] less what the place in the answer and the token being read predict."""
        context, solver = self._context
        return np.asarray(values - context @ (solver @ values[self.seen]))

    @cached_property
    def _features(self) -> dict[str, np.ndarray]:
        return {name: self.beyond_context(own) for name, own in account_features(self.rows).items()}

    def _regression(self, accounts: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The features as coordinates that are orthonormal in the seen rows, and their solver."""
        if accounts not in self._solved:
            features = np.hstack([self._features[name] for name in accounts])
            _, sizes, right = np.linalg.svd(features[self.seen], full_matrices=False)
            sizes, right = sizes[sizes > 1e-6], right[sizes > 1e-6]
            coordinates = features @ right.T / sizes
            solver = (coordinates[self.seen] * sizes**2 / (sizes**2 + PENALTY)).T
            self._solved[accounts] = coordinates.astype(np.float32), solver.astype(np.float32)
        return self._solved[accounts]

    def directions(self, accounts: tuple[str, ...], states: np.ndarray) -> np.ndarray:
        """[rank, width], orthonormal: where the accounts move the states, most first."""
        weights = self._regression(accounts)[1] @ states[self.seen]
        return np.linalg.svd(weights, full_matrices=False)[2]

    def predict(
        self, accounts: tuple[str, ...], states: np.ndarray, rank: int | None = None
    ) -> np.ndarray:
        """The fit of `states`, which are beyond context, in all its directions or the first few."""
        coordinates, solver = self._regression(accounts)
        weights = solver @ states[self.seen]
        if rank is not None:
            kept = self.directions(accounts, states)[:rank]
            weights = weights @ kept.T @ kept
        return np.asarray(coordinates @ weights)


def spread(states: np.ndarray) -> np.ndarray:
    """Each dimension's unit. One that varies by rounding alone is not blown up."""
    deviation = states.std(0)
    return np.asarray(np.where(deviation > 1e-6 * deviation.max(), deviation, 1))
