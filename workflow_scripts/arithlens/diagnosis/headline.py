"""An explanation in three sentences: what is wrong, how sure that is, and what to try."""

from collections.abc import Sequence

import pandas as pd

from arithlens.diagnosis.causes.names import ADVICE, MEANINGS, UNEXPLAINED
from arithlens.diagnosis.reading.problems import SUM, Problem
from arithlens.diagnosis.reading.replies import CUT_OFF, EMPTY, ERROR, LOST_DIGITS, NOT_LOGGED
from arithlens.diagnosis.reading.responses import NO_ANSWER, UNSUPPORTED, WRONG
from arithlens.diagnosis.wording import counted, listed, percent
from arithlens.stats.proportions import wilson

# A second cause is mentioned at the top if it has this share of the wrong answers.
SECOND_CAUSE_SHARE = 0.1
IF_NO_ANSWER = {
    CUT_OFF: "raise the token limit",
    EMPTY: "raise the token limit, and check that the right column holds the replies",
    ERROR: "send the failed requests again",
    LOST_DIGITS: "save the answers again as text, since a spreadsheet or a float has rounded them",
    NOT_LOGGED: "run the task so that the model writes its answers (output_type: generate_until)",
}


def headline(
    answers: pd.DataFrame,
    scored: Sequence[Problem],
    causes: pd.DataFrame,
    explained: float,
    conditions: pd.DataFrame,
    remedy: str,
) -> tuple[str, str, str]:
    advice = remedy or _usual_advice(answers, causes)
    return (
        _what_is_wrong(answers, scored, causes, explained, conditions),
        _how_sure(answers, scored, causes, explained, conditions),
        f"{advice[0].upper()}{advice[1:]}.",
    )


def _what_is_wrong(
    answers: pd.DataFrame,
    scored: Sequence[Problem],
    causes: pd.DataFrame,
    explained: float,
    conditions: pd.DataFrame,
) -> str:
    if not scored:
        return f"No answer could be scored, out of {len(answers):,}."
    wrong = int((answers.status == WRONG).sum())
    noun = "sums" if all(problem.operation == SUM for problem in scored) else "problems"
    text = (
        f"The model got {wrong:,} of {len(scored):,} {noun} wrong ({percent(wrong / len(scored))})"
    )
    for row in conditions[:1].itertuples():
        text += (
            f", and fails most where {row.condition} ({percent(row.error_rate)}, against "
            f"{percent(row.otherwise)} otherwise)"
        )
    named = causes[causes.cause != UNEXPLAINED].to_dict("records")[:2] if explained else []
    named = named[:1] + [row for row in named[1:] if row["share"] >= SECOND_CAUSE_SHARE]
    parts = [f"in {row['count']:,}, {MEANINGS[row['cause']]}" for row in named]
    if named and named[0]["detail"]:
        parts[0] += f" ({'; '.join(named[0]['detail'].split('; ')[:3])})"
    return f"{text}{': ' if parts else ''}{', and '.join(parts)}."


def _how_sure(
    answers: pd.DataFrame,
    scored: Sequence[Problem],
    causes: pd.DataFrame,
    explained: float,
    conditions: pd.DataFrame,
) -> str:
    wrong, parts = int(causes["count"].sum()), []
    if scored and not wrong:
        distinct = len({problem.text for problem in scored})
        highest = percent(wilson(0, distinct)[1])
        parts.append(
            f"on {counted(distinct, 'distinct problem')}, the true rate may be up to {highest}"
        )
    elif wrong and (answers.detail == NOT_LOGGED).sum() == wrong:
        parts.append(f"the count is sure, but {NOT_LOGGED}, so no cause can be found")
    elif wrong and not explained:
        parts.append(
            f"no cause yields the {counted(wrong, 'wrong answer')} more often than chance would"
        )
    elif wrong:
        top = causes[causes.cause != UNEXPLAINED].iloc[0]
        parts.append(
            f"{round(explained * wrong):,} of the {counted(wrong, 'wrong answer')} "
            f"({percent(explained)}) have a cause that chance would not give, and the share of "
            f'"{top.cause}" is {percent(top.ci_low)} to {percent(top.ci_high)} (95 % interval)'
        )
    if len(conditions):
        parts.append("the rates for a condition are from problems that were not used to find it")
    if left_out := _left_out(answers):
        parts.append(f"this leaves out {left_out}")
    text = "; ".join(parts)
    return f"{text[0].upper()}{text[1:]}."


def _left_out(answers: pd.DataFrame) -> str:
    parts = []
    for status, what in ((NO_ANSWER, "with no answer"), (UNSUPPORTED, "that cannot be scored")):
        if len(reasons := answers.detail[answers.status == status].value_counts()):
            mostly = "mostly: " if len(reasons) > 1 else ""
            parts.append(f"{counted(reasons.sum(), 'problem')} {what} ({mostly}{reasons.index[0]})")
    return listed(parts) if parts else ""


def _usual_advice(answers: pd.DataFrame, causes: pd.DataFrame) -> str:
    unread = answers.detail[(answers.status == NO_ANSWER) | (answers.detail == NOT_LOGGED)]
    if len(unread) and len(unread) >= causes["count"].sum():
        reason = unread.value_counts().index[0]
        advice = IF_NO_ANSWER.get(reason, "ask for the result alone, or on a last line of its own")
        return f"{len(unread):,} failures have no number to explain, so first {advice}"
    if causes.empty:
        return "try longer operands, or more of them, to find where it starts to fail"
    return f"these answers test no remedy, but the usual one is to {ADVICE[causes.cause[0]]}"
