"""A statistic with its 95 % interval, and how estimates are subtracted, averaged and judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtrit

from arithlens.stats.draws import standardised

# Below this sample size a verdict is inconclusive, whatever its interval.
MIN_SAMPLE = 20
# Below this one, a statistic that rises with its sample may miss its range for that reason alone.
MIN_SAMPLE_TO_REFUTE = 2000
FIELDS = ["value", "low", "high", "n", "n_train"]
Range = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A value and its interval. `low` and `high` are NaN for a statistic that has no interval."""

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
        """Subtract, paired by the bootstrap draws if both have any, and else as independent."""
        value, correlation, draws = self.value - other.value, 0.0, None
        if self.draws is not None and other.draws is not None:
            correlation = float(np.mean(self.draws * other.draws))
            draws = standardised(_deviations(self) - _deviations(other))

        def joined(a: float, b: float) -> float:
            paired = 2 * correlation * a * b if np.isfinite([a, b]).all() else 0
            return float(np.sqrt(np.maximum(a**2 + b**2 - paired, 0)))

        below = joined(self.value - self.low, other.high - other.value)
        above = joined(self.high - self.value, other.value - other.low)
        n, n_train = _smallest_samples([self, other])
        return Estimate(value, value - below, value + above, n, n_train, draws)

    def may_rise_into(self, within: Range) -> bool:
        """Return whether it is below the range on a small sample (a probe's training set)."""
        size = self.n if np.isnan(self.n_train) else self.n_train
        return self.value < within[0] and size < MIN_SAMPLE_TO_REFUTE

    def verdict(self, within: Range, rises: bool = False) -> str:
        """Return `holds` if the interval is `within` the range, and `differs` if it is outside."""
        if self.n < MIN_SAMPLE or (rises and self.may_rise_into(within)):
            return "inconclusive"
        low, high = self.span
        if high < within[0] or low > within[1]:
            return "differs"
        # A range from zero to one or beyond asks for a sign, which touching zero does not show.
        signless = max(map(abs, within)) >= 1 and (within[0] == low == 0 or within[1] == high == 0)
        return "holds" if within[0] <= low <= high <= within[1] and not signless else "inconclusive"

    def falls_short_of(self, value: float, within: Range) -> bool:
        """Return whether it is out of range, and its interval stops short of halfway to `value`.

        A range that asks for a sign ends at no effect (0, or 1 for a ratio). A null lies on either
        side of that by chance, so there its interval need only reach the end.
        """
        (low, high), (least, most) = self.span, within
        asks_for_sign = 0 in within or within == (1, np.inf)
        nearest = (low, high) if asks_for_sign else (self.value, self.value)
        from_below = nearest[0] <= least and high < (least + value) / 2
        from_above = nearest[1] >= most and low > (most + value) / 2
        return not self.n < MIN_SAMPLE and (from_below or from_above)


def _smallest_samples(estimates: Sequence[Estimate]) -> Range:
    n, n_train = np.fmin.reduce([(estimate.n, estimate.n_train) for estimate in estimates])
    return n, n_train


def _deviations(estimate: Estimate) -> np.ndarray:
    """Return its draws less its value, scaled to a standard deviation of the interval's width."""
    return np.asarray((estimate.high - estimate.low) * np.asarray(estimate.draws))


def non_nan(estimates: Sequence[Estimate]) -> list[Estimate]:
    return [estimate for estimate in estimates if not np.isnan(estimate.value)]


def _with_width(estimates: Sequence[Estimate]) -> list[Estimate]:
    return [estimate for estimate in non_nan(estimates) if estimate.high > estimate.low]


def _mean_of_bounds(estimates: Sequence[Estimate]) -> Estimate:
    """Average the values and the bounds, which is too wide unless all errors move together."""
    if not (valued := non_nan(estimates)):
        return Estimate(np.nan, np.nan, np.nan, *_smallest_samples(estimates))
    value, low, high = np.mean([(e.value, e.low, e.high) for e in valued], axis=0)
    return Estimate(value, low, high, *_smallest_samples(valued))


def lack_draws(estimates: Sequence[Estimate]) -> bool:
    """Return whether several estimates have an interval with a width, and some lack draws."""
    varying = _with_width(estimates)
    return len(varying) > 1 and any(estimate.draws is None for estimate in varying)


def mean(estimates: Sequence[Estimate]) -> Estimate:
    """Return the mean of those that have a value, formed anew in each resample.

    The mean of their bounds is narrowed by as much as their errors cancel in those resamples. If
    they `lack_draws`, it stays as it is.
    """
    middle = _mean_of_bounds(estimates)
    varying = _with_width(estimates)
    if len(varying) < 2 or lack_draws(varying) or not np.isfinite(middle.high - middle.low):
        return middle
    kept = np.sum([*map(_deviations, varying)], 0).std() / sum(e.high - e.low for e in varying)
    low, high = middle.value + kept * (np.array([middle.low, middle.high]) - middle.value)
    return replace(middle, low=low, high=high)


def envelope(estimates: Sequence[Estimate]) -> Estimate:
    """Return the mean of the estimates, with an interval that contains all of theirs."""
    middle, valued = _mean_of_bounds(estimates), non_nan(estimates) or estimates
    return replace(middle, low=min(e.low for e in valued), high=max(e.high for e in valued))


def over_seeds(estimates: Sequence[Estimate], limits: Range) -> Estimate:
    """Return the mean over seeds with Student's interval, cut at the statistic's `limits`.

    All seeds meet the same prompts, so the prompts' sampling error does not show in their spread.
    The interval is therefore never narrower than the mean of the seeds' intervals.
    """
    middle = _mean_of_bounds(estimates)
    values = np.array([estimate.value for estimate in non_nan(estimates)])
    if len(values) < 2:
        return middle
    if not np.isfinite(values).all():
        return replace(middle, low=np.fmin(values.min(), middle.low), high=values.max())
    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    low, high = np.clip(middle.value + np.array([-half, half]), *limits)
    return replace(middle, low=np.fmin(middle.low, low), high=np.fmax(middle.high, high))
