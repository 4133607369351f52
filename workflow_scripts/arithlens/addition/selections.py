"""The rows that geometry and Table 1 read: the interior positions together, and the paper's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.token_rows import holds_position
from arithlens.diagnosis.scoring import interior
from arithlens.spec.declarations import INTERIOR_ROWS, PAPER_ROWS
from arithlens.stats.seeds import stream

# The interior positions give at most so many rows, or as many as the paper's selection if more.
MOST_ROWS = 5000
Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Selection:
    """Some `rows`, with their `index` in the store. `position` is NaN for the interior ones."""

    name: str
    position: float
    rows: pd.DataFrame
    index: pd.Index

    def states(self, stored: Activations, name: str, holds_out: bool = False) -> np.ndarray:
        """Return the state `name`, centred by position: with `holds_out`, on training rows."""
        fitted = self.rows[self.rows.split == "train"] if holds_out else self.rows
        return centred(self.rows, stored.take(name, self.index), fitted)

    def labelled(self, tables: Tables) -> dict[str, pd.DataFrame]:
        """Lead each table with `selection` and `position`, unless it has each row's own."""
        labels = {"selection": self.name, "position": self.position}
        return {
            name: pd.DataFrame(labels, range(len(table))).assign(**table.reset_index(drop=True))
            for name, table in tables.items()
        }


def centred(rows: pd.DataFrame, states: np.ndarray, fitted: pd.DataFrame) -> np.ndarray:
    """Return the states less each position's offset, as estimated from the `fitted` rows.

    Positions differ in how common each carry and digit is, so a plain mean would take off some of
    what is studied. The offsets are fitted beside those two, by least squares. They sum to 0, so
    the states keep their common mean, and with it their angles to the digits' unembeddings.
    """
    if fitted.position.nunique() < 2:
        return states
    design = pd.get_dummies(fitted[["position", "carry", "digit"]].astype("category"), dtype=float)
    positions = np.unique(fitted.position)
    # Each factor's columns sum to 1, so two singular values are 0 but for rounding.
    solution = np.linalg.pinv(design.to_numpy(), 1e-8)[: len(positions)].astype(states.dtype)
    offsets = solution @ states[fitted.index]
    is_at = rows.position.to_numpy()[:, None] == positions
    return np.asarray(states - is_at @ (offsets - offsets.mean(0)))


def selections(rows: pd.DataFrame, position: int, seed: int) -> list[Selection]:
    """Return the interior positions' rows, if there are any, and then the paper's selection.

    The paper's is one `position`, up to the first error. The interior rows take turns by (carry,
    digit), so the first so many of them are as evenly stratified as they can be.
    """
    paper = rows[holds_position(rows, position) & ~rows.after_error]
    inner = interior(rows)
    inner = inner.iloc[stream(seed, "interior rows").permutation(len(inner))]
    turns = inner.groupby(["carry", "digit"]).cumcount().to_numpy()
    inner = inner.iloc[turns.argsort(kind="stable")[: max(MOST_ROWS, len(paper))]]
    found = [(INTERIOR_ROWS, np.nan, inner)] if len(inner) else []
    return [
        Selection(name, at, some.reset_index(drop=True), some.index)
        for name, at, some in (*found, (PAPER_ROWS, position, paper))
    ]


def stacked(parts: Iterable[Tables]) -> dict[str, pd.DataFrame]:
    """Join the tables that share a name."""
    joined: dict[str, pd.DataFrame] = {}
    for tables in parts:
        for name, table in tables.items():
            filled = [each for each in (joined.get(name), table) if each is not None and len(each)]
            joined[name] = pd.concat(filled or [table], ignore_index=True)
    return joined
