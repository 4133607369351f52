"""Measuring a table of prompts: accuracy, readouts and linearity from one set of runs.

The prompts have the columns item, family, regime, rate, clean, corrupted and target. The same
item at every rate is one unit of resampling. With a column `foil`, the model chooses between that
token and the target.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from tqdm import tqdm

from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.overruns import overruns
from arithlens.models.parts import part_size
from arithlens.models.subject import Subject
from arithlens.models.text import Text, Tokens
from arithlens.repair.linearity import linearity_table
from arithlens.repair.measuring.comparison import Comparison, Pair, compare
from arithlens.repair.measuring.fitted_lens import FittedLens
from arithlens.repair.readouts import REFERENCES, Reader

# Prompts are tokenized and measured at most this many at a time, which keeps memory flat.
CHUNK = 10_000
TEXTS = ["clean", "corrupted", "target"]


def teacher_forced(
    text: Text, prompts: pd.DataFrame, special: bool, joined: bool = True
) -> list[list[Pair]]:
    """Return, for each prompt, one pair per token of its target; none if a token spans the join.

    Without `joined`, the target is tokenized on its own. An empty target is the clean top token.
    """
    clean, corrupted, targets = (prompts[column].tolist() for column in TEXTS)
    plain = text.encode(clean, special), text.encode(corrupted, special)
    splits: list[tuple[Tokens, Tokens] | None] = (
        text.split(clean, targets, special)
        if joined
        else list(zip(plain[0], text.encode(targets, special=False), strict=True))
    )
    pairs = []
    for a, b, target, split in zip(*plain, targets, splits, strict=True):
        if not target:
            pairs.append([Pair(a, b)])
        elif split is None:
            pairs.append([])
        else:
            prompt, tokens = split
            b += prompt[len(a) :]
            pairs.append(
                [Pair(prompt + tokens[:k], b + tokens[:k], t) for k, t in enumerate(tokens)]
            )
    if "foil" in prompts:
        foils = teacher_forced(
            text, prompts.assign(target=prompts.foil).drop(columns="foil"), special, joined
        )
        return [
            [replace(pair, foil=foil.target) for pair, foil in zip(*both, strict=True)]
            for both in zip(pairs, foils, strict=True)
        ]
    return pairs


def _choice(subject: Subject, batch: Comparison) -> dict[str, Tensor]:
    """Return the token that each corrupted run emits, and its `margin` over the next best."""
    logits, target = subject.logits(batch.corrupted[:, -1]), batch.target[batch.run]
    if batch.foil is None:
        best, tokens = logits.topk(2)
    else:
        allowed = torch.stack([batch.foil[batch.run], target], dim=1)
        best, order = logits.gather(1, allowed).sort(descending=True, stable=True)
        tokens = allowed.gather(1, order)
    emitted, margin = tokens[:, 0], best[:, 0] - best[:, 1]
    return {"correct": emitted == target, "emitted": emitted, "wanted": target, "margin": margin}


def measure_pairs(
    subject: Subject,
    pairs: Sequence[Sequence[Pair]],
    alphas: Sequence[float],
    reader: Reader | None,
    bar: tqdm,
) -> dict[str, pd.DataFrame]:
    """Return tables keyed by `example`, an index into `pairs`, and `token`, one into its target."""

    def measure(batch: Comparison) -> dict[str, pd.DataFrame]:
        outcomes = {name: values.cpu().numpy() for name, values in _choice(subject, batch).items()}
        tables = {
            "outcomes": pd.DataFrame({"example": batch.examples, **outcomes}),
            "linearity": linearity_table(subject, batch, alphas),
        }
        if reader:
            tables["readouts"] = reader.table(batch)
        bar.update(int((token[batch.examples] == 0).sum()))
        return tables

    example = np.repeat(np.arange(len(pairs)), [len(tokens) for tokens in pairs])
    token = np.array([k for tokens in pairs for k in range(len(tokens))])
    batches = list(compare(subject, [pair for tokens in pairs for pair in tokens], measure))
    tables = {}
    for name in batches[0]:
        table = pd.concat([batch[name] for batch in batches]).sort_values("example", kind="stable")
        tables[name] = table.assign(token=token[table.example], example=example[table.example])
    return tables


def _in_parts(
    subject: Subject,
    pairs: Sequence[Sequence[Pair]],
    first: int,
    size: int,
    measure: Callable[[Sequence[Sequence[Pair]]], dict[str, pd.DataFrame]],
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the named tables of each part of `size` prompts, whose `example` indexes `pairs`.

    A batch holds prompts of one length, so a part of mixed lengths would run them one by one.
    """
    order = np.argsort([len(tokens[0].clean) for tokens in pairs], kind="stable")
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        work = partial(measure, [pairs[index] for index in chosen])
        for name, table in subject.parts.tables((first + start, size), work).items():
            yield name, table.assign(example=chosen[table.example])


def _answers(text: Text, tokens: pd.DataFrame) -> pd.DataFrame:
    """Decode each answer up to its first wrong token, past which teacher forcing hides it."""
    wrong = ~tokens.correct
    written = tokens[wrong.groupby(tokens.example).cumsum() - wrong == 0]
    expected = tokens.groupby("example").wanted.agg(lambda ids: text.decode(ids.tolist()))
    answer = written.groupby("example").emitted.agg(lambda ids: text.decode(ids.tolist()))
    return pd.DataFrame({"expected": expected, "answer": answer})


def _with_endings(
    subject: Subject, prompts: pd.DataFrame, outcomes: pd.DataFrame, written: Mapping[int, Tokens]
) -> pd.DataFrame:
    """Return the outcomes with those wrong whose answer runs on, as 460 does for the target 46.

    `written` has the tokens of each corrupted prompt and its target, by example.
    """
    outcomes, room = outcomes.copy(), subject.context or np.inf
    right = [key for key, ids in written.items() if outcomes.correct[key] and len(ids) <= room]

    def work(batch: list[int]) -> None:
        keys = [right[index] for index in batch]
        result = subject.run(subject.tensor([written[k] for k in keys]), last=1, keep_cache=True)
        for row, more in overruns(subject, result, dict(enumerate(prompts.target[keys]))).items():
            key = keys[row]
            # After the prompt 5,6,7, a comma begins the next term.
            if more[0] != "," or not prompts.corrupted[key].endswith(","):
                outcomes.loc[key, ["correct", "answer"]] = False, outcomes.answer[key] + more

    list(by_length([len(written[key]) for key in right], subject.batch_tokens, work))
    return outcomes


def measure_prompts(
    subject: Subject,
    prompts: pd.DataFrame,
    alphas: Sequence[float],
    *,
    special: bool = True,
    joined: bool = True,
    readouts: bool = True,
    terminated: bool = False,
    answers: bool = False,
    lens: FittedLens | None = None,
) -> dict[str, pd.DataFrame]:
    """Return `outcomes` (a row per prompt), `readouts` and `linearity`, which join on `example`.

    A prompt is correct if every token of its target is the top one. With `terminated`, a
    target's last token only marks its end: it is scored, but not read layer by layer. With
    `answers`, outcomes also have the model's `answer`, up to its first wrong token, and the text
    that was `expected`. A target is then a whole answer, whose last number or word must end there.
    """
    prompts = prompts.reset_index(drop=True)
    reader = Reader(subject, REFERENCES, controls=True, lens=lens) if readouts else None
    parts: dict[str, list[pd.DataFrame]] = {}
    written: dict[int, Tokens] = {}
    # A patched pass starts at its layer, and so runs half of the layers on average.
    patches = subject.layers * len(alphas) // 2
    longest = max(map(len, subject.text.encode(prompts.clean[:100].tolist())), default=1)
    size = part_size(subject.weight_count, longest + patches)
    with tqdm(total=len(prompts), desc="measuring", unit="prompt") as bar:
        measure = partial(measure_pairs, subject, alphas=alphas, reader=reader, bar=bar)
        for first in range(0, len(prompts), CHUNK):
            pairs = teacher_forced(subject.text, prompts[first : first + CHUNK], special, joined)
            if not all(pairs):
                row = prompts.iloc[first + pairs.index([])]
                raise InputError(
                    f"For {subject.name}, one token spans the end of {row.clean!r} and "
                    f"{row.target!r}."
                )
            for example, (*_, last) in enumerate(pairs if answers else [], first):
                if last.target is not None:
                    written[example] = (*last.corrupted, last.target)
            read = np.array([len(tokens) - terminated for tokens in pairs])
            for name, table in _in_parts(subject, pairs, first, size, measure):
                kept = table if name == "outcomes" else table[table.token < read[table.example]]
                parts.setdefault(name, []).append(kept.assign(example=kept.example + first))
    tables = {
        name: pd.concat(chunks).sort_values("example", kind="stable", ignore_index=True)
        for name, chunks in parts.items()
    }
    tokens = tables["outcomes"]
    whole = tokens.groupby("example").agg(
        correct=("correct", "all"), tokens=("correct", "size"), margin=("margin", "min")
    )
    if answers:
        whole = whole.join(_answers(subject.text, tokens))
        whole = _with_endings(subject, prompts, whole, written)
    outcomes = prompts.drop(columns=TEXTS).join(whole).rename_axis("example").reset_index()
    return tables | {"outcomes": outcomes}
