"""95 % intervals for rates that may rest on few rows, where a bootstrap would collapse."""

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964


def wilson(rate: float, size: float) -> tuple[float, float]:
    """Return Wilson's interval for a share `rate` of `size` independent trials."""
    centre = rate + Z**2 / (2 * size)
    half = Z * np.sqrt(rate * (1 - rate) / size + (Z / size) ** 2 / 4)
    low, high = np.array([centre - half, centre + half]) / (1 + Z**2 / size)
    return float(low) if rate > 0 else 0.0, float(high) if rate < 1 else 1.0


def rate_summary(name: str, units: ArrayLike, flags: ArrayLike) -> dict[str, float]:
    """The share of `flags` that are set, in Wilson's interval for the count of distinct `units`."""
    rate = low = high = np.nan
    if n := len(np.unique(units)):
        rate = float(np.mean(np.asarray(flags)))
        low, high = wilson(rate, n)
    return {name: rate, f"{name}_low": low, f"{name}_high": high}


def rate_difference(
    name: str, first: dict[str, float], second: dict[str, float]
) -> dict[str, float]:
    """One `rate_summary` less another, in Newcombe's interval."""
    (a, a_low, a_high), (b, b_low, b_high) = first.values(), second.values()
    return {
        name: a - b,
        f"{name}_low": a - b - float(np.hypot(a - a_low, b_high - b)),
        f"{name}_high": a - b + float(np.hypot(a_high - a, b - b_low)),
    }
