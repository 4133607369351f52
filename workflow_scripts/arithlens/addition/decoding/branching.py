"""Following a batch of answers that branches, with a bound on the cache that any pass makes."""

from collections.abc import Callable, Iterable
from typing import Protocol, Self, TypeVar

import numpy as np

from arithlens.models.budgets import decoded_tokens
from arithlens.models.cache import Prefix


class Rows(Protocol):
    """Answers of one length so far, which continue the rows of a cache."""

    @property
    def cache(self) -> Prefix: ...

    def __len__(self) -> int: ...

    def only(self, rows: np.ndarray) -> Self: ...


R = TypeVar("R", bound=Rows)


def follow(waiting: list[R], advance: Callable[[R], Iterable[R]], batch_tokens: int) -> None:
    """Apply `advance` to what is `waiting`, and to all that it returns, until none is left.

    Too many rows go on in halves. The list is emptied, which frees each cache after its last use.
    """
    most_cached = decoded_tokens(batch_tokens, waiting[0].cache.token_bytes)
    while waiting:
        # The latest go first, so that few caches are alive at once.
        count = len(now := waiting.pop())
        if count > 1 and count * now.cache.length > most_cached:
            waiting += map(now.only, np.array_split(np.arange(count), 2))
        elif count:
            waiting += advance(now)
