"""Building a tidy table group by group."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd

Row = Mapping[str, object]


def tabulate(
    table: pd.DataFrame, keys: Sequence[str], rows: Callable[[pd.DataFrame], Iterable[Row]]
) -> pd.DataFrame:
    """Return a table of the rows that `rows` makes of each group, with the group's keys first."""
    return pd.DataFrame(
        [
            {**dict(zip(keys, labels, strict=True)), **row}
            for labels, group in table.groupby(list(keys), sort=False)
            for row in rows(group)
        ]
    )
