"""Intervals that also cover the random start of an MLP probe.

A bootstrap over problems holds the probe fixed. So the probe is fitted again from other seeds, and
the spread of those fits is added to the first one's interval.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from scipy.special import stdtrit

from arithlens.addition.probing.probe import Fit, Labelled, Probe
from arithlens.stats.seeds import derive_seed

# A statistic by name: its estimate, then its value in each resample of the problems.
Draws = Mapping[str, np.ndarray]


class SeededFit(Protocol):
    def __call__(self, training: Labelled, validation: Labelled, *, seed: int = ...) -> Probe: ...


def with_refits(fit: SeededFit, count: int, seed: int) -> list[Fit]:
    """Return `fit`, and then the same from other seeds: `count` in all."""
    return [fit, *(partial(fit, seed=derive_seed(seed, "refit", k)) for k in range(1, count))]


def fit_margin(*probes: Sequence[np.ndarray]) -> float:
    """Return the 95 % margin that the random start adds to a score, from several fits' draws.

    A probe's fits meet the same problems and resamples. They differ partly by sampling noise on
    those problems, which the bootstrap has counted already, so that part of their variance is taken
    off. The variances of several `probes` are pooled.
    """
    squares, freedom = 0.0, 0
    for draws in probes:
        fits = np.array([fit for fit in draws if not np.isnan(fit[0])])
        if len(fits) > 1:
            shifts = fits[:, 1:] - fits[:, :1]
            shifts = shifts[:, ~np.isnan(shifts).any(0)]
            sampling = shifts.var(0, ddof=1).mean() if shifts.size else 0.0
            squares += (len(fits) - 1) * (fits[:, 0].var(ddof=1) - sampling)
            freedom += len(fits) - 1
    return float(stdtrit(freedom, 0.975) * np.sqrt(squares / freedom)) if squares > 0 else 0.0


def wider_interval(
    row: Mapping[str, object], name: str, margin: float, least: float = 0
) -> dict[str, float]:
    """Return the row's interval of `name` with `margin` added in quadrature, from `least` to 1."""
    value, low, high = np.array([row[name + end] for end in ("", "_low", "_high")], float)
    ends = value - np.hypot(value - low, margin), value + np.hypot(high - value, margin)
    low, high = np.clip(ends, least, 1) if margin else (low, high)
    return {f"{name}_low": float(low), f"{name}_high": float(high)}


def widened(
    row: Mapping[str, object], fits: Sequence[Draws], least: Mapping[str, float] | None = None
) -> dict[str, object]:
    """Return `row` with each statistic's `fit_margin` in its interval, and the number of `fits`.

    `least` has the lower end of each statistic that can be below 0.
    """
    result = {**row, "fits": len(fits)}
    for name in fits[0]:
        margin = fit_margin([draws[name] for draws in fits])
        result |= wider_interval(row, name, margin, (least or {}).get(name, 0))
    return result
