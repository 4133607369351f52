"""Turning the rows of a user's file into the prompts that one model is measured on."""

from itertools import product

import pandas as pd

from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.repair.data.text_tasks import corrupted_prompts, space_with_target
from arithlens.repair.data.words import unmarked
from arithlens.repair.measuring.measurement import teacher_forced
from arithlens.settings.repair import PromptTask

# Prompts that come corrupted have no rate. They are filed under this regime and rate.
GIVEN = ("given", 100)


def user_prompts(
    rows: pd.DataFrame, task: str, subject: Subject, settings: PromptTask, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every row of a user's file at every rate, and the rows rejected. An item is a line number."""
    items = rows.assign(target=rows.target.map(unmarked)).set_index("line")
    if "prefix" in items:
        cells = list(product(settings.corruptions, settings.rates))
        prompts = corrupted_prompts(items, [cells] * len(items), task, settings, seed)
    else:
        items = items.assign(
            clean=items.clean.map(unmarked), corrupted=items.corrupted.map(unmarked)
        )
        given = items.rename_axis("item").reset_index().assign(family=task, regime=GIVEN[0])
        prompts = pd.concat(
            [given.assign(rate=0, corrupted=given.clean), given.assign(rate=GIVEN[1])],
            ignore_index=True,
        )

    # The prompts as the user would know them, before any template.
    prompts = prompts.assign(own_clean=prompts.clean, own_corrupted=prompts.corrupted)
    if settings.chat:
        prompts = prompts.assign(
            clean=prompts.clean.map(subject.text.chat),
            corrupted=prompts.corrupted.map(subject.text.chat),
        )
    else:
        prompts = space_with_target(prompts, settings.add_space)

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
