"""The prompts of a task on text: corrupting its items, and where their spaces go."""

from collections.abc import Sequence

import pandas as pd

from arithlens.errors import InputError
from arithlens.models.text import Text
from arithlens.repair.data.words import corrupt_words, split_words, unmarked
from arithlens.settings.repair import Corruptions, PromptTask
from arithlens.stats.seeds import stream

# A kind of corruption, and its rate.
Condition = tuple[str, int]


def corrupted_prompts(
    items: pd.DataFrame,
    conditions: Sequence[Sequence[Condition]],
    task: str,
    settings: Corruptions,
    seed: int,
) -> pd.DataFrame:
    """Return a prompt for each item and condition. A higher rate hits the same words and more."""
    rows = []
    for (item, prefix, target), assigned in zip(
        items[["prefix", "target"]].itertuples(), conditions, strict=True
    ):
        try:
            words = split_words(prefix, settings.protect_last)
        except InputError as error:
            raise InputError(f"Task {task}, line {item}: {error}.") from None
        clean = unmarked(prefix)
        if not words:
            raise InputError(f"Task {task}, line {item}: the prefix has no words.")
        ending = clean[len(clean.rstrip()) :]
        for regime, rate in assigned:
            shown = corrupt_words(words, regime, rate, stream(seed, "words", task, item))
            rows.append((item, task, regime, rate, clean, shown + ending, target))
    return pd.DataFrame(
        rows, columns=["item", "family", "regime", "rate", "clean", "corrupted", "target"]
    )


def as_model_input(prompts: pd.DataFrame, text: Text, settings: PromptTask) -> pd.DataFrame:
    """Wrap prompts in the chat template, or else move each one's final space to its target."""
    if settings.chat:
        return prompts.assign(**{c: prompts[c].map(text.chat) for c in ("clean", "corrupted")})
    # Byte-pair tokens begin with their space.
    has_target = prompts.target != ""
    moves = has_target & prompts.clean.str.endswith(" ")
    lacks = has_target & ~prompts.clean.str.contains(r"\s$") & ~prompts.target.str.match(r"\s")
    return prompts.assign(
        clean=prompts.clean.mask(moves, prompts.clean.str.removesuffix(" ")),
        corrupted=prompts.corrupted.mask(moves, prompts.corrupted.str.removesuffix(" ")),
        target=prompts.target.mask(moves | (lacks & settings.add_space), " " + prompts.target),
    )
