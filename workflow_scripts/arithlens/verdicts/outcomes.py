"""One test's verdict in one model, from its cells in each seed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arithlens.spec.claims import Test
from arithlens.verdicts.estimates import Estimate, envelope, known, lack_draws, mean, over_seeds
from arithlens.verdicts.evidence import Cells

MOST_NAMED = 4


def split(verdicts: Mapping[str, str], what: str) -> str | None:
    """If some hold and some differ, a sentence that says which."""
    holding, differing = ([k for k, v in verdicts.items() if v == s] for s in ("holds", "differs"))
    if not holding or not differing:
        return None
    return (
        f"Depends on the {what}: of {len(verdicts)}, it holds in {_named(holding)} and differs in "
        f"{_named(differing)}."
    )


def _named(names: list[str]) -> str:
    shown = "; ".join(names[:MOST_NAMED]) + "; …" * (len(names) > MOST_NAMED)
    return f"{len(names)} ({shown})"


@dataclass(frozen=True)
class Outcome:
    test: Test
    by_seed: Mapping[int, Cells]

    @cached_property
    def cells(self) -> dict[str, Estimate]:
        """Each over its seeds, short of those at the floor."""
        each = [cells.estimates for cells in self.by_seed.values()]
        names = dict.fromkeys(name for own in each for name in own)
        return {
            name: over_seeds([own[name] for own in each if name in own], self.test.limits)
            for name in names
        }

    @cached_property
    def seeds(self) -> dict[int, Estimate]:
        """Each over its cells. A seed that gave no value is left out, unless none gave one."""
        means = {s: mean([*c.estimates.values()]) for s, c in self.by_seed.items() if c.estimates}
        return {seed: own for seed, own in means.items() if not np.isnan(own.value)} or means

    @property
    def at_floor(self) -> list[str]:
        names = dict.fromkeys(name for cells in self.by_seed.values() for name in cells.at_floor)
        return [name for name in names if name not in self.cells]

    @cached_property
    def estimate(self) -> Estimate:
        if not self.cells:
            return Estimate(np.nan, np.nan, np.nan)
        if self.test.every:
            return envelope(list(self.cells.values()))
        return over_seeds(list(self.seeds.values()), self.test.limits)

    @property
    def is_cautious(self) -> bool:
        """Whether the interval of a mean over cells is too wide, for want of their draws."""
        seeds = [list(cells.estimates.values()) for cells in self.by_seed.values()]
        return not self.test.every and any(map(lack_draws, seeds))

    def _judged(self, estimate: Estimate) -> str:
        return estimate.verdict(self.test.within, self.test.rises)

    def _of(self, whole: Estimate, cells: Iterable[Estimate]) -> str:
        """A mean may not stand for cells that disagree with it or with each other."""
        each = {self._judged(cell) for cell in known(list(cells))}
        if self.test.every:
            return next(
                (v for v in ("differs", "inconclusive", "holds") if v in each), "inconclusive"
            )
        verdict = self._judged(whole)
        return "depends" if {"holds", "differs"} <= each | {verdict} else verdict

    @cached_property
    def seed_verdicts(self) -> dict[int, str]:
        return {
            s: self._of(own, self.by_seed[s].estimates.values()) for s, own in self.seeds.items()
        }

    @cached_property
    def verdict(self) -> str:
        if not self.cells:
            return "not testable"
        if {"holds", "differs"} <= {*self.seed_verdicts.values()}:
            return "depends"
        return self._of(self.estimate, self.cells.values())

    @property
    def dependence(self) -> str:
        """What a verdict of `depends` depends on."""
        seeds = {f"seed {seed}": own for seed, own in self.seed_verdicts.items()}
        cells = {name: self._judged(own) for name, own in self.cells.items()}
        otherwise = "Depends on the cell: their mean is in range, and some of them are not."
        return split(seeds, "seed") or split(cells, "cell") or otherwise

    def rows(self) -> Iterator[dict[str, object]]:
        """Every cell of every seed."""
        for seed, cells in self.by_seed.items():
            for name, own in (cells.estimates | cells.at_floor).items():
                verdict = self._judged(own) if name in cells.estimates else None
                yield {
                    "seed": seed,
                    "cell": name,
                    **own.numbers,
                    "verdict": verdict or "not testable",
                }
