"""Long work on a model in parts, which a job keeps so that it can resume after a kill."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pandas as pd

from arithlens.io.storage import is_whole, load_notes, load_table, save_arrays, save_table

Tables = dict[str, pd.DataFrame]
# The floating-point operations of a part: about a quarter of an hour on one core.
PART_OPERATIONS = 6e13
# A part that took less is quicker to do again than to keep.
WORTH_KEEPING_SECONDS = 1.0


def part_size(weights: int, tokens_each: int) -> int:
    """Return how many items make a part, if each takes so many tokens through so many weights."""
    return max(1, int(PART_OPERATIONS / (2 * weights * tokens_each)))


@dataclass(frozen=True)
class Parts:
    """Finished parts, in the folder that `folder` returns. Without one, nothing is kept.

    A part is known by its turn and its `items`. So a job that changes its model never meets a
    result from before the change, and one whose batches differ after a restart only works again.
    """

    folder: Callable[[], Path] | None = None
    _turns: Iterator[int] = field(default_factory=count)

    def tables(self, items: object, work: Callable[[], Tables]) -> Tables:
        """Return the result of `work`, from disk if it was finished. `items` needs a full repr."""
        if self.folder is None:
            return work()
        key = hashlib.sha256(repr((next(self._turns), items)).encode()).hexdigest()[:16]
        index = self.folder() / f"{key}.safetensors"

        def file(name: str) -> Path:
            return index.with_name(f"{key}-{name}.parquet")

        if is_whole(index) and all(map(is_whole, map(file, names := load_notes(index)["names"]))):
            return {name: load_table(file(name)) for name in names}
        start = time.monotonic()
        tables = {name: table.reset_index(drop=True) for name, table in work().items()}
        if time.monotonic() - start >= WORTH_KEEPING_SECONDS:
            for name, table in tables.items():
                save_table(file(name), table)
            save_arrays(index, {}, names=list(tables))
        return tables

    def table(self, items: object, work: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        return self.tables(items, lambda: {"rows": work()})["rows"]

    def by_batch(
        self, items: list, work: Callable[[list[int]], pd.DataFrame]
    ) -> Callable[[list[int]], pd.DataFrame]:
        """Return `work` with each batch as a part. A batch has indices into `items`."""
        return lambda batch: self.table([(i, items[i]) for i in batch], lambda: work(batch))
