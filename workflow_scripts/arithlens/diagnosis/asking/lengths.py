"""The length at which a model starts to fail, as a posterior over rising curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, softmax

# Each curve rises from FLOOR to a ceiling. Its width is a share of the range of lengths.
FLOOR, CEILINGS = 0.005, (0.02, 0.06, 0.15, 0.3, 0.55, 0.8, 0.97)
WIDTHS, MIDPOINTS = (0.01, 0.04, 0.12), 60
# A model has started to fail at this rate, or at this share of its highest one.
FAILING_RATE, FAILING_SHARE = 0.35, 0.7
# Above this rate, most wrong answers have several faults and show no cause.
SATURATED = 0.75


@dataclass(frozen=True)
class Onset:
    """Each curve's `rates` [curves, lengths], its `start` among the lengths, and its `weight`."""

    lengths: range
    rates: np.ndarray
    start: np.ndarray
    weight: np.ndarray
    has_failed: bool

    @classmethod
    def fit(cls, lengths: range, asked: Sequence[int], failed: Sequence[bool]) -> "Onset":
        """Weigh the curves by which answers `failed`, at the lengths that were `asked`."""
        place = np.linspace(0, 1, len(lengths))
        curves = product(CEILINGS, WIDTHS, np.linspace(-0.15, 1.05, MIDPOINTS))
        rates = np.array([FLOOR + top * expit((place - mid) / width) for top, width, mid in curves])
        failing = np.minimum(FAILING_RATE, FAILING_SHARE * rates[:, -1:])
        at = np.array(asked, int) - lengths[0]
        counts = np.bincount(2 * at + np.array(failed, int), minlength=2 * len(lengths))
        likelihood = np.log(1 - rates) @ counts[::2] + np.log(rates) @ counts[1::2]
        return cls(lengths, rates, (rates >= failing).argmax(1), softmax(likelihood), any(failed))

    def _quantile(self, share: float) -> int:
        chances = np.bincount(self.start, self.weight, len(self.lengths))
        return int(np.searchsorted(chances.cumsum(), share))

    def next_lengths(self, count: int, rng: np.random.Generator) -> list[int]:
        """Return lengths to ask at: where a likely curve starts or just before, or the longest."""
        if not self.has_failed:
            return [self.lengths[-1]] * count
        starts = rng.choice(self.start, count, p=self.weight) - (rng.random(count) < 1 / 3)
        return [self.lengths[max(0, start)] for start in starts]

    @property
    def focus(self) -> range:
        """Three lengths round the start. In doubt they are longer, since errors are needed."""
        middle = self._quantile(0.7) if self.has_failed else len(self.lengths)
        first = max(0, min(middle - 1, len(self.lengths) - 3))
        return self.lengths[first : first + 3]

    @property
    def telling(self) -> range:
        """The `focus`, and the longer lengths at which the model still gets many problems right."""
        unsaturated = int((self.weight @ self.rates < SATURATED).sum())
        return range(self.focus[0], max(self.focus.stop, self.lengths[0] + unsaturated))
