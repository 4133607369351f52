"""A statistic with its 95 % interval, and how such things are subtracted, averaged and judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

# Below this sample size a verdict is inconclusive, whatever its interval.
FEWEST = 20
# Below this one, a statistic that rises with its sample may miss its range for that reason alone.
FEWEST_TO_REFUTE = 2000


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are NaN for a statistic that has no interval."""

    value: float
    low: float
    high: float
    # The smallest sample, and the smallest training set of a probe, among the rows behind it.
    n: float = np.nan
    n_train: float = np.nan

    def __sub__(self, other: "Estimate") -> "Estimate":
        """As if the two were independent, which is cautious for the paired ones."""
        value = self.value - other.value
        below = np.hypot(self.value - self.low, other.high - other.value)
        above = np.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above, *_fewest([self, other]))

    def may_rise_into(self, within: tuple[float, float]) -> bool:
        """It is short of the range on a small sample. A probe's sample is its training set."""
        size = self.n if np.isnan(self.n_train) else self.n_train
        return self.value < within[0] and size < FEWEST_TO_REFUTE

    def verdict(self, within: tuple[float, float], rises: bool = False) -> str:
        if self.n < FEWEST or (rises and self.may_rise_into(within)):
            return "inconclusive"
        has_interval = not np.isnan([self.low, self.high]).all()
        low, high = (self.low, self.high) if has_interval else (self.value, self.value)
        if high < within[0] or low > within[1]:
            return "differs"
        # A range from zero to one or beyond asks for a sign, which touching zero does not show.
        signless = max(map(abs, within)) >= 1 and (within[0] == low == 0 or within[1] == high == 0)
        return "holds" if within[0] <= low <= high <= within[1] and not signless else "inconclusive"


def _fewest(estimates: Sequence[Estimate]) -> list[float]:
    return list(np.fmin.reduce([(own.n, own.n_train) for own in estimates]))


def known(estimates: Sequence[Estimate]) -> list[Estimate]:
    return [own for own in estimates if not np.isnan(own.value)]


def mean(estimates: Sequence[Estimate]) -> Estimate:
    """Of those that have a value. The bounds are averaged too, which is cautious."""
    if not (valued := known(estimates)):
        return Estimate(np.nan, np.nan, np.nan, *_fewest(estimates))
    value, low, high = np.mean([(own.value, own.low, own.high) for own in valued], axis=0)
    return Estimate(value, low, high, *_fewest(valued))


def envelope(estimates: Sequence[Estimate]) -> Estimate:
    """Their mean, with an interval that holds all of theirs."""
    middle, valued = mean(estimates), known(estimates) or estimates
    return replace(middle, low=min(e.low for e in valued), high=max(e.high for e in valued))


def _limits(within: tuple[float, float], estimates: Sequence[Estimate]) -> tuple[float, float]:
    """Those ends of a range that a share or a correlation cannot pass, if no estimate does."""
    (low, high), reach = within, [x for own in estimates for x in (own.value, own.low, own.high)]
    is_least = (low == -1 or (low == 0 and high < 1)) and np.nanmin(reach) >= low
    return low if is_least else -np.inf, 1 if high == 1 and np.nanmax(reach) <= 1 else np.inf


def over_seeds(estimates: Sequence[Estimate], within: tuple[float, float]) -> Estimate:
    """Student's interval with the seed as the unit.

    All seeds meet the same prompts, so the prompts' own sampling error does not show in their
    spread. The interval is therefore never narrower than the mean of the seeds' own. It ends
    where the statistic does, or shares near 1 could never lie `within` a range that ends there.
    """
    middle, values = mean(estimates), np.array([own.value for own in known(estimates)])
    if len(values) < 2:
        return middle
    if not np.isfinite(values).all():
        return replace(middle, low=np.fmin(values.min(), middle.low), high=values.max())
    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    low, high = np.clip(middle.value + np.array([-half, half]), *_limits(within, estimates))
    return replace(middle, low=np.fmin(middle.low, low), high=np.fmax(middle.high, high))
