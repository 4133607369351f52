"""One test's verdict in one model, from its conditions in each seed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arithlens.spec.claims import Test
from arithlens.verdicts.estimates import Estimate, envelope, lack_draws, mean, non_nan, over_seeds
from arithlens.verdicts.evidence import Conditions

MOST_NAMED = 4


def disagreement(verdicts: Mapping[str, str], what: str) -> str | None:
    """Return a sentence on which verdicts hold and which differ, or None unless both occur."""
    holding, differing = ([k for k, v in verdicts.items() if v == s] for s in ("holds", "differs"))
    if not holding or not differing:
        return None
    return (
        f"Depends on the {what}: of {len(verdicts)}, it passes in {_count_and_names(holding)} and "
        f"fails in {_count_and_names(differing)}."
    )


def _count_and_names(names: list[str]) -> str:
    shown = "; ".join(names[:MOST_NAMED]) + ("; …" if len(names) > MOST_NAMED else "")
    return f"{len(names)} ({shown})"


@dataclass(frozen=True)
class Outcome:
    test: Test
    by_seed: Mapping[int, Conditions]

    @cached_property
    def conditions(self) -> dict[str, Estimate]:
        """Each condition's estimate over the seeds, without the tasks that the model cannot do."""
        seeds = [conditions.estimates for conditions in self.by_seed.values()]
        names = dict.fromkeys(name for seed in seeds for name in seed)
        return {
            name: over_seeds([seed[name] for seed in seeds if name in seed], self.test.limits)
            for name in names
        }

    @cached_property
    def seeds(self) -> dict[int, Estimate]:
        """Each seed's mean over its conditions. NaN means are dropped, unless all are NaN."""
        means = {s: mean([*c.estimates.values()]) for s, c in self.by_seed.items() if c.estimates}
        return {seed: e for seed, e in means.items() if not np.isnan(e.value)} or means

    @property
    def unsolved(self) -> list[str]:
        """The conditions whose task the model cannot do in any seed."""
        names = dict.fromkeys(name for seed in self.by_seed.values() for name in seed.unsolved)
        return [name for name in names if name not in self.conditions]

    @cached_property
    def estimate(self) -> Estimate:
        if not self.conditions:
            return Estimate(np.nan, np.nan, np.nan)
        if self.test.every:
            return envelope(list(self.conditions.values()))
        return over_seeds(list(self.seeds.values()), self.test.limits)

    @property
    def is_conservative(self) -> bool:
        """Whether the interval of a mean over conditions is too wide, because they lack draws."""
        seeds = [list(conditions.estimates.values()) for conditions in self.by_seed.values()]
        return not self.test.every and any(map(lack_draws, seeds))

    def _verdict_of(self, estimate: Estimate) -> str:
        return estimate.verdict(self.test.within, self.test.rises)

    def _combined_verdict(self, whole: Estimate, conditions: Iterable[Estimate]) -> str:
        """Judge a mean, which `depends` if its conditions contradict it or each other."""
        each = {self._verdict_of(condition) for condition in non_nan(list(conditions))}
        if self.test.every:
            return next(
                (v for v in ("differs", "inconclusive", "holds") if v in each), "inconclusive"
            )
        verdict = self._verdict_of(whole)
        return "depends" if {"holds", "differs"} <= each | {verdict} else verdict

    @cached_property
    def seed_verdicts(self) -> dict[int, str]:
        return {
            s: self._combined_verdict(estimate, self.by_seed[s].estimates.values())
            for s, estimate in self.seeds.items()
        }

    @cached_property
    def verdict(self) -> str:
        if not self.conditions:
            return "not testable"
        if {"holds", "differs"} <= {*self.seed_verdicts.values()}:
            return "depends"
        return self._combined_verdict(self.estimate, self.conditions.values())

    @property
    def dependence(self) -> str:
        """A sentence that says what a verdict of `depends` depends on."""
        seeds = {f"seed {seed}": verdict for seed, verdict in self.seed_verdicts.items()}
        conditions = {name: self._verdict_of(e) for name, e in self.conditions.items()}
        otherwise = "Depends on the condition: their mean is in range, and some of them are not."
        return disagreement(seeds, "seed") or disagreement(conditions, "condition") or otherwise

    def rows(self) -> Iterator[dict[str, object]]:
        """Yield a row of `claim_cells.csv` for every condition of every seed."""
        for seed, conditions in self.by_seed.items():
            for name, estimate in (conditions.estimates | conditions.unsolved).items():
                is_tested = name in conditions.estimates
                verdict = self._verdict_of(estimate) if is_tested else "not testable"
                yield {"seed": seed, "cell": name, **estimate.numbers, "verdict": verdict}
