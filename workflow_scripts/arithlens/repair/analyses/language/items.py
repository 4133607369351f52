"""Filtering a language task's items, and making the prompts that one model is measured on."""

import re
from itertools import product

import numpy as np
import pandas as pd

from arithlens.errors import InputError
from arithlens.models.text import Text
from arithlens.repair.data.text_tasks import corrupted_prompts
from arithlens.repair.data.words import unmarked
from arithlens.settings.repair import LanguageTasks
from arithlens.stats.seeds import stream

SHORTEST_PREFIX = 3
OTHER_NUMBER = {"is": "are", "has": "have", "does": "do", "are": "is", "have": "has", "do": "does"}


def sanity_filters(
    items: pd.DataFrame, text: Text, space: str, may_leak: bool = False
) -> pd.Series:
    """Return, for each item, the first filter that drops it, or an empty string."""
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
    if may_leak:
        del filters["leaked in the prefix"]
    dropped = items.dropped.copy() if "dropped" in items else pd.Series("", items.index)
    for reason, fails in filters.items():
        dropped[(dropped == "") & np.asarray(fails)] = reason
    return dropped.astype(pd.CategoricalDtype([*sorted(set(dropped) - {*filters}), *filters]))


def language_prompts(
    items: pd.DataFrame, task: str, text: Text, settings: LanguageTasks, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return at most `examples` prompts, and a count of the items used and excluded, by reason.

    The prompts are balanced over the conditions, each a corruption and a rate. A large task gives
    each item one condition, and a small one as many as there is room for.
    """
    dropped = sanity_filters(items, text, settings.space, may_leak=task == "cloze-context")
    fit = items[dropped == ""]
    conditions = list(product(settings.corruptions, settings.rates))
    if fit.empty:
        raise InputError(f"No item of the task {task} passes the sanity filters for {text.name}.")
    used = fit.sample(min(len(fit), settings.examples), random_state=stream(seed, "items", task))
    each = min(len(conditions), settings.examples // len(used))
    assigned = [
        [conditions[(i * each + k) % len(conditions)] for k in range(each)]
        for i in range(len(used))
    ]
    before, after = ("", " ") if settings.space == "target" else (" ", "")
    spaced = used.assign(
        prefix=used.prefix.str.rstrip() + before, target=after + used.target.str.strip()
    )
    counts = dropped.value_counts(sort=False).drop("").to_dict() | {
        "not needed": len(fit) - len(used),
        "used": len(used),
    }
    item_counts = pd.DataFrame({"family": task, "fate": list(counts), "n": list(counts.values())})
    prompts = corrupted_prompts(spaced, assigned, task, settings, seed)
    if task == "agreement-choice":
        prompts["foil"] = after + prompts.target.str.strip().map(OTHER_NUMBER)
    return prompts, item_counts
