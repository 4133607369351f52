"""From the trials' outcomes to an answer: does the model repair, or is it right only by luck?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arithlens.repair.statistics.robustness import CONDITION
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import gain_summary, means, resample, share_summary

# The least gain in accuracy from the intact terms that counts as repair.
LEAST_RESCUE = 0.05
# A model that is right on no more of the clean sequences than this has nothing to repair.
NEAR_CHANCE = 0.2
# With fewer sequences, a bootstrap's interval is too narrow to decide on.
FEWEST_SEQUENCES = 20


def _draws(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return the accuracy in each resample of the sequences, a column for each kind of trial."""
    kind = ["test", "size", "counterfactual"]
    wide = outcomes.pivot(index="item", columns=kind, values="correct")
    weights = resample(wide.index)
    draws = {key: means(weights[:, rows.notna()], rows.dropna()) for key, rows in wide.items()}
    return pd.DataFrame(draws)


def _rescues(draws: pd.DataFrame, test: str) -> pd.DataFrame:
    """Return, by size, the accuracy of a test's trials minus that of their counterfactuals."""
    actual, counterfactual = (draws[test].xs(key, axis=1, level=1) for key in (False, True))
    return pd.DataFrame(actual[counterfactual.columns] - counterfactual)


def trial_means(outcomes: pd.DataFrame) -> pd.DataFrame:
    def rows(condition: pd.DataFrame) -> Iterator[Row]:
        draws = _draws(condition)
        for (test, size), trial in condition[~condition.counterfactual].groupby(["test", "size"]):
            actual = draws[test, size, False].to_numpy()
            counterfactual = np.asarray(draws.get((test, size, True), actual * np.nan))
            rescue = actual - counterfactual
            yield {
                "test": test,
                "size": size,
                "n": len(trial),
                **share_summary("accuracy", actual, len(trial)),
                **share_summary("twin", counterfactual, len(trial)),
                **gain_summary("rescue", rescue, len(trial)),
                # Only these trials decide a claim.
                **draw_columns({"rescue": rescue}, "rescue" if test == "spoiled" else ""),
            }

    return tabulate(outcomes, CONDITION, rows)


def rescue_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return the verdict on whether the model repairs, for each family and regime.

    `rescue` is the least over the single terms, so a model that needs any one of them has none.
    `reach` is how many terms before the last can all be corrupted with repair still shown.
    """

    def row(condition: pd.DataFrame) -> Iterator[Row]:
        draws, n = _draws(condition), condition["item"].nunique()
        clean = draws["clean", 0, False].to_numpy()
        rescue = gain_summary("rescue", _rescues(draws, "one").min(axis=1).to_numpy(), n)
        spoiled = _rescues(draws, "spoiled").sort_index(axis=1)
        gains = [gain_summary("gain", spoiled[size].to_numpy(), n) for size in spoiled]
        shown = [gain["gain_low"] > LEAST_RESCUE for gain in gains]
        note = ""
        if clean[0] <= NEAR_CHANCE:
            verdict, note = "not testable", "the model is at the floor on clean sequences"
        elif n < FEWEST_SEQUENCES:
            verdict, note = "undecided", f"needs {FEWEST_SEQUENCES} sequences"
        elif rescue["rescue_low"] > LEAST_RESCUE:
            verdict = "repair"
        else:
            verdict = "no repair" if rescue["rescue_high"] < LEAST_RESCUE else "undecided"
        widest = max(spoiled.columns[np.logical_and.accumulate(shown)], default=1)
        yield {
            "n": n,
            **share_summary("clean_accuracy", clean, n),
            **rescue,
            "reach": widest - 1 if verdict == "repair" else np.nan,
            "verdict": verdict,
            "note": note,
        }

    return tabulate(outcomes, CONDITION, row)
