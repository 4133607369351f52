"""The explanation of a file, as text, as JSON, and as a check for a CI job."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from arithlens.diagnosis.explanation import Explanation
from arithlens.diagnosis.reading.responses import NO_ANSWER, RIGHT, UNSUPPORTED, WRONG
from arithlens.diagnosis.wording import percent

JSON_VERSION = 1


@dataclass(frozen=True)
class Part:
    """The explanation of one group of a file's answers, and its `compare_answers` with another."""

    name: str
    found: Explanation
    changes: pd.DataFrame | None

    @property
    def counts(self) -> dict[str, int]:
        status = self.found.answers.status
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
    """The `parts` of the file `name`, which are one with no name unless it was split."""

    name: str
    against: str | None
    parts: list[Part]

    def __str__(self) -> str:
        def lines(part: Part) -> list[str]:
            causes = [
                f"{row['count']:>9,}  {row['cause']}{': ' if row['detail'] else ''}{row['detail']}"
                for row in part.found.causes.to_dict("records")
            ]
            said = [part.name, *part.found.headline, *causes, part.found.about_the_carry]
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

    found = part.found
    return {
        **({"group": part.name} if part.name else {}),
        "counts": part.counts,
        "failure_rate": part.failure_rate,
        "summary": list(found.headline),
        "explained": None if pd.isna(found.explained) else found.explained,
        "causes": records(found.causes),
        "conditions": records(found.conditions),
        "prediction": records(found.prediction),
        "verdict": found.verdict,
        "left": found.left,
        **({} if part.changes is None else {"changes": records(part.changes)}),
    }
