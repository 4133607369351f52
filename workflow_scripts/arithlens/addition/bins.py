"""The bins of carry potential that R² is scored on and that the figures show."""

import numpy as np

BIN_WIDTH = 0.05
# The error rate of a bin with fewer rows is neither scored nor drawn.
FEWEST_IN_BIN = 20


def bin_of(potential: np.ndarray) -> np.ndarray:
    """The centre of each row's bin. The nudge keeps 0.3 out of the bin that ends there."""
    return np.asarray((np.floor(potential / BIN_WIDTH + 1e-9) + 0.5) * BIN_WIDTH)
