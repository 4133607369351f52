"""What an adaptive run adds to an explanation: what was asked, its rates, and its self-test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from arithlens.diagnosis.asking.interview import LENGTHS, SAMPLE, Asked, Interview
from arithlens.diagnosis.asking.self_test import SelfTest
from arithlens.diagnosis.asking.space import Item
from arithlens.diagnosis.causes.names import ADVICE, DESCRIPTIONS
from arithlens.diagnosis.explanation import Explanation
from arithlens.diagnosis.wording import counted, listed
from arithlens.stats.intervals import mean_summary

SAMPLED = "The model takes no temperature of 0, so the same problem may get another reply."


@dataclass(frozen=True)
class Outcome:
    """`rates` is the random sample's by length, format and order. `lengths` has how many random
    problems were `asked` and `failed` while the lengths were sought, and `chosen` the wrong answers
    to all problems outside the sample, by cause.
    """

    what_was_asked: str
    requests: dict[str, int]
    rates: pd.DataFrame
    lengths: pd.DataFrame
    chosen: dict[str, int]
    self_test: SelfTest

    @classmethod
    def of(cls, interview: Interview, found: Explanation, self_test: SelfTest) -> "Outcome":
        sample, sought = interview.of_stage(SAMPLE), interview.of_stage(LENGTHS)
        said = (
            f"Rates are for {len(sample):,} {interview.space.in_words(interview.focus)}. The other "
            f"{len(interview.asked) - len(sample):,} problems were chosen to find where the model "
            "starts to fail, to show its faults and to test the explanation."
        )
        if any(asked.text.is_sampled for asked in interview.asked):
            said += f" {SAMPLED}"
        by: dict[str, Callable[[Item], object]] = {
            "digits": lambda item: item.digits,
            "format": lambda item: item.format,
            "order": lambda item: item.order,
        }
        lengths = pd.Series([a.has_failed for a in sought], [a.item.digits for a in sought], int)
        return cls(
            said,
            pd.Series([asked.stage for asked in interview.asked])
            .value_counts(sort=False)
            .to_dict(),
            pd.DataFrame([row for name in by for row in _rates(sample, name, by[name])]),
            lengths.groupby(level=0).agg(asked="size", failed="sum").reset_index(names="digits"),
            found.answers.cause[found.is_chosen].value_counts().to_dict(),
            self_test,
        )

    @property
    def chosen_causes(self) -> list[str]:
        return [cause for cause in self.chosen if cause not in DESCRIPTIONS]

    def headline(self, found: Explanation) -> tuple[str, str, str]:
        """Return the explanation's headline, with any cause that only chosen problems showed."""
        wrong, sure, advice = found.headline
        if unseen := [c for c in self.chosen_causes if c not in {*found.causes.cause}]:
            counts = [f'"{c}" in {counted(self.chosen[c], "wrong answer")}' for c in unseen]
            wrong += f" Only the chosen problems showed {listed(counts)}."
            if found.causes.empty:
                advice = (
                    f"These answers test no remedy, but the usual one is to {ADVICE[unseen[0]]}."
                )
        return wrong, sure, advice


def _rates(sample: Sequence[Asked], name: str, key: Callable[[Item], object]) -> list[dict]:
    table = pd.DataFrame(
        [
            (key(a.item), a.item.problem.text, a.has_failed)
            for a in sample
            if a.reply.value is not None
        ],
        columns=["value", "problem", "wrong"],
    )
    return [
        {"by": name, "value": str(value), "n": len(rows)}
        | mean_summary("error_rate", rows.problem, rows.wrong)
        for value, rows in table.groupby("value")
    ]
