"""Turning the rows of a user's file into the prompts that one model is measured on."""

from itertools import product

import pandas as pd

from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.repair.data.text_tasks import as_model_input, corrupted_prompts
from arithlens.repair.data.words import unmarked
from arithlens.repair.measuring.measurement import teacher_forced
from arithlens.settings.repair import PromptTask

# Prompts that come corrupted have no rate. They are filed under this regime and rate.
GIVEN = ("given", 100)


def user_prompts(
    rows: pd.DataFrame, task: str, subject: Subject, settings: PromptTask, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each row of a user's file at each rate, and the rows' counts. Items are file lines."""
    items = rows.assign(target=rows.target.map(unmarked)).set_index("line")
    if "prefix" in items:
        conditions = list(product(settings.corruptions, settings.rates))
        prompts = corrupted_prompts(items, [conditions] * len(items), task, settings, seed)
    else:
        items[["clean", "corrupted"]] = items[["clean", "corrupted"]].map(unmarked)
        given = items.rename_axis("item").reset_index().assign(family=task, regime=GIVEN[0])
        prompts = pd.concat(
            [given.assign(rate=0, corrupted=given.clean), given.assign(rate=GIVEN[1])],
            ignore_index=True,
        )

    # The stored columns `own_*` hold the prompts as the user wrote them, before any template.
    prompts = prompts.assign(own_clean=prompts.clean, own_corrupted=prompts.corrupted)
    prompts = as_model_input(prompts, subject.text, settings)

    pairs = teacher_forced(subject.text, prompts, special=not settings.chat)
    for line, tokens in zip(prompts["item"], pairs, strict=True):
        for pair in tokens[-1:]:
            longest = max(len(pair.clean), len(pair.corrupted))
            subject.require_room(longest, f"Task {task}, line {line},")
    rejected = prompts["item"][[not tokens for tokens in pairs]].unique()
    if len(rejected) == len(items):
        raise InputError(
            f"In every row of the task {task}, one token of {subject.name} spans the prompt's end "
            "and the target. End prompts at a word, and leave add_space on."
        )
    counts = [
        (task, "spans the join", len(rejected), " ".join(map(str, rejected))),
        (task, "used", len(items) - len(rejected), ""),
    ]
    item_counts = pd.DataFrame(counts, columns=["family", "fate", "n", "lines"])
    return prompts[~prompts["item"].isin(rejected)], item_counts
