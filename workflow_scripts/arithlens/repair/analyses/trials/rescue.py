"""From the trials' outcomes to an answer: does the model repair, or is it right only by luck?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arithlens.repair.statistics.robustness import CELL
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import gain_summary, means, resample, share_summary

# The least gain in accuracy from the intact terms that counts as repair.
LEAST = 0.05
# A model that is right on no more of the clean sequences than this has nothing to repair.
FLOOR = 0.2
# With fewer sequences, a bootstrap's interval is too narrow to decide on.
FEWEST = 20


def _draws(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Accuracy in each resample of the sequences, in a column for each test, size and source."""
    wide = outcomes.pivot(index="item", columns=["test", "size", "source"], values="correct")
    weights = resample(wide.index)
    draws = {key: means(weights[:, own.notna()], own.dropna()) for key, own in wide.items()}
    return pd.DataFrame(draws)


def _rescues(draws: pd.DataFrame, test: str) -> pd.DataFrame:
    """By size: how much more often the answer is right when the intact terms are its own."""
    own, twin = (draws[test].xs(source, axis=1, level=1) for source in ("own", "rival"))
    return pd.DataFrame(own[twin.columns] - twin)


def trial_means(outcomes: pd.DataFrame) -> pd.DataFrame:
    def rows(cell: pd.DataFrame) -> Iterator[Row]:
        draws = _draws(cell)
        for (test, size), trial in cell[cell.source == "own"].groupby(["test", "size"]):
            own = draws[test, size, "own"].to_numpy()
            twin = np.asarray(draws.get((test, size, "rival"), own * np.nan))
            yield {
                "test": test,
                "size": size,
                "n": len(trial),
                **share_summary("accuracy", own, len(trial)),
                **share_summary("twin", twin, len(trial)),
                **gain_summary("rescue", own - twin, len(trial)),
                # Only these trials decide a claim.
                **draw_columns({"rescue": own - twin}, "rescue" if test == "spoiled" else ""),
            }

    return tabulate(outcomes, CELL, rows)


def rescue_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """`rescue` is the least over the single terms, so a model that needs any one of them has none.

    `reach` is how many terms before the last can all be spoiled with repair still shown.
    """

    def row(cell: pd.DataFrame) -> Iterator[Row]:
        draws, n = _draws(cell), cell["item"].nunique()
        clean = draws["clean", 0, "own"].to_numpy()
        rescue = gain_summary("rescue", _rescues(draws, "one").min(axis=1).to_numpy(), n)
        spoiled = _rescues(draws, "spoiled").sort_index(axis=1)
        shown = [
            gain_summary("own", own.to_numpy(), n)["own_low"] > LEAST for _, own in spoiled.items()
        ]
        note = ""
        if clean[0] <= FLOOR:
            verdict, note = "not testable", "the model is at the floor on clean sequences"
        elif n < FEWEST:
            verdict, note = "undecided", f"needs {FEWEST} sequences"
        elif rescue["rescue_low"] > LEAST:
            verdict = "repair"
        else:
            verdict = "no repair" if rescue["rescue_high"] < LEAST else "undecided"
        widest = max(spoiled.columns[np.logical_and.accumulate(shown)], default=1)
        yield {
            "n": n,
            **share_summary("clean_accuracy", clean, n),
            **rescue,
            "reach": widest - 1 if verdict == "repair" else np.nan,
            "verdict": verdict,
            "note": note,
        }

    return tabulate(outcomes, CELL, row)
