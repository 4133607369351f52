"""Settings of the test whether attention masks switch an adder's fibres on and off."""

from itertools import product
from typing import Annotated, Literal, get_args

from pydantic import Field

from arithlens.settings.base import Count, Section, Share

Mask = Literal["free", "first", "later", "sham"]
FREE, FIRST, LATER, SHAM = MASKS = get_args(Mask)
Repeats = Annotated[int, Field(ge=0, le=1000)]


class Seeds(Section):
    """How many adders are trained under each mask."""

    free: Annotated[Repeats, Field(ge=1)] = 20
    first: Repeats = 10
    later: Repeats = 10
    sham: Repeats = 10


class Matching(Section):
    """Each adder is trained to this share of digits right, for at most `steps`.

    The share is set on so many `problems`, and everything is measured on as many others. A seed
    that is then further from it than `tolerance` is listed, and left out of the comparisons.
    """

    accuracy: Share = 0.89
    tolerance: Share = 0.01
    steps: Count = 4000
    problems: Annotated[int, Field(ge=200, le=20_000)] = 2000


class Emergence(Matching):
    seeds: Seeds = Seeds()

    @property
    def runs(self) -> list[tuple[str, int]]:
        """Each adder's mask and seed, with the masks taking turns."""
        counts = self.seeds.model_dump()
        every = product(range(max(counts.values())), MASKS)
        return [(mask, seed) for seed, mask in every if seed < counts[mask]]
