"""Replacing some of a sequence's terms. The last term is always left alone."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from arithlens.errors import InputError
from arithlens.io.plugins import load_function
from arithlens.stats.seeds import stream

# (terms, indices of those to replace, cap, random generator) -> one replacement per index
Regime = Callable[[np.ndarray, np.ndarray, int, np.random.Generator], np.ndarray]


def zero(terms: np.ndarray, chosen: np.ndarray, cap: int, rng: np.random.Generator) -> np.ndarray:
    return np.zeros(len(chosen), dtype=int)


def in_range(
    terms: np.ndarray, chosen: np.ndarray, cap: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw uniformly from the integers strictly between the extremes, other than the true term."""
    low, high, truth = terms.min(), terms.max(), terms[chosen]
    inside = (low < truth) & (truth < high)
    draws = rng.integers(low + 1, high - inside)
    return draws + (inside & (draws >= truth))


def out_of_range(
    terms: np.ndarray, chosen: np.ndarray, cap: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw uniformly from [0, cap] outside the sequence's range. The target always lies there."""
    low, width = terms.min(), terms.max() - terms.min() + 1
    draws = rng.integers(cap + 1 - width, size=len(chosen))
    return draws + width * (draws >= low)


BUILT_IN: dict[str, Regime] = {"zero": zero, "in_range": in_range, "out_of_range": out_of_range}


def corrupted_count(rate: int, length: int) -> int:
    return -(-rate * length // 100)


def regime_named(name: str, custom: str | None) -> Regime:
    return load_function(custom) if custom else BUILT_IN[name]


def corrupt(
    terms: np.ndarray, rate: int, regime: Regime, cap: int, rng: np.random.Generator
) -> np.ndarray:
    chosen = rng.permutation(len(terms) - 1)[: corrupted_count(rate, len(terms))]
    return replace_terms(terms, chosen, regime, cap, rng)


def replace_terms(
    terms: np.ndarray, chosen: np.ndarray, regime: Regime, cap: int, rng: np.random.Generator
) -> np.ndarray:
    shown = terms.copy()
    if len(chosen):
        values = np.asarray(regime(terms.copy(), chosen, cap, rng))
        usable = values.shape == chosen.shape and values.dtype.kind in "iu"
        if not usable or values.min() < 0 or values.max() > cap:
            raise InputError(
                f"The regime {regime.__name__} must return one integer from 0 to {cap} for each "
                f"of the {len(chosen)} chosen terms, and it returned {values!r}."
            )
        shown[chosen] = values
    return shown


def corruption_sweep(
    sequences: pd.DataFrame, name: str, regime: Regime, rates: Sequence[int], cap: int, seed: int
) -> pd.DataFrame:
    """Return each sequence at each rate, with the corrupted terms `shown` beside the `clean`.

    The stream leaves out the regime, so all regimes corrupt the same positions.
    """
    sweep = sequences.merge(pd.DataFrame({"regime": name, "rate": rates}), how="cross")
    rows = sweep[["clean", "family", "item", "rate"]].itertuples(index=False)
    shown = [
        corrupt(clean, rate, regime, cap, stream(seed, "corruption", family, item, rate))
        for clean, family, item, rate in rows
    ]
    return sweep.assign(shown=shown)
