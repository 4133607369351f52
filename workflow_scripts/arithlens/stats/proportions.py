"""95 % intervals for rates that may rest on few rows, where a bootstrap would collapse."""

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964


def interval_columns(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def wilson(rate: float, size: float) -> tuple[float, float]:
    """Return Wilson's interval for a share `rate` of `size` independent trials."""
    centre = rate + Z**2 / (2 * size)
    half = Z * np.sqrt(rate * (1 - rate) / size + (Z / size) ** 2 / 4)
    low, high = np.array([centre - half, centre + half]) / (1 + Z**2 / size)
    return float(low) if rate > 0 else 0.0, float(high) if rate < 1 else 1.0


def rate_summary(name: str, units: ArrayLike, flags: ArrayLike) -> dict[str, float]:
    """Return the share of `flags` that are set, with Wilson's interval for the distinct `units`."""
    rate = low = high = np.nan
    if n := len(np.unique(units)):
        rate = float(np.mean(np.asarray(flags)))
        low, high = wilson(rate, n)
    return interval_columns(name, rate, low, high)


def rate_difference(
    name: str, first: dict[str, float], second: dict[str, float]
) -> dict[str, float]:
    """Return one `rate_summary` minus another, with Newcombe's interval."""
    (a, a_low, a_high), (b, b_low, b_high) = first.values(), second.values()
    below, above = float(np.hypot(a - a_low, b_high - b)), float(np.hypot(a_high - a, b - b_low))
    return interval_columns(name, a - b, a - b - below, a - b + above)
