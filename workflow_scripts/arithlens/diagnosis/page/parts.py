"""The explanation of a file, as text, as JSON, and as a check for a CI job."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from arithlens.diagnosis.asking.outcome import Outcome
from arithlens.diagnosis.asking.self_test import FAILED
from arithlens.diagnosis.explanation import Explanation
from arithlens.diagnosis.reading.responses import NO_ANSWER, RIGHT, UNSUPPORTED, WRONG
from arithlens.diagnosis.wording import percent

JSON_VERSION = 1
TITLES = ("What is wrong", "How sure that is", "What to try")


@dataclass(frozen=True)
class Part:
    """The explanation of one group of a file's answers, and its `compare_answers` with another.

    If the answers are those of an adaptive run, `outcome` has what that adds.
    """

    name: str
    found: Explanation
    changes: pd.DataFrame | None
    outcome: Outcome | None = None

    @property
    def opening(self) -> list[tuple[str, str]]:
        """The paragraphs at the top, each with its title. A failed self-test comes first."""
        said = self.outcome.headline(self.found) if self.outcome else self.found.headline
        paragraphs = list(zip(TITLES, said, strict=True))
        if self.outcome:
            test = self.outcome.self_test
            paragraphs.insert(0 if test.verdict == FAILED else 2, ("The self-test", test.sentence))
            paragraphs.append(("What was asked", self.outcome.what_was_asked))
        return paragraphs

    @property
    def counts(self) -> dict[str, int]:
        status = self.found.answers.status[~self.found.is_chosen]
        return {
            name: int((status == name).sum()) for name in (RIGHT, WRONG, NO_ANSWER, UNSUPPORTED)
        }

    @property
    def failure_rate(self) -> float | None:
        """The share of the supported problems that have a wrong answer or none."""
        counts = self.counts
        supported = sum(counts.values()) - counts[UNSUPPORTED]
        return (supported - counts[RIGHT]) / supported if supported else None

    def change_in_words(self, against: str | None) -> str:
        if self.changes is None:
            return ""
        total, *causes = self.changes.to_dict("records")
        by_cause = [f"{c['cause']}: {c['fixed']:,} fixed, {c['broken']:,} broken" for c in causes]
        return (
            f"Against {against}, on {total['n']:,} shared problems, {total['fixed']:,} were fixed "
            f"and {total['broken']:,} broken: failures changed by {100 * total['change']:+.1f} "
            f"points (95 % interval {100 * total['ci_low']:+.1f} to {100 * total['ci_high']:+.1f})."
            + (f" By cause, {'; '.join(by_cause)}." if by_cause else "")
        )


@dataclass(frozen=True)
class Report:
    """The `parts` of the file or model `name`, which are one with no name unless it was split."""

    name: str
    against: str | None
    parts: list[Part]
    is_a_model: bool = False

    def __str__(self) -> str:
        def lines(part: Part) -> list[str]:
            causes = [
                f"{row['count']:>9,}  {row['cause']}{': ' if row['detail'] else ''}{row['detail']}"
                for row in part.found.causes.to_dict("records")
            ]
            opening = [text for _, text in part.opening]
            said = [part.name, *opening, *causes, part.found.about_the_carry]
            return [*said, part.change_in_words(self.against)]

        return "\n\n".join("\n".join(filter(None, lines(part))) for part in self.parts)

    def as_json(self) -> str:
        parts = [_as_data(part) for part in self.parts]
        whole = {"groups": parts} if self.parts[0].name else parts[0]
        return json.dumps({"version": JSON_VERSION, "file": self.name, **whole}, indent=2)

    def failure_over(self, rate: float) -> str:
        """Return what fails more often than `rate` allows, or "" if nothing does."""
        return "\n".join(
            f"Failed: {part.name or self.name} has a wrong answer or none for "
            f"{percent(part.failure_rate)} of its problems, which is over {100 * rate:g} %."
            for part in self.parts
            if part.failure_rate is not None and part.failure_rate > rate
        )


def _as_data(part: Part) -> dict[str, Any]:
    def records(table: pd.DataFrame) -> Any:
        return json.loads(table.to_json(orient="records"))

    found, asked = part.found, {}
    if outcome := part.outcome:
        test = outcome.self_test
        asked = {
            "self_test": {"verdict": test.verdict, "rates": records(test.table)},
            "requests": outcome.requests,
            "rates": records(outcome.rates),
            "chosen": outcome.chosen,
        }
    return {
        **({"group": part.name} if part.name else {}),
        "counts": part.counts,
        "failure_rate": part.failure_rate,
        "summary": [text for _, text in part.opening],
        "explained": None if pd.isna(found.explained) else found.explained,
        "causes": records(found.causes),
        "conditions": records(found.conditions),
        "prediction": records(found.prediction),
        "verdict": found.verdict,
        "left": found.left,
        **({} if part.changes is None else {"changes": records(part.changes)}),
        **asked,
    }
