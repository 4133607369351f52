"""The final answer of a model's reply, or the reason why it has none."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from http import HTTPStatus
from numbers import Integral
from typing import NamedTuple

import numpy as np

from arithlens.diagnosis.reading.notation import EXPRESSION, NUMERALS, plain_arithmetic
from arithlens.diagnosis.reading.numerals import (
    LONGEST_NUMERAL,
    Number,
    decimals,
    float_numeral,
    has_lost_digits,
    magnitude,
    read_number,
    whole_digits,
)
from arithlens.diagnosis.reading.problems import Problem, read_problem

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
_UNCLOSED = re.compile(r"(?:\\\w+\{(?:[^{}]|\{[^{}]*\})*|<answer>[^<]*|(?<![\w*.:])\*\*[-0-9,]+)\Z")
_COLUMN_SUM = re.compile(r"(?<=[0-9]) *\n *([-+*×x]) *([0-9][0-9,.]*) *\n *[-_=—─]{2,} *\n")
_LIST_MARK = re.compile(r"^ *(?:step )?[0-9]{1,2}[.):] +(?=\S)", re.I | re.M)

# What may stand before a result: words that declare one, that lead to one, or that rule one out.
_DECLARES = re.compile(
    r"(?:\\boxed|####|<answer>|\b(?:answer|final result)(?: is| would be| should be)?'?)[\s:=]*$",
    re.I,
)
_LEADS_IN = re.compile(
    r"(?:[=:→]|->|\b(?:is|equals?|be|gives?(?: us| you)?|gets?|makes?|it'?s|yields?|have|obtain"
    r"|(?:equal|up|comes|out|evaluates|amounts) to|results? in|(?:total|sum|result) of))\s*$",
    re.I,
)
_RULES_OUT = re.compile(
    r"(?:[A-Za-z#≈~<≠/^]|(?<!answer)(?<!-)>|(?:≈|~|\\approx|≠|!=|\\neq?)\s*"
    r"|(?:not|n't)(?: be| equal(?: to)?)? "
    r"|\b(?:about|around|approximately|roughly|nearly|almost|than|or|between|step|code|carry(?:ing)?"
    r"(?: the| over)?|borrow|write(?: down)?|with|add|subtract"
    r"|(?:digit|column|place|carry)s?(?: is|:)"
    r")\s+)$",
    re.I,
)
# What follows a number that is only a part of a value, or a guess.
_GOES_ON = re.compile(
    r"[A-Za-z%?…]|\.\.| *(?:[-+*/^=]\s*\(*\s*\Z|[/^*]|(?:hundred|thousand|[mb]illion|or)\b)", re.I
)
_ENDS_SENTENCE = re.compile(r"[ )\]]*(?:[.!。<]|\n|\Z|[^\x00-\x7f])")
_DOUBT = re.compile(
    r"\b(?:wait|hmm+|oops|actually|mistake|incorrect|wrong|correction|re-?(?:check|calculate|do)"
    r"|let me (?:double-)?(?:check|verify))\b|\bno,",
    re.I,
)
_CONFIRMS = re.compile(
    r"\b(?:yes|(?<!not )(?:correct|right)|checks out|confirm\w*|match\w*)\b|✓", re.I
)
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|finally|total|altogether)\b", re.I)


class Reply(NamedTuple):
    """A reply's answer, or else the `reason` why it has none."""

    value: Number | None
    reason: str = ""


class _Mention(NamedTuple):
    """A number that stands by itself in a reply.

    `is_stated` is set if it is declared as the answer, equated with the problem, or is all of the
    first line. `result_of` is the calculation that it is equated with, if that is another.
    """

    numeral: str
    start: int
    end: int
    is_declared: bool
    is_stated: bool
    is_result: bool
    result_of: str


def read_reply(reply: object, problem: Problem, finish_reason: object = None) -> Reply:
    """Return the answer that `reply`, a text or a number, finally gives to `problem`."""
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

    final = _final_mention(text, problem)
    if not has_ended and (final is None or text[final.end :] == ",") and _trails_off(text):
        return Reply(None, CUT_OFF)
    if _REFUSAL.search(text) and not (final and (final.is_stated or _is_close(final, problem))):
        return Reply(None, REFUSAL)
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
        or sum(map(str.isdigit, numeral)) >= _length(problem.truth)
    )
    if (value := read_number(numeral, any_grouping)) is None:
        return Reply(None, UNCLEAR)
    return _from_float(value, problem) if numeral.endswith("0.0") else Reply(value)


def _length(value: Number) -> int:
    return len(whole_digits(value)) + decimals(value)


def _first_turn(text: str, problem: Problem) -> tuple[str, bool]:
    """Return the reply up to its end of turn or its own next question, and whether it has one."""
    text, *rest = _TURN_ENDS.split(text, maxsplit=1)
    for found in _NEXT_QUESTION.finditer(text):
        before, question = text[: found.start() + 1], text[found.start() + 1 :][:HEAD]
        restated = any(
            _is_problem(expression, problem)
            for expression in EXPRESSION.findall(plain_arithmetic(question.lstrip()).split("\n")[0])
        )
        # Working may ask itself "What is 7 + 5?" too, but not after it has stated an answer.
        if not restated and len(before) <= HEAD + TAIL:
            final = _final_mention(plain_arithmetic(before).strip(), problem)
            if final and (final.is_stated or found[0].endswith(":")):
                return before.strip(), True
    return text.strip(), bool(rest)


def _trails_off(text: str) -> bool:
    return bool(re.search(r"[0-9]", text)) and text[-1] not in ".!?)]>。"


def _is_problem(expression: str, problem: Problem) -> bool:
    numerals = NUMERALS.findall(expression)
    return len(numerals) == len(problem.operands) and sorted(
        read_number(numeral, True) or 0 for numeral in numerals
    ) == sorted(map(magnitude, problem.operands))


def _mentions(text: str, problem: Problem) -> Iterator[_Mention]:
    last, last_end, equals_problem = "", 0, False
    for found in EXPRESSION.finditer(text):
        gap, after = text[last_end : found.start()], text[found.end() : found.end() + 40]
        before = gap[-40:]
        is_led_in = bool(_LEADS_IN.search(before))
        is_equated = is_led_in and len(gap) < 30 and not re.search(r"[.!?,;:]\s(?!we|you)", gap)
        if len(NUMERALS.findall(found[0])) > 1:
            equals_problem = _is_problem(found[0], problem) or (
                equals_problem and gap.strip() == "="
            )
            last, last_end = found[0], found.end()
            continue
        is_declared = bool(_DECLARES.search(before))
        if (is_declared or not _RULES_OUT.search(before)) and not _GOES_ON.match(after):
            ends = bool(_ENDS_SENTENCE.match(after))
            opens = not text[: found.start()].strip(" =([")
            is_first_line = opens and (ends or after[0] in ",;")
            yield _Mention(
                re.sub(r"[()]", "", found[0]),
                found.start(),
                found.end(),
                is_declared,
                is_declared or (equals_problem and is_equated) or is_first_line,
                is_led_in or ends or opens,
                last if is_equated and not equals_problem else "",
            )
        last, last_end, equals_problem = "", found.end(), equals_problem and gap.strip() == "="


def _final_mention(text: str, problem: Problem) -> _Mention | None:
    """Return the last answer that is stated and not taken back, or else the reply's conclusion."""
    mentions = list(_mentions(text, problem))
    stated = [m for m in mentions if m.is_declared] or [m for m in mentions if m.is_stated]
    if not stated:
        return _conclusion(text, mentions, problem)
    final = stated[-1]
    doubts = list(_DOUBT.finditer(text, final.end))
    if not doubts:
        return final
    later = [mention for mention in mentions if mention.start > doubts[-1].start()]
    if corrected := [m for m in later if m.is_stated or m.numeral == final.numeral]:
        return corrected[-1]
    if concluded := _conclusion(text, later, problem):
        return concluded
    return final if _CONFIRMS.search(text, doubts[-1].end()) else None


def _conclusion(text: str, mentions: list[_Mention], problem: Problem) -> _Mention | None:
    """Return the number that a reply ends on, unless it is only a step of the working."""
    operands = set(map(magnitude, problem.operands)) - {magnitude(problem.truth)}
    results = [m for m in mentions if m.is_result and read_number(m.numeral) not in operands]
    if not results:
        return None
    last = results[-1]
    rest = text[last.end :]
    others = [n for n in NUMERALS.findall(rest) if read_number(n) not in operands]
    if others or _DOUBT.search(rest) or (len(rest) > 20 and _trails_off(text)):
        return None
    if all(read_number(n) in operands for n in NUMERALS.findall(text[: last.start])):
        return None if last.result_of else last
    if not last.result_of:
        return last if _is_close(last, problem) else None
    return last if _is_last_step(text, last, problem) else None


def _is_close(mention: _Mention, problem: Problem) -> bool:
    """Return whether a number is long enough for a result, as the 12 of one column is not."""
    return sum(map(str.isdigit, mention.numeral)) >= _length(problem.truth) - (
        _length(problem.truth) > 3
    )


def _is_last_step(text: str, mention: _Mention, problem: Problem) -> bool:
    step = read_problem(mention.result_of)
    if not isinstance(step, Problem):
        return False
    sentence = re.split(r"[.!?]\s|\n", text[: mention.start])[-1]
    mentioned = {read_number(numeral) for numeral in NUMERALS.findall(text)}
    # The last step of a running total takes in the last operand.
    uses_last = len(problem.operands) > 2 and step.operands[-1] == problem.operands[-1]
    return (
        step.truth == problem.truth
        or (uses_last and mentioned >= set(map(magnitude, problem.operands)))
        or (bool(_CONCLUDES.search(sentence)) and _is_close(mention, problem))
        or (text.startswith(mention.result_of) and _is_miscopied(step, problem))
    )


def _is_miscopied(step: Problem, problem: Problem) -> bool:
    """Return whether `step` is the problem with a slip, and not a part such as its round tens."""
    if len(step.text) != len(problem.text):
        return False
    changed = [ours for ours, true in zip(step.text, problem.text, strict=True) if ours != true]
    return len(changed) <= 2 and set(changed) != {"0"}
