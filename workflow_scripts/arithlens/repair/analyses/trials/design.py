"""Sequences corrupted at chosen places, each beside a twin whose intact terms follow another rule.

Distances count back from the last term, which is at 0 and is never changed.
"""

from collections.abc import Iterator
from math import comb

import numpy as np
import pandas as pd

from arithlens.repair.data.corruption import Regime, corrupted_count, replace_terms
from arithlens.stats.seeds import stream

# Each of these single terms is corrupted with and without a twin, and the far ones without.
NEAR, FAR = range(1, 9), (12, 16, 24, 32)
# How many closing terms are spared, or are spoiled but for the last.
SPARED, SPOILED = (1, 2, 3, 4, 6, 8, 12, 16), (2, 3, 4, 6, 8)
READERS = (2, 3, 4)


def with_rivals(sequences: pd.DataFrame, per_family: int, cap: int, seed: int) -> pd.DataFrame:
    """The first sequences of each family that have a `rival`, with its `rival_target`.

    A rival is another of the sequences, moved to end on the same term, that goes on differently.
    """
    rows = []
    for length, alike in sequences.groupby("length"):
        whole = np.column_stack([np.stack(alike.clean.tolist()), alike.target])
        for index in np.flatnonzero(alike["item"] < 2 * per_family):
            moved = whole + (whole[index, -2] - whole[:, [-2]])
            fits = (moved.min(1) >= 0) & (moved.max(1) <= cap) & (moved[:, -1] != whole[index, -1])
            if fits.any():
                rival = stream(seed, "rival", length, index).choice(moved[fits])
                rows.append((alike.index[index], rival[:-1], rival[-1]))
    rivals = pd.DataFrame(rows, columns=["row", "rival", "rival_target"]).set_index("row")
    return (
        sequences.join(rivals, how="inner").sort_values("item").groupby("family").head(per_family)
    )


def _places(length: int) -> Iterator[tuple[str, int, np.ndarray, bool]]:
    """Each test and size, which terms it corrupts, and whether it has a twin."""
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
    """Each sequence in each `test` and `size`. `source` says whose the intact terms are.

    A place always gets the same decoy, so a trial and its twin differ in the intact terms alone.
    `shown` opens with the terms of `stem`, which many trials share.
    """
    rows = []
    for row in sequences.to_dict("records"):
        clean, rng = row["clean"], stream(seed, "trial", row["family"], row["item"])
        decoys = replace_terms(clean, np.arange(len(clean) - 1), regime, cap, rng)
        for test, size, hit, has_twin in _places(len(clean)):
            for source in ["own", "rival"][: 1 + has_twin]:
                intact = clean if source == "own" else row["rival"]
                stem = decoys if test == "spared" else intact
                trial = {"regime": name, "test": test, "size": size, "source": source}
                rows.append(row | trial | {"shown": np.where(hit, decoys, intact), "stem": stem})
    return pd.DataFrame(rows)


def survival(terms: int, rate: int, length: int) -> float:
    """The chance that the study's random corruption leaves the last `terms` terms intact."""
    hits = corrupted_count(rate, length)
    return comb(length - terms, hits) / comb(length - 1, hits)


def reader_table(rates: list[int], lengths: list[int]) -> pd.DataFrame:
    return pd.DataFrame(
        {"terms": k, "rate": rate, "survival": np.mean([survival(k, rate, n) for n in lengths])}
        for k in READERS
        for rate in rates
    )
