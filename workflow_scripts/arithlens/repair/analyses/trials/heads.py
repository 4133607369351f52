"""Which heads bring a corrupted sequence's answer to the last position, and where they look.

Every number must be one token, so that the runs' positions match.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch

from arithlens.models.interventions.patch_passes import sweep_patches
from arithlens.models.interventions.reading import read_attention
from arithlens.models.interventions.sweeps import LAST, Contrast, Sweep
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens
from arithlens.repair.data.sequence_prompts import render
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import mean_summary
from arithlens.stats.patch_effects import pooled_effects, with_gaps

HEAD = ["layer", "head"]
# Attention weights are square in the prompt, so only this many prompts' are held at once.
PROMPTS_AT_ONCE = 8


def _prompts(subject: Subject, terms: pd.Series) -> list[Tokens]:
    return subject.text.encode([render(row.tolist()) for row in terms])


def _tokens(subject: Subject, numbers: pd.Series) -> list[int]:
    return [tokens[-1] for tokens in subject.text.encode([f"{render([1])} {n}" for n in numbers])]


def _effects(subject: Subject, *parts: Sequence) -> pd.DataFrame:
    """Return each head's effect. `parts` are the bases, the donors, and the answers of each."""
    pairs = [Contrast(base, donor, (a, b)) for base, donor, a, b in zip(*parts, strict=True)]
    patches = pd.concat(sweep_patches(subject, pairs, Sweep(["head"], LAST, range(subject.layers))))
    patches = with_gaps(patches)
    return pooled_effects(patches, HEAD).assign(gap=patches.gap.abs().mean())


def restoring_heads(subject: Subject, sweep: pd.DataFrame) -> pd.DataFrame:
    """Patch each head from the clean run into the corrupted one: target against next best."""
    corrupted, targets = _prompts(subject, sweep.shown), _tokens(subject, sweep.target)
    logits = subject.logits(subject.last_residuals(corrupted)[:, -1])
    foils = logits.scatter(1, subject.tensor(targets)[:, None], -torch.inf).argmax(1).tolist()
    return _effects(subject, corrupted, _prompts(subject, sweep.clean), foils, targets)


def rescuing_heads(subject: Subject, trials: pd.DataFrame) -> pd.DataFrame:
    """Patch each head from a trial into its counterfactual, with the next-to-last term wrong."""
    rows = trials[(trials.test == "one") & (trials["size"] == 1)]
    donors, bases = rows[~rows.counterfactual], rows[rows.counterfactual]
    prompts = _prompts(subject, bases.shown), _prompts(subject, donors.shown)
    answers = _tokens(subject, donors.alternative_target), _tokens(subject, donors.target)
    return _effects(subject, *prompts, *answers)


def _by_term(subject: Subject, sequences: pd.Series) -> Iterator[np.ndarray]:
    """Yield the last position's attention to each term with its comma: [layers, heads, terms].

    The first term is left out, since it is an attention sink, and so is the last.
    """
    two, one = subject.text.encode([render([1, 1]), render([1])])
    stride, texts = len(two) - len(one), [render(terms.tolist()) for terms in sequences]
    for first in range(0, len(texts), PROMPTS_AT_ONCE):
        at = slice(first, first + PROMPTS_AT_ONCE)
        attention = read_attention(subject, texts[at])
        for weights, terms in zip(attention, sequences.iloc[at], strict=True):
            inner = weights[:, :, -1, -stride * (len(terms) - 1) : -stride]
            yield inner.reshape(*inner.shape[:2], -1, stride).sum(-1)


def attention_table(subject: Subject, sweep: pd.DataFrame) -> pd.DataFrame:
    """Return each head's attention to the intact terms and to the corrupted ones.

    `avoidance` is what the corrupted places get in the clean run, less what they get now.
    """
    parts = []
    runs = zip(_by_term(subject, sweep.clean), _by_term(subject, sweep.shown), strict=True)
    for example, (before, after) in enumerate(runs):
        hit = (sweep.clean.iloc[example] != sweep.shown.iloc[example])[1:-1]
        layer, head = np.indices(after.shape[:2])
        measures = {
            "to_surviving": after @ ~hit,
            "to_corrupted": after @ hit,
            "avoidance": (before - after) @ hit,
        }
        columns = {"layer": layer, "head": head, **measures}
        flat = {name: values.flatten() for name, values in columns.items()}
        parts.append(pd.DataFrame(flat).assign(example=example))

    def row(group: pd.DataFrame) -> Iterator[Row]:
        estimates = [mean_summary(name, group.example, group[name]) for name in measures]
        yield {"n": len(group), **{k: v for estimate in estimates for k, v in estimate.items()}}

    return tabulate(pd.concat(parts), HEAD, row)
