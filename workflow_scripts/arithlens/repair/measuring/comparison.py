"""Clean runs beside their corrupted versions: the states that both measurements start from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.cache import Prefix
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens

T = TypeVar("T")


@dataclass(frozen=True)
class Pair:
    """A prompt, a corrupted version, and the token to follow (None: the clean run's top token).

    With a `foil`, what is followed is the target's logit minus the foil's.
    """

    clean: Tokens
    corrupted: Tokens
    target: int | None = None
    foil: int | None = None


@dataclass(frozen=True)
class Comparison:
    """A batch of clean runs, and every pair that shares one of them.

    States are at each prompt's own last token, [.., layers + 1, width], as `Subject.residuals`.
    """

    # One entry per clean run.
    last: Tensor
    cache: Prefix
    clean: Tensor
    top: Tensor
    target: Tensor
    foil: Tensor | None
    # One entry per pair: its index among all pairs, its clean run and its corrupted states.
    examples: np.ndarray
    run: Tensor
    corrupted: Tensor


def compare(
    subject: Subject, pairs: Sequence[Pair], measure: Callable[[Comparison], T]
) -> Iterator[T]:
    """Apply `measure` batch by batch. Each distinct clean prompt is run once.

    Either all pairs have a foil, or none.
    """
    members: dict[tuple[Tokens, int | None, int | None], list[int]] = {}
    for index, pair in enumerate(pairs):
        if not pair.clean or not pair.corrupted:
            raise InputError(f"Example {index} has an empty prompt, so no token to read from.")
        subject.require_room(max(len(pair.clean), len(pair.corrupted)), f"Example {index}")
        members.setdefault((pair.clean, pair.target, pair.foil), []).append(index)
    runs = list(members)

    def work(batch: list[int]) -> T:
        release_freed_memory()
        ids = subject.tensor([runs[i][0] for i in batch])
        cache, last = subject.prefix(ids[:, :-1]), ids[:, -1:]
        clean = subject.residuals(last, cache)
        top = subject.logits(clean[:, -1]).argmax(-1)
        given = subject.tensor([-1 if runs[i][1] is None else runs[i][1] for i in batch])

        examples = np.concatenate([members[runs[i]] for i in batch])
        run = subject.tensor([row for row, i in enumerate(batch) for _ in members[runs[i]]])
        changed = [k for k, e in enumerate(examples) if pairs[e].corrupted != pairs[e].clean]
        corrupted = clean[run]
        corrupted[changed] = subject.last_residuals([pairs[examples[k]].corrupted for k in changed])
        target = torch.where(given < 0, top, given)
        foil = None if pairs[0].foil is None else subject.tensor([runs[i][2] for i in batch])
        return measure(Comparison(last, cache, clean, top, target, foil, examples, run, corrupted))

    return by_length([len(clean) for clean, *_ in runs], subject.batch_tokens, work)


def pairs_from_text(
    subject: Subject,
    clean: Sequence[str],
    corrupted: Sequence[str],
    targets: Sequence[str] | None = None,
) -> list[Pair]:
    """Tokenize prompts. A target must be one token after its clean prompt, such as " Paris"."""
    given = [clean, corrupted] + ([] if targets is None else [targets])
    if any(isinstance(texts, str) or len(texts) != len(clean) or not len(texts) for texts in given):
        raise InputError("Pass lists of strings of one length, with one entry per example.")
    prompts = subject.text.encode(clean), subject.text.encode(corrupted)
    if targets is None:
        return [Pair(a, b) for a, b in zip(*prompts, strict=True)]
    pairs = []
    for index, split in enumerate(subject.text.split(clean, targets)):
        if split is None or len(split[1]) > 1:
            raise InputError(
                f"Target {index}, {targets[index]!r}, is not one token of its own after its prompt "
                f"for {subject.name}. Give the space to the target, or pass its first token."
            )
        # Any bare space that moved from the target to the prompt moves for both prompts.
        moved = split[0][len(prompts[0][index]) :]
        pairs.append(Pair(split[0], prompts[1][index] + moved, split[1][0]))
    return pairs
