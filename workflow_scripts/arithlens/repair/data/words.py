"""Corrupting a prompt word by word, outside the spans marked <keep>like this</keep>."""

import re
from dataclasses import dataclass

import numpy as np

from arithlens.errors import InputError

MARK = re.compile(r"(</?keep>)", re.IGNORECASE)
# A word without the punctuation around it.
CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
CONSTANT = "the"


@dataclass(frozen=True)
class Word:
    space: str
    text: str
    protected: bool


def split_words(marked: str, protect_last: int) -> list[Word]:
    """Split a prompt into words. One that a marked span touches is protected whole."""
    pieces = MARK.split(marked)
    marks = [mark.lower() for mark in pieces[1::2]]
    if marks != ["<keep>", "</keep>"] * (len(marks) // 2):
        raise InputError("each <keep> needs a </keep> before the next begins")
    kept = [index % 2 == 1 for index, piece in enumerate(pieces[::2]) for _ in piece]
    matches = list(re.finditer(r"(\s*)(\S+)", "".join(pieces[::2])))
    words = []
    for index, match in enumerate(matches):
        protected = any(kept[slice(*match.span(2))]) or index >= len(matches) - protect_last
        words.append(Word(match[1], match[2], protected))
    return words


def unmarked(marked: str) -> str:
    return MARK.sub("", marked)


def typo(word: str, rng: np.random.Generator) -> str:
    """Swap two neighbouring letters, or drop or double one. Digits are left alone."""
    letters = [index for index, character in enumerate(word) if character.isalpha()]
    if not letters:
        return word
    at = rng.choice(letters)
    slips = [word[:at] + word[at] + word[at:]]
    if len(letters) > 1:
        slips.append(word[:at] + word[at + 1 :])
    if at + 1 in letters and word[at] != word[at + 1]:
        slips.append(word[:at] + word[at + 1] + word[at] + word[at + 2 :])
    return slips[rng.integers(len(slips))]


def corrupt_words(words: list[Word], corruption: str, rate: int, rng: np.random.Generator) -> str:
    """Corrupt each unprotected word with a chance of `rate` percent."""
    hits = rng.random(len(words)) < rate / 100
    shown: list[tuple[str, str]] = []
    for word, hit in zip(words, hits, strict=True):
        if word.protected or not hit:
            shown.append((word.space, word.text))
        elif corruption == "constant":
            shown.append((word.space, CORE.sub(CONSTANT, word.text)))
        elif corruption == "typos":
            shown.append((word.space, typo(word.text, rng)))
    # Dropout leaves a word to read from, and the prompt starts as it did.
    shown = shown or [("", words[-1].text)]
    shown[0] = (words[0].space, shown[0][1])
    return "".join(space + text for space, text in shown)
