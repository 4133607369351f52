"""Turning a task's items into the prompts that one model is measured on."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.models.text import Text
from arithlens.repair.measurement import teacher_forced
from arithlens.repair.words import corrupt_words, split_words, unmarked
from arithlens.seeds import stream
from arithlens.settings.repair import Corruptions, LanguageTasks, PromptTask

SHORTEST_PREFIX = 3
# Prompts that come corrupted have no rate. They are filed under this regime and rate.
GIVEN = ("given", 100)
Cell = tuple[str, int]


def _corrupted(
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


def sanity_filters(items: pd.DataFrame, text: Text, space: str) -> pd.Series:
    """For each item, the first filter that drops it, or an empty string."""
    prefixes = [unmarked(prefix).rstrip() for prefix in items.prefix]
    targets = [target.strip() for target in items.target]
    splits = text.split(prefixes, [f" {target}" for target in targets])
    tokens = (
        [split and split[1] for split in splits]
        if space == "target"
        else text.encode(targets, special=False)
    )
    filters = {
        "repeated": pd.DataFrame({"prefix": prefixes, "target": targets}).duplicated(),
        "spans the join": [target is None for target in tokens],
        "several tokens": [target is not None and len(target) != 1 for target in tokens],
        "leaked in the prefix": [
            bool(re.search(rf"(?<!\w){re.escape(target)}(?!\w)", prefix, re.IGNORECASE))
            for prefix, target in zip(prefixes, targets, strict=True)
        ],
        "short prefix": [len(prefix.split()) < SHORTEST_PREFIX for prefix in prefixes],
    }
    dropped = items.dropped.copy() if "dropped" in items else pd.Series("", items.index)
    for reason, fails in filters.items():
        dropped[(dropped == "") & np.asarray(fails)] = reason
    return dropped.astype(
        pd.CategoricalDtype(list(dict.fromkeys([*sorted(set(dropped) - {*filters}), *filters])))
    )


def language_prompts(
    items: pd.DataFrame, task: str, text: Text, settings: LanguageTasks, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """At most `examples` prompts, balanced over the cells, and a count of the items by their fate.

    A large task gives each item one cell; a small one gives each item as many as there is room for.
    """
    dropped = sanity_filters(items, text, settings.space)
    fit = items[dropped == ""]
    cells = list(product(settings.corruptions, settings.rates))
    if fit.empty:
        raise InputError(f"No item of the task {task} passes the sanity filters for {text.name}.")
    used = fit.sample(min(len(fit), settings.examples), random_state=stream(seed, "items", task))
    each = min(len(cells), settings.examples // len(used))
    turns = [[cells[(i * each + k) % len(cells)] for k in range(each)] for i in range(len(used))]
    before, after = ("", " ") if settings.space == "target" else (" ", "")
    spaced = used.assign(
        prefix=used.prefix.str.rstrip() + before, target=after + used.target.str.strip()
    )
    counts = dropped.value_counts(sort=False).drop("").to_dict() | {
        "not needed": len(fit) - len(used),
        "used": len(used),
    }
    fates = pd.DataFrame({"family": task, "fate": list(counts), "n": list(counts.values())})
    return _corrupted(spaced, turns, task, settings, seed), fates


def user_prompts(
    rows: pd.DataFrame, task: str, subject: Subject, settings: PromptTask, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every row of a user's file at every rate, and the rows rejected. An item is a line number."""
    items = rows.set_index("line")
    if "prefix" in items:
        cells = list(product(settings.corruptions, settings.rates))
        prompts = _corrupted(items, [cells] * len(items), task, settings, seed)
    else:
        given = items.rename_axis("item").reset_index().assign(family=task, regime=GIVEN[0])
        prompts = pd.concat(
            [given.assign(rate=0, corrupted=given.clean), given.assign(rate=GIVEN[1])],
            ignore_index=True,
        )

    if settings.chat:
        prompts = prompts.assign(
            clean=prompts.clean.map(subject.text.chat),
            corrupted=prompts.corrupted.map(subject.text.chat),
        )
    else:
        prompts = _space_with_target(prompts, settings.add_space)

    pairs = teacher_forced(subject.text, prompts, special=not settings.chat)
    for line, tokens in zip(prompts["item"], pairs, strict=True):
        for pair in tokens[-1:]:
            subject.require_room(
                max(len(pair.clean), len(pair.corrupted)), f"Task {task}, line {line},"
            )
    rejected = prompts["item"][[not tokens for tokens in pairs]].unique()
    if len(rejected) == len(items):
        raise InputError(
            f"In every row of the task {task}, one token of {subject.name} spans the prompt's end "
            "and the target. End prompts at a word, and leave add_space on."
        )
    fates = pd.DataFrame(
        {
            "family": task,
            "fate": ["spans the join", "used"],
            "n": [len(rejected), len(items) - len(rejected)],
            "lines": [" ".join(map(str, rejected)), ""],
        }
    )
    return prompts[~prompts["item"].isin(rejected)], fates


def _space_with_target(prompts: pd.DataFrame, add_space: bool) -> pd.DataFrame:
    """Byte-pair tokens begin with their space, so a prompt's closing space moves to its target."""
    has_target = prompts.target != ""
    moves = has_target & prompts.clean.str.endswith(" ")
    lacks = has_target & ~prompts.clean.str.contains(r"\s$") & ~prompts.target.str.match(r"\s")
    return prompts.assign(
        clean=prompts.clean.mask(moves, prompts.clean.str.removesuffix(" ")),
        corrupted=prompts.corrupted.mask(moves, prompts.corrupted.str.removesuffix(" ")),
        target=prompts.target.mask(moves | (lacks & add_space), " " + prompts.target),
    )
