"""Which of the numbers in a worked reply is its final answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arithlens.diagnosis.reading.notation import EXPRESSION, NUMERALS
from arithlens.diagnosis.reading.numerals import (
    Number,
    decimals,
    magnitude,
    read_number,
    whole_digits,
)
from arithlens.diagnosis.reading.problems import Problem, read_problem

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
_ENDS_SENTENCE = re.compile(r"[ )\]]*(?:[.!。<]|\n|\Z)|[^\x00-\x7f]| [^\x00-\x7f]+\Z")
_DOUBT = re.compile(
    r"\b(?:wait|hmm+|oops|actually|mistake|incorrect"
    r"|(?:is|was|'s) wrong|correction|re-?(?:check|calculate|do)"
    r"|let me (?:double-)?(?:check|verify))\b|\bno,",
    re.I,
)
_CONFIRMS = re.compile(
    r"\b(?:yes|(?<!not )(?:correct|right)|checks out|confirm\w*|match\w*)\b|✓", re.I
)
NAMES_RESULT = re.compile(r"\b(?:sum|total|result|product|difference)\b\W*(?:is|=|:)\W*$", re.I)
_ABOUT_A_PART = re.compile(r"\b(?:columns?|digits?|units|ones|tens|place|carry|start)\b", re.I)
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|finally|total|altogether)\b", re.I)


class Mention(NamedTuple):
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


def digit_count(value: Number) -> int:
    return len(whole_digits(value)) + decimals(value)


def trails_off(text: str) -> bool:
    return bool(re.search(r"[0-9]", text)) and text[-1] not in ".!?)]>。"


def is_problem(expression: str, problem: Problem) -> bool:
    numerals = NUMERALS.findall(expression)
    return len(numerals) == len(problem.operands) and sorted(
        read_number(numeral, True) or 0 for numeral in numerals
    ) == sorted(map(magnitude, problem.operands))


def _mentions(text: str, problem: Problem) -> Iterator[Mention]:
    last, last_end, equals_problem = "", 0, False
    for found in EXPRESSION.finditer(text):
        gap, after = text[last_end : found.start()], text[found.end() : found.end() + 40]
        before = gap[-40:]
        is_led_in = bool(_LEADS_IN.search(before))
        is_equated = is_led_in and len(gap) < 30 and not re.search(r"[.!?,;:]\s(?!we|you)", gap)
        if len(NUMERALS.findall(found[0])) > 1:
            equals_problem = is_problem(found[0], problem) or (
                equals_problem and gap.strip() == "="
            )
            last, last_end = found[0], found.end()
            continue
        is_declared = bool(_DECLARES.search(before))
        if (is_declared or not _RULES_OUT.search(before)) and not _GOES_ON.match(after):
            ends = bool(_ENDS_SENTENCE.match(after))
            opens = not text[: found.start()].strip(" =([")
            is_first_line = opens and (ends or after[0] in ",;")
            yield Mention(
                re.sub(r"[()]", "", found[0]),
                found.start(),
                found.end(),
                is_declared,
                is_declared or (equals_problem and is_equated) or is_first_line,
                is_led_in or ends or opens,
                last if is_equated and not equals_problem else "",
            )
        last, last_end, equals_problem = "", found.end(), equals_problem and gap.strip() == "="


def final_mention(text: str, problem: Problem) -> Mention | None:
    """Return the last answer that is stated and not taken back, or else the reply's conclusion."""
    mentions = list(_mentions(text, problem))
    if first := next((m for m in mentions if m.is_stated), None):
        # Once it has answered, a model may go on to set and answer other problems.
        others = {m.numeral for m in mentions if m.start > first.start and _is_other(m, problem)}
        if not _DOUBT.search(text, first.end):
            mentions = [m for m in mentions if m is first or m.numeral not in others]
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


def _is_other(mention: Mention, problem: Problem) -> bool:
    """Return whether a number is the result of a calculation that is far from the problem's."""
    step = read_problem(mention.result_of) if mention.result_of else None
    distance = magnitude(step.truth - problem.truth) if isinstance(step, Problem) else 0
    return 10 * distance > magnitude(problem.truth)


def _conclusion(text: str, mentions: list[Mention], problem: Problem) -> Mention | None:
    """Return the number that a reply ends on, unless it is only a step of the working."""
    operands = set(map(magnitude, problem.operands)) - {magnitude(problem.truth)}
    results = [m for m in mentions if m.is_result and read_number(m.numeral) not in operands]
    if not results:
        return None
    last = results[-1]
    rest = text[last.end :]
    others = [
        n for n in NUMERALS.findall(rest.partition(" not ")[0]) if read_number(n) not in operands
    ]
    if others or _DOUBT.search(rest) or (len(rest) > 20 and trails_off(text)):
        return None
    before = text[: last.start]
    if re.search(r"between [-0-9,.]+ and $", before):
        return None
    is_only = all(read_number(n) in operands for n in NUMERALS.findall(before))
    if is_only and not last.result_of and not _ABOUT_A_PART.search(before):
        return last
    if not last.result_of:
        return last if _is_close(last, problem) else None
    return last if _is_last_step(text, last, problem) else None


def _is_close(mention: Mention, problem: Problem) -> bool:
    """Return whether a number is long enough for a result, as the 12 of one column is not."""
    return sum(map(str.isdigit, mention.numeral)) >= digit_count(problem.truth) - (
        digit_count(problem.truth) > 3
    )


def _is_last_step(text: str, mention: Mention, problem: Problem) -> bool:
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
