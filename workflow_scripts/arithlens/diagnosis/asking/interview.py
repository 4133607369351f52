"""An adaptive run: look for faults, find the lengths that fail, take a sample, test the result.

Every choice follows from the seed and the replies so far. So a run that is started again asks the
same problems, and finds their replies in its log.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from arithlens.diagnosis.asking.choosing import highest, likely_to_show_a_fault
from arithlens.diagnosis.asking.lengths import Onset
from arithlens.diagnosis.asking.reply_log import ReplyLog
from arithlens.diagnosis.asking.respondent import Completion
from arithlens.diagnosis.asking.self_test import SelfTest, predicted_and_observed
from arithlens.diagnosis.asking.space import Item, Space, groups_of
from arithlens.diagnosis.conditions.new_problems import Shape, hard_and_easy, identity, pool_size
from arithlens.diagnosis.explanation import Explanation, explain
from arithlens.diagnosis.headline import IF_NO_ANSWER
from arithlens.diagnosis.reading.replies import Reply, read_reply
from arithlens.diagnosis.reading.responses import Responses
from arithlens.errors import InputError
from arithlens.settings.hard_problems import EASY, HARD
from arithlens.stats.seeds import stream

FEWEST_REQUESTS, MOST_REQUESTS = 100, 50_000
SEARCH, LENGTHS, SAMPLE = "looking for faults", "finding the lengths", "a random sample"
SEPARATING, TEST = "telling explanations apart", "the self-test"
# The share of the budget that may have been spent by the end of each stage.
SPENT_BY = {SEARCH: 0.12, LENGTHS: 0.2, SAMPLE: 0.65, SEPARATING: 0.8, TEST: 1.0}
# A round has this share of the problems so far, but no fewer and no more than these.
GROWTH, SMALLEST_ROUND, LARGEST_ROUND = 0.25, 4, 500
CANDIDATES_EACH = 40
# A run ends if so many first replies all lack an answer.
MOST_UNANSWERED = 8


@dataclass(frozen=True)
class Asked:
    item: Item
    stage: str
    text: Completion
    reply: Reply
    line: int

    @property
    def has_failed(self) -> bool:
        """Whether the answer is wrong, or there is none."""
        return self.reply.value != self.item.problem.truth


@dataclass
class Interview:
    """`run` asks up to `budget` problems. `on_round` is told the stage before each round."""

    log: ReplyLog
    space: Space
    budget: int
    seed: int = 0
    on_round: Callable[[str], object] = lambda stage: None
    asked: list[Asked] = field(default_factory=list)

    def run(self) -> tuple[Explanation, SelfTest]:
        self.look_for_faults(SEARCH)
        self._find_lengths()
        # These are drawn with no regard to what was asked before, so that their rates are unbiased.
        self._ask(self.space.draw(self.focus, self._left(SAMPLE), self._rng(SAMPLE)), SAMPLE)
        self._separate(self._explained())
        found = self._explained()
        return found, self._test(found)

    def look_for_faults(self, stage: str) -> None:
        rng = self._rng(stage)
        if not self.asked:
            self._ask_at(self._spread(SMALLEST_ROUND + 1)[1:], stage, rng)
        while (size := self._round(stage)) and (
            pool := self._candidates(self.telling, CANDIDATES_EACH * size, rng)
        ):
            items, values = [a.item for a in self.asked], [a.reply.value for a in self.asked]
            self._ask(likely_to_show_a_fault(items, values, pool, size, rng), stage)

    def _find_lengths(self) -> None:
        """Find where random problems start to fail. Chosen ones do so sooner."""
        rng = self._rng(LENGTHS)
        self._ask_at(self._spread(self._left(LENGTHS) // 4), LENGTHS, rng)
        while size := self._round(LENGTHS):
            self._ask_at(self._onset(self.of_stage(LENGTHS)).next_lengths(size, rng), LENGTHS, rng)

    def of_stage(self, *stages: str) -> list[Asked]:
        return [asked for asked in self.asked if asked.stage in stages]

    @property
    def focus(self) -> range:
        """The lengths of the random sample."""
        return self._onset(self.of_stage(LENGTHS)).focus

    @property
    def telling(self) -> range:
        """The lengths at which faults are looked for."""
        return self._onset(self.asked).telling

    def _onset(self, asked: Sequence[Asked]) -> Onset:
        failed = [a.has_failed for a in asked]
        return Onset.fit(self.space.digits, [a.item.digits for a in asked], failed)

    def _spread(self, count: int) -> list[int]:
        ends = self.space.digits[0], self.space.digits[-1]
        return list(np.linspace(*ends, count).round().astype(int).tolist())

    def _ask_at(self, lengths: Sequence[int], stage: str, rng: np.random.Generator) -> None:
        self._ask([self.space.draw([length], 1, rng)[0] for length in lengths], stage)

    def _separate(self, found: Explanation) -> None:
        """Ask where the error models that are left disagree most, or else look for more faults."""
        models, count = found.risk_model.error_models, self._left(SEPARATING)
        if len(compared := [name for name in found.left if name in models.parameters]) < 2:
            return self.look_for_faults(SEPARATING)
        pool = self._candidates(self.focus, CANDIDATES_EACH * count, self._rng(SEPARATING))
        gains = models.disagreement([item.problem for item in pool], compared)
        return self._ask(highest(pool, gains, count), SEPARATING)

    def _test(self, found: Explanation) -> SelfTest:
        count = self._left(TEST) // 2
        pool, risks = self.rated(found, self.focus, count)
        shapes = [Shape.of(a.item.problem).text for a in self.of_stage(SAMPLE)]
        sets = hard_and_easy([item.problem for item in pool], risks, count, shapes)
        rows = []
        for kind, chosen in zip((HARD, EASY), sets, strict=True):
            first = len(self.asked)
            self._ask([pool[index] for index in chosen], TEST)
            statuses = responses_of(self.asked[first:]).statuses()
            rows.append(predicted_and_observed(kind, risks[chosen], statuses))
        return SelfTest(pd.DataFrame(rows))

    def rated(
        self, found: Explanation, lengths: range, wanted: int
    ) -> tuple[list[Item], np.ndarray]:
        """Return new problems from which to pick the `wanted` number, and their risks."""
        pool = self._candidates(lengths, pool_size(wanted), self._rng(f"rated {len(self.asked)}"))
        return pool, found.risk_model.of([item.problem for item in pool], groups_of(pool))

    def _explained(self) -> Explanation:
        sampled = {a.item.problem.text for a in self.of_stage(SAMPLE)}
        kept = [a for a in self.asked if a.stage == SAMPLE or a.item.problem.text not in sampled]
        return explain(responses_of(kept), [i for i, a in enumerate(kept) if a.stage != SAMPLE])

    def _candidates(self, lengths: range, count: int, rng: np.random.Generator) -> list[Item]:
        known = {identity(a.item.problem) for a in self.asked}
        drawn = {identity(i.problem): i for i in self.space.draw(lengths, count, rng, steered=True)}
        return [item for key, item in drawn.items() if key not in known]

    def _ask(self, items: Sequence[Item], stage: str) -> None:
        self.on_round(stage)
        for item, text in zip(items, self.log.ask([item.text for item in items]), strict=True):
            reply = read_reply(text, item.problem, text.finish_reason)
            self.asked.append(Asked(item, stage, text, reply, self.log.line_of(item.text)))
        self._require_an_answer()

    def _require_an_answer(self) -> None:
        if len(self.asked) >= MOST_UNANSWERED and all(a.reply.value is None for a in self.asked):
            first = self.asked[0]
            advice = IF_NO_ANSWER.get(first.reply.reason, "change the prompt").partition(",")[0]
            raise InputError(
                f"None of the first {len(self.asked)} replies has an answer, so no more were asked "
                f"for. To {first.item.text} it was {first.text[-200:]!r} ({first.reply.reason}). "
                f"Try to {advice}."
            )

    def _left(self, stage: str) -> int:
        return max(0, round(SPENT_BY[stage] * self.budget) - len(self.asked))

    def _round(self, stage: str) -> int:
        size = min(max(round(GROWTH * len(self.asked)), SMALLEST_ROUND), LARGEST_ROUND)
        return min(size, self._left(stage))

    def _rng(self, purpose: str) -> np.random.Generator:
        return stream("ask", self.seed, purpose)


def check_budget(budget: int) -> int:
    if not FEWEST_REQUESTS <= budget <= MOST_REQUESTS:
        raise InputError(
            f"The budget is {budget}. Give {FEWEST_REQUESTS} to {MOST_REQUESTS:,} requests."
        )
    return budget


def responses_of(asked: Sequence[Asked]) -> Responses:
    return Responses(
        [a.item.problem for a in asked],
        [a.reply for a in asked],
        [a.text for a in asked],
        groups_of([a.item for a in asked]),
        [a.line for a in asked],
    )
