"""The table of causes: each one's share of the wrong answers, and its details in words."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from arithlens.diagnosis.causes.carries import (
    NONE_MADE,
    Columns,
    in_words,
    off_by_one,
    possible_faults,
)
from arithlens.diagnosis.causes.matches import whole_operands
from arithlens.diagnosis.causes.names import CARRY, MISREAD, UNEXPLAINED, WRONG_DIGIT
from arithlens.diagnosis.reading.numerals import written
from arithlens.diagnosis.reading.problems import SUM, Problem
from arithlens.diagnosis.wording import ordinal, percent, place_name
from arithlens.stats.intervals import mean_summary
from arithlens.stats.seeds import stream

COLUMNS = ["cause", "count", "share", "ci_low", "ci_high", "detail"]
# A place is predictable if it clearly holds twice its even share of errors, and this share.
LEAST_SHARE, PLACE_LEVEL = 1 / 3, 0.01
# The rates of carries are from random samples of at most so many sums and errors.
MOST_COUNTED = 8000


class Places(NamedTuple):
    """The places at which some errors gather, in words, and which of the errors lie there."""

    words: str
    is_there: pd.Series


def summarise(wrong: pd.DataFrame, scored: Sequence[Problem]) -> tuple[pd.DataFrame, float]:
    """Return the table of causes, and the share of the wrong answers that have one.

    `wrong` has each wrong answer's `unit`, `mistake`, `cause`, `how` and `place`. `scored` has the
    problems of all answers, right or wrong.
    """
    rows, explained = [], 0
    for cause, errors in wrong.groupby("cause"):
        places = predictable_places(errors)
        if cause == WRONG_DIGIT:
            explained += int(places.is_there.sum())
        elif cause != UNEXPLAINED:
            explained += len(errors)
        share = mean_summary("share", wrong.unit, wrong.cause == cause).values()
        parts = [_commonest_ways(errors), _commonest_error(errors), places.words]
        if cause == CARRY:
            parts.append(_carry_rates(errors, scored, places))
        elif cause == WRONG_DIGIT and not places.words:
            parts.append("at no predictable place, so this describes them and is no cause")
        elif cause == UNEXPLAINED:
            parts.append(_what_is_right(errors))
        rows.append([cause, len(errors), *share, "; ".join(filter(None, parts))])
    table = pd.DataFrame(rows, columns=COLUMNS)
    table = table.sort_values("count", ascending=False, kind="stable", ignore_index=True)
    return table, explained / len(wrong) if len(wrong) else np.nan


def predictable_places(errors: pd.DataFrame) -> Places:
    """Return the places, counted from either end, at which the errors gather."""
    placed = errors[errors.place.notna()]
    nowhere = Places("", pd.Series(False, errors.index))
    if placed.empty:
        return nowhere
    lengths = np.array([len(mistake.digits[0]) for mistake in placed.mistake])
    scales = np.array([mistake.scale for mistake in placed.mistake])
    even = float(np.mean(1 / lengths))
    null, units = max(LEAST_SHARE, min(2 * even, (1 + even) / 2)), placed.unit.nunique()
    places = placed.place.astype(int)
    ends: dict[Callable[[int], str], pd.Series] = {place_name: places}
    # An operand's places do not line up with the answer's from the left.
    if placed.cause.iloc[0] != MISREAD:
        ends[_position_name] = lengths - scales - places

    found = []
    for name, where in ends.items():
        counts = where.value_counts()
        chances = bdtrc(np.floor(counts * units / len(placed)) - 1, units, null)
        if len(kept := counts.index[chances < PLACE_LEVEL / (2 * len(counts))]):
            found.append((where.isin(kept), " or ".join(map(name, kept))))
    if not found:
        return nowhere
    is_there, words = max(found, key=lambda end: end[0].sum())
    if len(found) > 1 and found[0][0].equals(found[1][0]):
        words = f"{found[0][1]}, which is {found[1][1]}"
    there = is_there.reindex(errors.index, fill_value=False)
    return Places(f"{there.sum():,} are in {words}", there)


def _position_name(position: int, /) -> str:
    if position < 2:
        return "the leading digit" if position == 1 else "a new leading digit"
    return f"the {ordinal(position)} digit from the left"


def _commonest_ways(errors: pd.DataFrame) -> str:
    counts = errors.how[errors.how != ""].value_counts()
    return ", ".join(f"{how} in {count:,}" for how, count in counts[:3].items())


def _commonest_error(errors: pd.DataFrame) -> str:
    known = errors[errors.mistake.notna()]
    sizes = Counter(mistake.answer - mistake.problem.truth for mistake in known.mistake)
    for error, count in sizes.most_common(1):
        if 2 * count > len(errors) and known.unit.nunique() > 2:
            direction = "high" if error > 0 else "low"
            return f"{count:,} are exactly {written(abs(error)):.40} too {direction}"
    return ""


def _what_is_right(errors: pd.DataFrame) -> str:
    mistakes = errors.mistake.dropna()
    if mistakes.empty:
        return "the log does not hold what the model wrote"
    close = sum(100 * abs(mistake.error) < abs(mistake.truth) for mistake in mistakes)
    last = sum(mistake.error % 10 == 0 for mistake in mistakes)
    return f"within 1 % of the truth in {close:,}, with the right last digit in {last:,}"


def _carry_rates(errors: pd.DataFrame, scored: Sequence[Problem], places: Places) -> str:
    """Say in what share of the columns where it could happen each kind of fault did.

    If all but a few faults lie at one place, only that place is counted.
    """
    counts = errors.place.value_counts()
    only = counts.index[0] if places.words and counts.iloc[0] > 0.9 * len(errors) else None
    faults: Counter[str] = Counter()
    some = errors.iloc[stream("faults").permutation(len(errors))[:MOST_COUNTED]]
    for mistake, how in zip(some.mistake, some.how, strict=True):
        columns = Columns.of(mistake.operands)
        found = set(possible_faults(columns))
        if how == NONE_MADE:
            found = {fault for fault in found if fault.step == -columns.carries[fault.place]}
        else:
            found &= set(off_by_one(columns, abs(mistake.value)) or [])
        faults.update(
            in_words(columns, f) for f in found if only in (None, f.place - mistake.scale)
        )
    sums = [problem for problem in scored if problem.operation == SUM]
    counted = stream("carries").permutation(len(sums))[:MOST_COUNTED]
    chances: Counter[str] = Counter()
    for index in counted:
        operands, scale = whole_operands(sums[index])
        columns = Columns.of(operands)
        sites = (fault for fault in possible_faults(columns) if only in (None, fault.place - scale))
        chances.update(in_words(columns, fault) for fault in sites)
    scale_up = len(errors) / len(some) * len(counted) / len(sums)
    rates = [
        f"{' is '.join(how.rsplit(' ', 1))} "
        f"{percent(min(1, scale_up * faults[how] / count))} of the time"
        for how, count in sorted(chances.items(), key=lambda item: -faults[item[0]])
    ]
    where = "where it could be" if only is None else "there"
    return f"{where}, {' and '.join(rates)}" if faults else ""
