"""Sequences corrupted at chosen places, each paired with a counterfactual.

The counterfactual (`twin` in the tables) has the same corrupted terms, but its intact terms follow
another rule. Distances count back from the last term, which is at 0 and is never changed.
"""

from collections.abc import Iterator
from math import comb

import numpy as np
import pandas as pd

from arithlens.repair.data.corruption import Regime, corrupted_count, replace_terms
from arithlens.stats.seeds import stream

# The distances at which a single term is corrupted. Only the near ones get a counterfactual.
NEAR, FAR = range(1, 9), (12, 16, 24, 32)
# How many final terms are left intact ("spared"), or corrupted but for the last ("spoiled").
SPARED, SPOILED = (1, 2, 3, 4, 6, 8, 12, 16), (2, 3, 4, 6, 8)
# The baselines that read only this many final terms.
READERS = (2, 3, 4)


def with_alternatives(
    sequences: pd.DataFrame, per_family: int, cap: int, seed: int
) -> pd.DataFrame:
    """Return the first sequences of each family that have an `alternative`, and its target.

    That is another of the sequences, shifted to end on the same term, that continues differently.
    """
    rows = []
    for length, alike in sequences.groupby("length"):
        whole = np.column_stack([np.stack(alike.clean.tolist()), alike.target])
        for index in np.flatnonzero(alike["item"] < 2 * per_family):
            moved = whole + (whole[index, -2] - whole[:, [-2]])
            fits = (moved.min(1) >= 0) & (moved.max(1) <= cap) & (moved[:, -1] != whole[index, -1])
            if fits.any():
                chosen = stream(seed, "rival", length, index).choice(moved[fits])
                rows.append((alike.index[index], chosen[:-1], chosen[-1]))
    found = pd.DataFrame(rows, columns=["row", "alternative", "alternative_target"])
    paired = sequences.join(found.set_index("row"), how="inner")
    return paired.sort_values("item").groupby("family").head(per_family)


def _places(length: int) -> Iterator[tuple[str, int, np.ndarray, bool]]:
    """Yield each test and size, the terms that it corrupts, and whether it has a counterfactual."""
    distance = np.arange(length)[::-1]
    yield "clean", 0, distance < 0, False
    for size in (*NEAR, *FAR):
        if size < length:
            yield "one", size, distance == size, size in NEAR
    for size in SPARED:
        if size < length:
            yield "spared", size, distance >= size, False
    for size in SPOILED:
        if size < length:
            yield "spoiled", size, (distance > 0) & (distance < size), True


def trial_table(
    sequences: pd.DataFrame, name: str, regime: Regime, cap: int, seed: int
) -> pd.DataFrame:
    """Return a row for each sequence, `test` and `size`, and another for any `counterfactual`.

    A place always gets the same wrong value, so a trial and its counterfactual differ in the intact
    terms alone. `shown` begins with the terms of `stem`, which many trials share.
    """
    rows = []
    for row in sequences.to_dict("records"):
        clean, rng = row["clean"], stream(seed, "trial", row["family"], row["item"])
        decoys = replace_terms(clean, np.arange(len(clean) - 1), regime, cap, rng)
        for test, size, hit, is_paired in _places(len(clean)):
            for counterfactual in (False, True) if is_paired else (False,):
                intact = row["alternative"] if counterfactual else clean
                stem = decoys if test == "spared" else intact
                trial = {"test": test, "size": size, "counterfactual": counterfactual}
                terms = {"shown": np.where(hit, decoys, intact), "stem": stem}
                rows.append({**row, "regime": name, **trial, **terms})
    return pd.DataFrame(rows)


def survival(terms: int, rate: int, length: int) -> float:
    """Return the chance that the study's random corruption leaves the last `terms` terms intact."""
    hits = corrupted_count(rate, length)
    return comb(length - terms, hits) / comb(length - 1, hits)


def reader_table(rates: list[int], lengths: list[int]) -> pd.DataFrame:
    return pd.DataFrame(
        {"terms": k, "rate": rate, "survival": np.mean([survival(k, rate, n) for n in lengths])}
        for k in READERS
        for rate in rates
    )
