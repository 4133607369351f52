"""A statistic with its 95 % interval, and how such things are subtracted, averaged and judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtrit

from arithlens.stats.draws import standardised

# Below this sample size a verdict is inconclusive, whatever its interval.
FEWEST = 20
# Below this one, a statistic that rises with its sample may miss its range for that reason alone.
FEWEST_TO_REFUTE = 2000
FIELDS = ["value", "low", "high", "n", "n_train"]
Range = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are NaN for a statistic that has no interval."""

    value: float
    low: float
    high: float
    # The smallest sample, and the smallest training set of a probe, among the rows behind it.
    n: float = np.nan
    n_train: float = np.nan
    # Its bootstrap draws as standard scores, if its table keeps them.
    draws: np.ndarray | None = field(default=None, compare=False)

    @property
    def numbers(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in FIELDS}

    @property
    def span(self) -> Range:
        """The interval, or the value twice if there is none."""
        has_interval = not np.isnan([self.low, self.high]).all()
        return (self.low, self.high) if has_interval else (self.value, self.value)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Paired by their draws if both have any, and otherwise as if they were independent."""
        value, correlation, draws = self.value - other.value, 0.0, None
        if self.draws is not None and other.draws is not None:
            correlation = float(np.mean(self.draws * other.draws))
            draws = standardised(_deviations(self) - _deviations(other))

        def joined(a: float, b: float) -> float:
            paired = 2 * correlation * a * b if np.isfinite([a, b]).all() else 0
            return float(np.sqrt(np.maximum(a**2 + b**2 - paired, 0)))

        below = joined(self.value - self.low, other.high - other.value)
        above = joined(self.high - self.value, other.value - other.low)
        n, n_train = _fewest([self, other])
        return Estimate(value, value - below, value + above, n, n_train, draws)

    def may_rise_into(self, within: Range) -> bool:
        """It is short of the range on a small sample. A probe's sample is its training set."""
        size = self.n if np.isnan(self.n_train) else self.n_train
        return self.value < within[0] and size < FEWEST_TO_REFUTE

    def verdict(self, within: Range, rises: bool = False) -> str:
        if self.n < FEWEST or (rises and self.may_rise_into(within)):
            return "inconclusive"
        low, high = self.span
        if high < within[0] or low > within[1]:
            return "differs"
        # A range from zero to one or beyond asks for a sign, which touching zero does not show.
        signless = max(map(abs, within)) >= 1 and (within[0] == low == 0 or within[1] == high == 0)
        return "holds" if within[0] <= low <= high <= within[1] and not signless else "inconclusive"

    def falls_short_of(self, value: float, within: Range) -> bool:
        """Whether it is out of the range, with an interval under half way from there to `value`.

        A range that asks for a sign ends at no effect (0, or 1 for a ratio). A null lies on either
        side of that by chance, so there its interval need only reach the end.
        """
        (low, high), (least, most) = self.span, within
        asks_for_sign = 0 in within or within == (1, np.inf)
        nearest = (low, high) if asks_for_sign else (self.value, self.value)
        from_below = nearest[0] <= least and high < (least + value) / 2
        from_above = nearest[1] >= most and low > (most + value) / 2
        return not self.n < FEWEST and (from_below or from_above)


def _fewest(estimates: Sequence[Estimate]) -> Range:
    n, n_train = np.fmin.reduce([(own.n, own.n_train) for own in estimates])
    return n, n_train


def _deviations(estimate: Estimate) -> np.ndarray:
    """Its draws less its value, in units in which their standard deviation is its width."""
    return np.asarray((estimate.high - estimate.low) * np.asarray(estimate.draws))


def known(estimates: Sequence[Estimate]) -> list[Estimate]:
    return [own for own in estimates if not np.isnan(own.value)]


def _mean_of_bounds(estimates: Sequence[Estimate]) -> Estimate:
    """The mean's interval if the errors of all moved as one, and too wide for it otherwise."""
    if not (valued := known(estimates)):
        return Estimate(np.nan, np.nan, np.nan, *_fewest(estimates))
    value, low, high = np.mean([(own.value, own.low, own.high) for own in valued], axis=0)
    return Estimate(value, low, high, *_fewest(valued))


def lack_draws(estimates: Sequence[Estimate]) -> bool:
    """Whether several have an interval with a width, and some of those no draws."""
    varying = [own for own in known(estimates) if own.high > own.low]
    return len(varying) > 1 and any(own.draws is None for own in varying)


def mean(estimates: Sequence[Estimate]) -> Estimate:
    """Return the mean of those that have a value, formed anew in each resample.

    The mean of their bounds is narrowed by as much as their errors cancel in those resamples. If
    they `lack_draws`, it stays as it is.
    """
    middle = _mean_of_bounds(estimates)
    varying = [own for own in known(estimates) if own.high > own.low]
    if len(varying) < 2 or lack_draws(varying) or not np.isfinite(middle.high - middle.low):
        return middle
    kept = np.sum([*map(_deviations, varying)], 0).std() / sum(e.high - e.low for e in varying)
    low, high = middle.value + kept * (np.array([middle.low, middle.high]) - middle.value)
    return replace(middle, low=low, high=high)


def envelope(estimates: Sequence[Estimate]) -> Estimate:
    """Their mean, with an interval that holds all of theirs."""
    middle, valued = _mean_of_bounds(estimates), known(estimates) or estimates
    return replace(middle, low=min(e.low for e in valued), high=max(e.high for e in valued))


def over_seeds(estimates: Sequence[Estimate], limits: Range) -> Estimate:
    """Student's interval with the seed as the unit, cut at the statistic's `limits`.

    All seeds meet the same prompts, so the prompts' own sampling error does not show in their
    spread. The interval is therefore never narrower than the mean of the seeds' own.
    """
    middle, values = _mean_of_bounds(estimates), np.array([own.value for own in known(estimates)])
    if len(values) < 2:
        return middle
    if not np.isfinite(values).all():
        return replace(middle, low=np.fmin(values.min(), middle.low), high=values.max())
    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    low, high = np.clip(middle.value + np.array([-half, half]), *limits)
    return replace(middle, low=np.fmin(middle.low, low), high=np.fmax(middle.high, high))
