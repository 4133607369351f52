"""Scoring a model's answer to each trial, running the prefix that trials share only once."""

from collections import defaultdict

import numpy as np
import pandas as pd

from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens, shared_prefix
from arithlens.repair.data.sequence_prompts import render


def right_answers(subject: Subject, trials: pd.DataFrame, terminated: bool) -> np.ndarray:
    """Return whether each row's `target` is predicted. With `terminated`, a comma must follow."""
    prompts, stems = ([render(terms.tolist()) for terms in trials[c]] for c in ("shown", "stem"))
    ending = "," if terminated else ""
    splits = subject.text.split(prompts, [f" {n}{ending}" for n in trials.target])
    if not all(splits):
        raise InputError(f"For {subject.name}, one token spans a comma and the number after it.")
    pairs = list(filter(None, splits))
    members: dict[Tokens, list[int]] = defaultdict(list)
    for index, stem in enumerate(subject.text.encode(stems)):
        members[stem].append(index)
    distinct, right = list(members), np.zeros(len(trials), dtype=bool)

    def work(batch: list[int]) -> None:
        cache = subject.prefix(subject.tensor([distinct[i] for i in batch]))
        alike = defaultdict(list)
        for row, i in enumerate(batch):
            for index in members[distinct[i]]:
                prompt, target = pairs[index]
                shared = shared_prefix(distinct[i], prompt[:-1])
                alike[shared, len(prompt), len(target)].append((row, index))
        for (shared, _, written), group in alike.items():
            rows, indices = map(list, zip(*group, strict=True))
            ids = subject.tensor([(pairs[i][0] + pairs[i][1])[shared:] for i in indices])
            prefix = cache.before(shared).select(subject.tensor(rows))
            top = subject.logits(subject.run(ids[:, :-1], prefix, last=written).final).argmax(-1)
            right[indices] = (top == ids[:, -written:]).all(1).cpu().numpy()

    list(by_length([len(stem) for stem in distinct], subject.batch_tokens, work))
    return right
