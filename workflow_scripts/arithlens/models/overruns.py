"""Whether a model ends an answer where it should, or runs on: `10` is not the answer `1`."""

import re
from collections.abc import Mapping

from arithlens.models.subject import Pass, Subject

# What may stand between two digits of one number: a point, a mark of thousands, or an exponent.
JOINER = r"(?:[.,'’\u00a0\u2009\u202f]|[eE][+-]?)"
# 1.0 and 1.00 are still 1, but 1.000 may be a thousand.
MORE_OF_A_NUMBER = re.compile(rf"(?!\.00?(?![0-9])){JOINER}?[0-9]+")
# After these, only the next token can tell. U+FFFD stands for a character's first bytes.
OPEN_NUMBER = re.compile(rf"(?:{JOINER}|\.00?)?\ufffd*")
OPEN_WORD = re.compile(r"\ufffd*")
MOST_TOKENS = 6


def _is_spaced_script(character: str) -> bool:
    """Return whether a letter's script puts spaces between words, as those with capitals do."""
    return character.islower() or character.isupper()


def overrun(answer: str, following: str) -> str | None:
    """Return the start of `following` that lengthens the answer's last number or word.

    That is empty if the answer has ended, and None if more text is needed to tell.
    """
    if re.search(r"[0-9]\Z", answer):
        if OPEN_NUMBER.fullmatch(following):
            return None
        return more[0] if (more := MORE_OF_A_NUMBER.match(following)) else ""
    if not _is_spaced_script(answer[-1:]):
        return ""
    if OPEN_WORD.fullmatch(following):
        return None
    return following if _is_spaced_script(following[0]) else ""


def overruns(subject: Subject, result: Pass, answers: Mapping[int, str]) -> dict[int, str]:
    """Return the `overrun` of each answer that has one, decoding greedily until that is clear.

    `answers` and the result are keyed by the rows of `result`, a pass that ended with each answer's
    last token and kept its cache.
    """
    found: dict[int, str] = {}
    # Some tokenizers drop a text's leading space, so another token goes first.
    padding = subject.text.encode(["0"], special=False)[0]
    written, skipped = {key: list(padding) for key in answers}, len(subject.text.decode(padding))
    keys, rows = list(answers), subject.tensor(list(answers))
    for _ in range(MOST_TOKENS if answers else 0):
        assert result.cache is not None
        tokens, undecided = subject.logits(result.final[rows, -1]).argmax(-1), []
        for index, (key, token) in enumerate(zip(keys, tokens.tolist(), strict=True)):
            written[key].append(token)
            more = overrun(answers[key], subject.text.decode(written[key])[skipped:])
            if more is None:
                undecided.append(index)
            elif more:
                found[key] = more
        if not undecided or result.cache.length == subject.context:
            break
        cache = result.cache.select(rows[undecided])
        result = subject.run(tokens[undecided][:, None], cache, keep_cache=True)
        keys, rows = [keys[index] for index in undecided], subject.tensor(range(len(undecided)))
    return found
