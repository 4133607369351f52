"""Two models on the same prompts."""

from collections.abc import Iterator

import pandas as pd

from arithlens.repair.statistics.robustness import CONDITION
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import gain_summary, summary, unit_means


def last_layer(outcomes: pd.DataFrame, readouts: pd.DataFrame) -> pd.DataFrame:
    """Return each prompt's measures at the last layer, so that depths need not match."""
    last = readouts[(readouts.layer == readouts.layer.max()) & (readouts.readout == "resid")]
    final = last.groupby("example").agg(rd=("rd", "mean"), agreement=("agrees", "mean"))
    joined = outcomes.join(final, on="example").assign(accuracy=outcomes.correct.astype(float))
    return joined.set_index(["item", *CONDITION, "rate"])[["accuracy", "rd", "agreement"]]


def paired_differences(base: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Return `other` minus `base`, on the prompts that both were measured on."""

    def rows(group: pd.DataFrame) -> Iterator[Row]:
        for measure in base:
            draws = unit_means(group["item"], group[measure])
            difference = summary("difference", draws)
            if measure != "rd":
                difference = gain_summary("difference", draws, group["item"].nunique())
            yield {"measure": measure, "n": len(group), **difference}

    return tabulate((other - base).dropna().reset_index(), [*CONDITION, "rate"], rows)
