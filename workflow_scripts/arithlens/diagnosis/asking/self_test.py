"""The self-test: do the problems that an explanation calls hard fail, and the easy ones not?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.diagnosis.reading.responses import NO_ANSWER, WRONG
from arithlens.diagnosis.wording import percent
from arithlens.stats.proportions import rate_difference, rate_summary

HELD, FAILED, UNDECIDED = "held", "did not hold", "undecided"
# A smaller gap between the predicted rates is no prediction of which problems fail.
LEAST_GAP = 0.1
# A prediction has failed if a rate is clearly this far on the wrong side of it, or if the gap is
# clearly under this share of the predicted one.
LARGEST_MISS, LEAST_SHARE = 0.2, 0.5


def predicted_and_observed(
    kind: str, risks: np.ndarray, statuses: Sequence[str]
) -> dict[str, object]:
    """Return a row of a self-test's table. Replies with no answer count in neither rate."""
    is_scored = np.array(statuses, str) != NO_ANSWER
    wrong = np.array(statuses, str)[is_scored] == WRONG
    return {
        "problems": kind,
        "n": len(wrong),
        "no_answer": int((~is_scored).sum()),
        "predicted": risks[is_scored].mean() if len(wrong) else np.nan,
        **rate_summary("observed", np.arange(len(wrong)), wrong),
    }


@dataclass(frozen=True)
class SelfTest:
    """`table` has a row of `predicted_and_observed` for the hard problems, and one for the easy."""

    table: pd.DataFrame

    @property
    def gap(self) -> dict[str, float]:
        """How much more often the hard problems failed: `observed`, with its interval."""
        rates = self.table.filter(like="observed")
        return rate_difference("observed", rates.iloc[0].to_dict(), rates.iloc[1].to_dict())

    @property
    def predicted_gap(self) -> float:
        return float(self.table.predicted.iloc[0] - self.table.predicted.iloc[1])

    @property
    def verdict(self) -> str:
        hard, easy = self.table.iloc[0], self.table.iloc[1]
        (gap, low, high), needed = self.gap.values(), LEAST_SHARE * self.predicted_gap
        predicts = self.predicted_gap >= LEAST_GAP
        misses = (hard.predicted - hard.observed_high, easy.observed_low - easy.predicted)
        if max(misses) > LARGEST_MISS or (predicts and high < needed):
            return FAILED
        return HELD if predicts and low > 0 and gap >= needed else UNDECIDED

    @property
    def sentence(self) -> str:
        if not self.table.n.all():
            return "The explanation is untested, for want of answers to new problems."
        hard, easy = (
            f"{percent(row.observed)} of {row.n:,} {row.problems} ones "
            f"({percent(row.predicted)} predicted)"
            for row in self.table.itertuples()
        )
        opening = f"The explanation {self.verdict}"
        if self.verdict == UNDECIDED and self.predicted_gap < LEAST_GAP:
            opening = "The explanation does not say which problems of one shape fail"
        elif self.verdict == UNDECIDED:
            opening = "The test of the explanation is undecided"
        return f"{opening}: of new problems, the model got wrong {hard} and {easy}."
