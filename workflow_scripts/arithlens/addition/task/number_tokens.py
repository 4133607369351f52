"""Whether a tokenizer cuts every number into groups of one size, and into which tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, product, starmap

from arithlens.models.text import Tokens

# Its length is a multiple of every size of group that is looked for.
RULER = "123456789012"
LARGEST_GROUP = 4
# Numbers of every length, among them the round ones that learnt merges favour.
SAMPLES = [
    number[:length]
    for number in ("123456789012345678", "1" + "0" * 17, "2" + "0" * 17, "9" * 18)
    for length in range(1, 19)
]


@dataclass(frozen=True)
class Groups:
    """A fixed way of cutting numbers. `tokens` has that of every string of up to `size` digits."""

    size: int
    from_left: bool
    tokens: dict[str, int]

    def widths(self, digits: int) -> list[int]:
        """Return how many of a number's digits each of its tokens holds."""
        widths = [min(self.size, digits - start) for start in range(0, digits, self.size)]
        return widths if self.from_left else widths[::-1]

    def _spans(self, digits: int) -> list[range]:
        return list(starmap(range, pairwise(accumulate(self.widths(digits), initial=0))))

    def encode(self, number: str) -> Tokens:
        return tuple(self.tokens[number[s.start : s.stop]] for s in self._spans(len(number)))

    def span(self, digits: int, position: int) -> range:
        """Return the positions of the token that holds `position`, in a number of `digits`."""
        return next(span for span in self._spans(digits) if position in span)

    def token_end(self, digits: int, position: int) -> int:
        """Return the last position of that token, or `position` if the number is too short."""
        return self.span(digits, position)[-1] if position < digits else position

    def endings(self, lead: str) -> Tokens:
        """Return the ten tokens that are `lead` and one more digit."""
        return tuple(self.tokens[lead + digit] for digit in "0123456789")

    @cached_property
    def texts(self) -> dict[int, str]:
        return {token: text for text, token in self.tokens.items()}


def find_groups(encode: Callable[[Sequence[str]], list[Tokens]], prompt: str) -> Groups | None:
    """Return how a tokenizer cuts the numbers that follow `prompt`.

    It is None if the cuts depend on the number's digits, or reach into `prompt`.
    """
    (prefix,) = encode([prompt])

    def after(numbers: Sequence[str]) -> list[Tokens]:
        wholes = encode([prompt + number for number in numbers])
        return [ids[len(prefix) :] if ids[: len(prefix)] == prefix else () for ids in wholes]

    size = len(RULER) // max(1, len(after([RULER])[0]))
    if not 1 <= size <= LARGEST_GROUP:
        return None
    pieces = ["".join(d) for n in range(1, size + 1) for d in product("0123456789", repeat=n)]
    tokens = {
        text: ids[0] for text, ids in zip(pieces, after(pieces), strict=True) if len(ids) == 1
    }
    if len(set(tokens.values())) < len(pieces):
        return None
    seen = after(SAMPLES)
    for from_left in (True, False):
        groups = Groups(size, from_left, tokens)
        if seen == list(map(groups.encode, SAMPLES)):
            return groups
    return None
