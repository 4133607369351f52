"""What patches do on average over pairs of prompts. Needs no torch."""

import numpy as np
import pandas as pd

from arithlens.intervals import resample, summary

# Plain runs whose logit differences are nearer than this may differ by rounding alone.
LEAST_GAP = 1e-3
# Resampling fewer pairs gives intervals that are far too narrow.
FEWEST_PAIRS = 5


def with_offsets(patches: pd.DataFrame) -> pd.DataFrame:
    """Adds `offset`, which lines prompts up: 0 is the last token, and -1 the one before."""
    return patches.assign(
        offset=patches.position - patches.groupby("example").position.transform("max")
    )


def pooled_effects(patches: pd.DataFrame, cell: list[str]) -> pd.DataFrame:
    """Each cell's `recovered`: the sum of `change` over examples, over that of `gap`."""
    wide = patches.pivot(index="example", columns=cell, values=["change", "gap"])
    weights, counts = resample(wide.index), wide.change.count()
    changes, gaps = (weights @ wide[name].fillna(0).to_numpy(float) for name in ("change", "gap"))
    with np.errstate(invalid="ignore", divide="ignore"):
        draws = changes / gaps
    draws[1:, counts < FEWEST_PAIRS] = np.nan
    rows = pd.DataFrame([summary("recovered", own) for own in draws.T], counts.index)
    rows.insert(0, "n", counts)
    return rows.sort_index().reset_index()
