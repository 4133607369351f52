"""Fitting an explanation to random sums of one shape, and asking the new ones that it writes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from arithlens.arithmetic.problems import natural_problems
from arithlens.diagnosis.asking.self_test import predicted_and_observed
from arithlens.diagnosis.conditions.new_problems import (
    Shape,
    by_risk,
    candidates,
    identity,
    pool_size,
)
from arithlens.diagnosis.explanation import Explanation, explain_errors
from arithlens.diagnosis.reading.problems import Problem, read_problem
from arithlens.diagnosis.reading.responses import read_responses
from arithlens.errors import InputError
from arithlens.settings.hard_problems import EASY, HARD, RANDOM, HardProblems
from arithlens.stats.seeds import derive_seed, stream

Ask = Callable[[Sequence[str]], Sequence[str]]


def _random(test: HardProblems, count: int, seed: int) -> list[Problem]:
    drawn = natural_problems(test.operands, test.digits, count, seed, test.operation).tolist()
    return [problem for problem in map(read_problem, drawn) if isinstance(problem, Problem)]


def statuses(problems: Sequence[str], ask: Ask) -> list[str]:
    return read_responses(problems, ask(problems), None, None).statuses()


@dataclass(frozen=True)
class Forecast:
    """A frozen explanation, the problems that it was `fitted` to, and `fresh` random ones."""

    test: HardProblems
    seed: int
    found: Explanation
    fitted: list[Problem]
    fresh: list[Problem]

    @classmethod
    def fit(cls, test: HardProblems, ask: Ask, seed: int) -> "Forecast":
        drawn = _random(test, test.problems + test.fresh, derive_seed(seed, "forecast"))
        texts = [problem.text for problem in drawn[: test.problems]]
        found = explain_errors(texts, ask(texts))
        if len(found.unreadable) == len(texts):
            first = found.responses.texts[0][-200:]
            raise InputError(f"No reply has an answer; the first is {first!r}. Change the prompt.")
        return cls(test, seed, found, drawn[: test.problems], drawn[test.problems :])

    def _by_risk(self, wanted: int, purpose: object) -> list[tuple[str, float]]:
        """Return new problems and their risks, hardest first, to pick the `wanted` number from."""
        shapes, rng = Counter(map(Shape.of, self.fitted)), stream(self.seed, "forecast", purpose)
        pool = candidates(shapes, pool_size(wanted), [*self.fitted, *self.fresh], rng)
        return [(problem.text, risk) for problem, risk in by_risk(self.found.risk_model, pool)]

    def tested(self, ask: Ask) -> pd.DataFrame:
        """Return each new problem's `kind`, `expression`, `risk` and `status`."""
        ranked, size = self._by_risk(self.test.tested, "tested"), self.test.tested
        texts = [problem.text for problem in self.fresh]
        fresh = list(zip(texts, self.found.risk(texts), strict=True))
        kinds = {HARD: ranked[:size], RANDOM: fresh, EASY: ranked[-size:]}
        rows = [(kind, *scored) for kind, problems in kinds.items() for scored in problems]
        table = pd.DataFrame(rows, columns=["kind", "expression", "risk"])
        return table.assign(status=statuses(table.expression.tolist(), ask))

    def training_sets(self) -> pd.DataFrame:
        """Return each seed's own hard and random problems, of which none is among the fresh."""
        rows, fresh = [], set(map(identity, self.fresh))
        size, seeds = (tuning.problems, tuning.seeds) if (tuning := self.test.tuning) else (0, [])
        for seed in seeds:
            drawn = _random(self.test, size + len(fresh), derive_seed(self.seed, "training", seed))
            sets = {
                HARD: [text for text, _ in self._by_risk(size, seed)],
                RANDOM: [problem.text for problem in drawn if identity(problem) not in fresh],
            }
            rows += [(kind, seed, text) for kind, texts in sets.items() for text in texts[:size]]
        return pd.DataFrame(rows, columns=["trained_on", "seed", "expression"])


def prediction_table(tested: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        predicted_and_observed(str(kind), rows.risk.to_numpy(), rows.status.tolist())
        for kind, rows in tested.groupby("kind", sort=False)
    )
