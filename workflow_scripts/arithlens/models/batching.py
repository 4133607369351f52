"""Batches of prompts of equal length, so that none is padded, under a budget of tokens."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

import torch

T = TypeVar("T")


def in_batches(indices: Sequence[int], size: int, work: Callable[[list[int]], T]) -> Iterator[T]:
    """Apply `work` to consecutive batches, halving them when the GPU runs out of memory.

    A batch that fails is done again in parts, so `work` must return a sum and not add to a total.
    """
    done, size = 0, max(1, size)
    while done < len(indices):
        batch = list(indices[done : done + size])
        try:
            result = work(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
            size = len(batch) // 2
            warnings.warn(f"Out of memory: halving the batch to {size}", stacklevel=2)
            continue
        done += len(batch)
        yield result


def by_length(
    lengths: Sequence[int],
    tokens: int,
    work: Callable[[list[int]], T],
    kinds: Sequence[Hashable] | None = None,
) -> Iterator[T]:
    """Apply `work` to batches of indices that share a length (and a kind), `tokens` at a time."""
    groups: dict[tuple[int, Hashable], list[int]] = defaultdict(list)
    for index, length in enumerate(lengths):
        groups[length, kinds[index] if kinds else None].append(index)
    for (length, _), indices in groups.items():
        batches = -(-len(indices) // max(1, tokens // length))
        yield from in_batches(indices, -(-len(indices) // batches), work)
