"""Measuring text and breaking it into lines, in points. No character is dropped."""

import re
import textwrap
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

# The spaces within "n = 40", "95 %", "[0.1, 0.2]" and products, where no line should end.
UNBROKEN = r"(?<=[=×]) | (?=[=×%]|\(%|[-\d.]+\])"


@lru_cache(maxsize=4096)
def _width(line: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(line, font, False)[0] if line else 0


def width_of(text: Text, words: str) -> float:
    """Return the width of the longest line of `words`, in the font of `text`."""
    font = text.get_fontproperties().copy()
    return max(_width(line, font) for line in words.split("\n"))


def wrapped(text: Text, words: str, room: float) -> str:
    """Return `words` in as few lines as fit `room` in the font of `text`, of about equal length."""
    if width_of(text, words) <= room:
        return words
    if "\n" in words:
        return "\n".join(wrapped(text, line, room) for line in words.split("\n"))
    # Ordinary text has at most three characters to an em.
    lengths = range(1, 2 + int(3 * room / text.get_fontproperties().get_size_in_points()))
    glued = re.sub(UNBROKEN, "\N{NO-BREAK SPACE}", words)
    for source, splits_words in ((glued, False), (words, False), (words, True)):
        options = [textwrap.wrap(source, n, break_long_words=splits_words) for n in lengths]
        for lines in sorted(options, key=len):
            if all(width_of(text, line) <= room for line in lines):
                return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")
    return words
