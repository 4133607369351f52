"""The prompts of a task on text: corrupting its items, and where their spaces go."""

from collections.abc import Sequence

import pandas as pd

from arithlens.errors import InputError
from arithlens.repair.data.words import corrupt_words, split_words, unmarked
from arithlens.settings.repair import Corruptions
from arithlens.stats.seeds import stream

Cell = tuple[str, int]


def corrupted_prompts(
    items: pd.DataFrame,
    cells: Sequence[Sequence[Cell]],
    task: str,
    settings: Corruptions,
    seed: int,
) -> pd.DataFrame:
    """A prompt for each item in each of its cells. A higher rate hits the same words and more."""
    rows = []
    for (item, prefix, target), own in zip(
        items[["prefix", "target"]].itertuples(), cells, strict=True
    ):
        try:
            words = split_words(prefix, settings.protect_last)
        except InputError as error:
            raise InputError(f"Task {task}, line {item}: {error}.") from None
        clean = unmarked(prefix)
        if not words:
            raise InputError(f"Task {task}, line {item}: the prefix has no words.")
        ending = clean[len(clean.rstrip()) :]
        for regime, rate in own:
            shown = corrupt_words(words, regime, rate, stream(seed, "words", task, item))
            rows.append((item, task, regime, rate, clean, shown + ending, target))
    return pd.DataFrame(
        rows, columns=["item", "family", "regime", "rate", "clean", "corrupted", "target"]
    )


def space_with_target(prompts: pd.DataFrame, add_space: bool) -> pd.DataFrame:
    """Byte-pair tokens begin with their space, so a prompt's closing space moves to its target."""
    has_target = prompts.target != ""
    moves = has_target & prompts.clean.str.endswith(" ")
    lacks = has_target & ~prompts.clean.str.contains(r"\s$") & ~prompts.target.str.match(r"\s")
    return prompts.assign(
        clean=prompts.clean.mask(moves, prompts.clean.str.removesuffix(" ")),
        corrupted=prompts.corrupted.mask(moves, prompts.corrupted.str.removesuffix(" ")),
        target=prompts.target.mask(moves | (lacks & add_space), " " + prompts.target),
    )
