"""What a new model fixed and broke, by cause, on the problems that an old one answered too."""

import numpy as np
import pandas as pd

from arithlens.diagnosis.explanation import Explanation
from arithlens.diagnosis.reading.responses import RIGHT, UNSUPPORTED, WRONG
from arithlens.errors import InputError
from arithlens.stats.proportions import Z

ALL = "all"
COLUMNS = ["cause", "n", "old", "new", "fixed", "broken", "change", "ci_low", "ci_high"]


def compare_answers(old: Explanation, new: Explanation) -> pd.DataFrame:
    """Return, by cause, what `new` fixed and broke on the `n` problems that both were asked.

    `old` and `new` count each model's failures of that cause. `fixed` are the old ones that are
    now right, and `broken` the new ones that were right. `change` is the difference as a share of
    the problems, with a paired 95 % interval. The first row, "all", is about any failure, and "no
    answer" counts as a cause.
    """
    if not isinstance(old, Explanation) or not isinstance(new, Explanation):
        raise InputError("Pass two results of explain_errors, the old model's first.")
    pairs = _paired(old, new)
    if pairs.empty:
        raise InputError("The two sets of answers have no problem in common. Ask both the same.")
    before, after = pairs.outcome_x, pairs.outcome_y
    causes = pd.concat([before, after]).value_counts().index.drop(RIGHT, errors="ignore")
    unit, rows = pd.factorize(pairs.problem)[0], []
    for cause in (ALL, *causes):
        was, now = (side != RIGHT if cause == ALL else side == cause for side in (before, after))
        counts = [was, now, was & (after == RIGHT), now & (before == RIGHT)]
        change = _paired_change(unit, now.to_numpy(int) - was.to_numpy(int))
        rows.append([cause, len(pairs), *(int(count.sum()) for count in counts), *change])
    return pd.DataFrame(rows, columns=COLUMNS)


def _paired(old: Explanation, new: Explanation) -> pd.DataFrame:
    """Pair the answers by problem. Repeats go in order of their format and shared columns."""
    shared = sorted({*old.responses.groups} & {*new.responses.groups})
    sides = []
    for found in (old, new):
        answers, responses = found.answers, found.responses
        formats = [getattr(problem, "separators", "") for problem in responses.problems]
        table = pd.DataFrame(
            {
                "problem": [problem.text for problem in responses.problems],
                "format": formats,
                "setting": list(map(str, responses.groups[shared].to_numpy().tolist())),
                "outcome": answers.cause.where(answers.status == WRONG, answers.status),
            }
        )
        table = table[answers.status != UNSUPPORTED].sort_values(
            ["format", "setting"], kind="stable"
        )
        sides.append(table.assign(repeat=table.groupby("problem").cumcount()))
    return sides[0].merge(sides[1], on=["problem", "repeat"])


def _paired_change(unit: np.ndarray, differences: np.ndarray) -> tuple[float, float, float]:
    """Return the mean difference with its interval, in which repeats of a problem are one unit.

    Half a problem more of each sign keeps the interval open where few or none differ.
    """
    change, size = differences.mean(), len(differences) / (unit.max() + 1)
    variance = np.square(np.bincount(unit, differences - change)).sum() + size**2
    half = Z * np.sqrt(variance) / len(differences)
    return float(change), float(max(-1, change - half)), float(min(1, change + half))
