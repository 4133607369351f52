"""How much of a layer's variance each hypothesis explains, in problems that its fit never saw."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np
import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.shape_designs import BASELINES, CLOCK_RANK, Design, spread
from arithlens.diagnosis.scoring import interior
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row
from arithlens.stats.intervals import summaries, unit_means
from arithlens.stats.seeds import stream

FEWEST_ROWS = 100


def thirds(rows: pd.DataFrame, seed: int) -> list[Design]:
    distinct, index = np.unique(rows.problem, return_inverse=True)
    third = stream(seed, "thirds").permutation(len(distinct))[index] % 3
    return [Design(rows, third == k) for k in range(3)]


def held_out_error(designs: list[Design], misses: Iterable[np.ndarray]) -> np.ndarray:
    """Return the [rows, width] product of a row's errors under the two fits that never saw it.

    A squared error also counts the noise in the fit, which grows with the number of features, so
    that the smallest model would win on pure noise. Two fits' noises are independent, and cancel.
    """
    product = np.ones(1, np.float32)
    for design, miss in zip(designs, misses, strict=True):
        product = product * np.where(design.seen[:, None], 1, miss)
    return product


def layer_rows(designs: list[Design], states: np.ndarray) -> Iterator[Row]:
    """Yield a row per hypothesis. Shares are of the variance that the context leaves."""
    problems = designs[0].rows.problem
    residuals = [design.beyond_context(states) for design in designs]
    unit = spread(np.mean(residuals, axis=0))
    residuals = [(residual / unit).astype(np.float32) for residual in residuals]

    def error(misses: Iterable[np.ndarray]) -> np.ndarray:
        """Return the [2, resamples] error, with dimensions standardised and as they are."""
        left = held_out_error(designs, misses)
        return np.array([unit_means(problems, total) for total in (left.sum(1), left @ unit**2)])

    whole = error(residuals)
    whole[whole <= 0] = np.nan

    @cache
    def share(*hypotheses: str, rank: int | None = None) -> np.ndarray:
        fits = zip(designs, residuals, strict=True)
        left = error(
            residual - design.predict(hypotheses, residual, rank) for design, residual in fits
        )
        return np.asarray(1 - left / whole)

    for hypothesis, baselines in BASELINES.items():
        (explained, unscaled), at_rank = share(hypothesis), share(hypothesis, rank=CLOCK_RANK)[0]
        draws = {
            "explained": explained,
            "unscaled": unscaled,
            "at_rank": at_rank,
            "over_clock": explained - share("clock")[0],
            "over_clock_at_rank": at_rank - share("clock", rank=CLOCK_RANK)[0],
            "unique": share(hypothesis, *baselines)[0] - share(*baselines)[0],
        }
        kept = draw_columns(draws, "over_clock over_clock_at_rank unique")
        yield {"account": hypothesis, "n": len(problems), **summaries(draws), **kept}


def variance_table(
    rows: pd.DataFrame, layers: Iterable[tuple[int, np.ndarray]], seed: int
) -> pd.DataFrame:
    """Fit each layer's [rows, width] states. The table is empty if there are too few rows."""
    if len(rows) < FEWEST_ROWS:
        return pd.DataFrame()
    designs = thirds(rows, seed)
    return pd.DataFrame(
        {"layer": layer, **row} for layer, states in layers for row in layer_rows(designs, states)
    )


def interior_states(stored: Activations) -> tuple[pd.DataFrame, Callable[[int], np.ndarray]]:
    """Return the interior rows that have every layer, and a reader of their residuals."""
    rows = stored.read(f"resid.{stored.notes['layers'][0]}")[0]
    kept = rows.index.isin(interior(rows).index)
    return rows[kept].reset_index(drop=True), lambda layer: stored.read(f"resid.{layer}")[1][kept]
