"""The final answer of a model's reply, or the reason why it has none."""

import re
from decimal import Decimal
from fractions import Fraction
from http import HTTPStatus
from numbers import Integral
from typing import NamedTuple

import numpy as np

from arithlens.diagnosis.reading.final_answer import (
    NAMES_RESULT,
    digit_count,
    final_mention,
    is_problem,
    trails_off,
)
from arithlens.diagnosis.reading.notation import EXPRESSION, plain_arithmetic
from arithlens.diagnosis.reading.numerals import (
    LONGEST_NUMERAL,
    Number,
    float_numeral,
    has_lost_digits,
    magnitude,
    read_number,
    whole_digits,
)
from arithlens.diagnosis.reading.problems import Problem, Unsupported

EMPTY, CUT_OFF, REFUSAL, ERROR = "empty", "cut off", "a refusal", "an error message"
LOST_DIGITS, UNCLEAR = "digits lost to scientific notation", "no clear result"
# A log of likelihoods tells that the model would have answered wrongly, but not with what.
NOT_LOGGED = "the log does not hold the wrong answer"
# Finish reasons, as OpenAI, Anthropic, Google, Ollama, TGI and Inspect spell them.
ENDED = {"stop", "end_turn", "stop_sequence", "eos_token", "eos", "completed"}
FAILED = {
    **dict.fromkeys(["length", "max_tokens", "model_length", "max_output_tokens"], CUT_OFF),
    **dict.fromkeys(["incomplete", "abort", "model_context_window_exceeded"], CUT_OFF),
    **dict.fromkeys(["content_filter", "refusal", "safety", "recitation"], REFUSAL),
    **dict.fromkeys(["error", "failed", "timeout"], ERROR),
}
# Of a longer reply, so many characters of its start and of its end are read.
HEAD, TAIL = 1000, 4000
# From here on a spreadsheet shows, and saves, a number with six digits.
SHORTENED_FROM, SHORTENED_TO = 10**11, 6

_BARE = re.compile(r"\s*(-?[0-9]+(?:,[0-9]{3})*)\.?\s*")
_THOUGHT_ENDS = re.compile(
    r"</(?:think(?:ing)?|thought|reasoning)>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>"
    r"|<\|channel\|>final.{0,40}?<\|message\|>|assistantfinal",
    re.I,
)
_THOUGHT_BEGINS = re.compile(
    r"<(?:think(?:ing)?|thought|reasoning)>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis|^analysis(?=[A-Z])"
)
_TURN_ENDS = re.compile(
    r"<\|(?:im_end|endoftext|eot_id|end|return|end_of_text)\|>|</s>|<e(?:nd_of_turn|os)>"
)
_NEXT_QUESTION = re.compile(
    r"(?:\n|[0-9.] )[ #*]*(?:(?:question|q|problem|user|human|input|exercise) ?[0-9]*\**:"
    r"|what is (?=[-0-9]|the (?:sum|product)))",
    re.I,
)
_STATUSES = "|".join(f"{code.value}:? {code.phrase}" for code in HTTPStatus if code >= 400)
_ERROR = re.compile(
    r"\W*(?:[\w.]*(?:error|exception)\b|(?:an? |api |server |http |internal )+error|traceback"
    r"|http\b|status(?: code)?\W+[45][0-9]{2}\b|rate.?limit|request (?:failed|timed out)|timeout"
    rf"|too many requests|service unavailable|{_STATUSES})",
    re.I,
)
_REFUSAL = re.compile(
    r"\bI(?:'m| am)? (?:sorry|cannot|can't|won't|unable|not able)|\bas an AI", re.I
)
_ABOUT_A_SERVICE = re.compile(
    r"\b(?:api|quota|context (?:length|window)|tokens|connection|server|unauthori[sz]ed|invalid"
    r"|exceed(?:ed|s)|retry|failed|went wrong)\b",
    re.I,
)
_UNCLOSED = re.compile(r"(?:\\\w+\{(?:[^{}]|\{[^{}]*\})*|<answer>[^<]*|(?<![\w*.:])\*\*[-0-9,]+)\Z")
_COLUMN_SUM = re.compile(r"(?<=[0-9]) *\n *([-+*×x]) *([0-9][0-9,.]*) *\n *[-_=—─]{2,} *\n")
_LIST_MARK = re.compile(r"^ *(?:step )?[0-9]{1,2}[.):] +(?=\S)", re.I | re.M)


class Reply(NamedTuple):
    """A reply's answer, or else the `reason` why it has none."""

    value: Number | None
    reason: str = ""


def read_reply(
    reply: object, problem: Problem | Unsupported, finish_reason: object = None
) -> Reply:
    """Return the answer that `reply`, a text or a number, finally gives to `problem`."""
    if isinstance(problem, Unsupported):
        return Reply(None)
    if isinstance(reply, Reply):
        return reply
    finish = finish_reason.strip().lower() if isinstance(finish_reason, str) else ""
    if not isinstance(reply, str):
        return Reply(None, FAILED[finish]) if finish in FAILED else _from_number(reply, problem)
    if finish not in FAILED and (bare := _BARE.fullmatch(reply)):
        return _from_numeral(bare[1], problem, True)

    text = _THOUGHT_ENDS.split(reply)[-1].strip()
    text, went_on = _first_turn(text, problem)
    # A limit that cuts off the model's own next question leaves its answer whole.
    if finish in FAILED and not (went_on and FAILED[finish] == CUT_OFF):
        return Reply(None, FAILED[finish])
    has_ended = went_on or finish in ENDED
    if not text:
        return Reply(None, EMPTY)
    if _ERROR.match(text):
        return Reply(None, ERROR)
    if _THOUGHT_BEGINS.search(text) or (not has_ended and _UNCLOSED.search(text[-HEAD:])):
        return Reply(None, CUT_OFF)
    if len(text) > HEAD + TAIL:
        start, end = text[:HEAD].rpartition("\n")[0], text[-TAIL:].partition(" ")[2]
        text = f"{start}\n…\n… {end}"
    text = plain_arithmetic(_LIST_MARK.sub("", _COLUMN_SUM.sub(r" \1 \2 = ", text))).strip()

    final = final_mention(text, problem)
    if not has_ended and (final is None or text[final.end :] == ",") and trails_off(text):
        return Reply(None, CUT_OFF)
    if not (final and (final.is_stated or NAMES_RESULT.search(text[: final.start][-40:]))):
        if _REFUSAL.search(text):
            return Reply(None, REFUSAL)
        if _ABOUT_A_SERVICE.search(text):
            return Reply(None, ERROR)
    if final is None:
        return Reply(None, UNCLEAR)
    return _from_numeral(final.numeral, problem, has_ended or final.end < len(text))


def _from_number(reply: object, problem: Problem) -> Reply:
    if isinstance(reply, Integral) and not isinstance(reply, bool):
        is_endless = int(reply).bit_length() > 3 * LONGEST_NUMERAL
        return Reply(None, UNCLEAR) if is_endless else Reply(int(reply))
    if isinstance(reply, Decimal) and reply.is_finite():
        return _from_numeral(f"{reply:f}", problem, True)
    if not isinstance(reply, float | np.floating) or not np.isfinite(reply):
        return Reply(None, UNCLEAR if isinstance(reply, bool | list | dict | Fraction) else EMPTY)
    value = read_number(float_numeral(float(reply)))
    return Reply(None, LOST_DIGITS) if value is None else _from_float(value, problem)


def _from_float(value: Number, problem: Problem) -> Reply:
    """Return the answer of a number that was kept as a float, unless that has rounded it."""
    size, digits = magnitude(value), len(whole_digits(value).rstrip("0"))
    is_shortened = size >= SHORTENED_FROM and digits <= SHORTENED_TO and value == int(value)
    return Reply(None, LOST_DIGITS) if is_shortened and value != problem.truth else Reply(value)


def _from_numeral(numeral: str, problem: Problem, is_whole: bool) -> Reply:
    """Read the answer's numeral. `is_whole` says that the reply cannot have been cut off in it."""
    if has_lost_digits(numeral):
        return Reply(None, LOST_DIGITS)
    # Among whole numbers, 8.512 is as likely to be 8512.
    if re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", numeral) and "." not in problem.text:
        return Reply(None, UNCLEAR)
    any_grouping = (
        is_whole
        or problem.separators == "irregular"
        or sum(map(str.isdigit, numeral)) >= digit_count(problem.truth)
    )
    if (value := read_number(numeral, any_grouping)) is None:
        return Reply(None, UNCLEAR)
    return _from_float(value, problem) if numeral.endswith("0.0") else Reply(value)


def _first_turn(text: str, problem: Problem) -> tuple[str, bool]:
    """Return the reply up to its end of turn or its own next question, and whether it has one."""
    text, *rest = _TURN_ENDS.split(text, maxsplit=1)
    for found in _NEXT_QUESTION.finditer(text):
        before, question = text[: found.start() + 1], text[found.start() + 1 :][:HEAD]
        restated = any(
            is_problem(expression, problem)
            for expression in EXPRESSION.findall(plain_arithmetic(question.lstrip()).split("\n")[0])
        )
        # Working may ask itself "What is 7 + 5?" too, but not after it has stated an answer.
        if not restated and len(before) <= HEAD + TAIL:
            final = final_mention(plain_arithmetic(before).strip(), problem)
            if final and (final.is_stated or found[0].endswith(":")):
                return before.strip(), True
    return text.strip(), bool(rest)
