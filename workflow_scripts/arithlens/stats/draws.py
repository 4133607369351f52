"""Encoding an estimate's bootstrap draws as a short string, so that a table can keep them.

A verdict on the mean of several rows needs to know how their errors move together. Rows of one
sample share their resamples, so their draws say that.
"""

from collections.abc import Mapping
from string import ascii_letters

import numpy as np

# The spread of a mean over this many draws is within about 6 % of the truth.
KEPT = 128
# Each letter stands for a standard score. The rounding adds 0.2 % to the variance.
LEVELS = np.linspace(-4, 4, len(ascii_letters))


def standardised(values: np.ndarray) -> np.ndarray | None:
    """Return standard scores, or None if the values do not vary or are not all finite."""
    if not len(values) or not np.isfinite(values).all() or np.ptp(values) < 1e-12:
        return None
    return np.asarray((values - values.mean()) / values.std())


def draw_columns(draws: Mapping[str, np.ndarray], names: str) -> dict[str, str]:
    """Return the column `<name>_draws` for each of `names`. `draws[name][0]` is the estimate."""

    def word(values: np.ndarray) -> str:
        if (scores := standardised(values[1 : 1 + KEPT].astype(float))) is None:
            return ""
        return "".join(ascii_letters[k] for k in abs(scores[:, None] - LEVELS).argmin(1))

    return {f"{name}_draws": word(draws[name]) for name in names.split()}


def read_draws(word: object) -> np.ndarray | None:
    """Return the standard scores in a cell that `draw_columns` wrote, or None for an empty one."""
    if not isinstance(word, str):
        return None
    return standardised(LEVELS[[ascii_letters.index(letter) for letter in word]])
