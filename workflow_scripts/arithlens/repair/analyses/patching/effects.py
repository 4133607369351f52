"""From single patches to what each site recovers over all pairs."""

from collections.abc import Iterator

import pandas as pd

from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import mean_summary
from arithlens.stats.patch_effects import LEAST_GAP, pooled_effects, with_gaps, with_offsets

VARIES = "…"


def effect_table(patches: pd.DataFrame, tokens: pd.DataFrame, of_heads: bool) -> pd.DataFrame:
    """Return what each site recovers, from the first token at which any pair differs."""
    rows = with_offsets(with_gaps(patches))
    rows = rows[rows.gap.abs() >= LEAST_GAP]
    if rows.empty:
        return pd.DataFrame()
    tokens = tokens[tokens.example.isin(rows.example)]
    if not of_heads:
        rows = rows[rows.offset >= tokens.offset[tokens.differs].min()]
    effects = pooled_effects(rows, ["layer", "offset", "head"])
    by_offset = tokens.groupby("offset")
    common = (by_offset.token.nunique() == 1) & ~by_offset.differs.any()
    names = by_offset.token.first().where(common, VARIES)
    # Quoted, so that a spreadsheet takes no token for a formula or a number.
    effects.insert(2, "token", effects.offset.map(names.map(repr)))
    return effects if of_heads else effects.assign(head=None)


def pair_table(patches: pd.DataFrame, excluded: pd.DataFrame) -> pd.DataFrame:
    """Count the rows used and excluded, by reason, with the mean gap between the unpatched runs.

    `reversed` counts the pairs in which corruption moved the logits towards the clean answer.
    """
    run = with_gaps(patches).drop_duplicates("example")
    run["fate"] = (run.gap.abs() >= LEAST_GAP).map(
        {True: "used", False: "the two plain runs do not differ"}
    )

    def row(group: pd.DataFrame) -> Iterator[Row]:
        lines = "" if group.fate.iloc[0] == "used" else " ".join(map(str, sorted(group.example)))
        yield {
            "n": len(group),
            "lines": lines,
            "reversed": int((group.gap <= -LEAST_GAP).sum()),
            **mean_summary("gap", group.example, group.gap.abs()),
        }

    return tabulate(pd.concat([run, excluded]).sort_values("fate", ascending=False), ["fate"], row)
