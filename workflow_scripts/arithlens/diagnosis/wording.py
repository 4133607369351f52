"""Numbers and lists as they are written in sentences."""

from collections.abc import Sequence

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
PLACES = {-2: "hundredths", -1: "tenths", 1: "tens", 2: "hundreds", 3: "thousands"}
LONGEST_LABEL = 60


def percent(share: float) -> str:
    return f"{100 * share:.{1 if 0 < min(share, 1 - share) < 0.02 else 0}f} %"


def listed(names: Sequence[str]) -> str:
    """Join names as in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(number: int) -> str:
    if 0 < number <= len(ORDINALS):
        return ORDINALS[number - 1]
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def place_name(place: int) -> str:
    """Name the digit that is worth 10 ** `place`."""
    if place == 0:
        return "the last digit (the units)"
    if place in PLACES:
        return f"the {PLACES[place]}"
    if place < 0:
        return f"the {ordinal(-place)} decimal"
    return f"the {ordinal(place + 1)} digit from the right"


def label(text: object) -> str:
    """Return a user's name or value on one short line, with nothing that a terminal would obey."""
    shown = "".join(char if char.isprintable() else " " for char in str(text))
    return shown if len(shown) <= LONGEST_LABEL else f"{shown[: LONGEST_LABEL - 1]}…"
