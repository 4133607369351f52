"""Scoring the error models on held-out problems, and deciding which are ruled out."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from arithlens.diagnosis.error_models.candidates import ErrorModels
from arithlens.diagnosis.error_models.names import (
    BATHTUB,
    BIASED,
    DROPPED,
    ERROR_MODELS,
    FLAT,
    FREE,
    READER,
)
from arithlens.diagnosis.error_models.thresholds import Fit
from arithlens.stats.intervals import resample, summary
from arithlens.stats.seeds import stream

FOLDS = 5
# More problems than this are resampled in as many random blocks, which takes less memory.
MOST_BLOCKS = 10_000
# An error model can at best tie with a true one nested in it, so a tie goes to the simpler,
# unless a likelihood-ratio test on all digits rejects that one at this level.
EXTENDS = {BIASED: {BATHTUB}, FREE: {BATHTUB, BIASED, READER}}
EXTENSION_LEVEL = 0.001
# Too little data also fails to beat a flat rate. So that is the verdict only once no error model
# can gain this many nats per error over it, which is under a third of what knowing the true carry
# gives where only carries are dropped.
FLAT_MARGIN = 0.2
# A far threshold imitates carries that are always dropped, and must gain this much over them.
DROPPED_MARGIN = 0.02
# A lead of fewer nats per error than this is a tie, however sure it is.
TIE = 0.0001


def held_out_scores(models: ErrorModels) -> pd.DataFrame:
    """Return the cross-validated log likelihood per digit, as [1 + resamples, error models]."""
    unit, outcome = models.digits.unit.to_numpy(), models.digits.outcome.to_numpy()
    shuffled = stream("folds", unit.max() + 1).permutation(unit.max() + 1)[unit]
    fold, block = shuffled % FOLDS, unit if unit.max() < MOST_BLOCKS else shuffled % MOST_BLOCKS
    sizes = np.bincount(block)
    scores = np.empty((len(unit), len(ERROR_MODELS)))
    for index in range(FOLDS):
        held = fold == index
        for column, chances in enumerate(models.chances(models.fit(~held), ~held).values()):
            scores[held, column] = np.log(chances[held, outcome[held]])
    totals = np.column_stack([*(np.bincount(block, score) for score in scores.T), sizes])
    sums = resample(np.arange(len(sizes))) @ totals
    return pd.DataFrame(sums[:, :-1] / sums[:, -1:], columns=ERROR_MODELS)


def error_model_table(scores: pd.DataFrame, fits: dict[str, Fit]) -> pd.DataFrame:
    """Return each error model's fit, and two gains in held-out log likelihood.

    `lead` is its gain over the best of the others, and `potential_lead` the biased bathtub's gain
    over it.
    """

    def row(name: str) -> dict[str, object]:
        best_other = scores.iloc[0].drop(name).sort_values().index[-1]
        return {
            "account": name,
            "log_likelihood": scores[name][0],
            "sigma": fits[name].sigma if name in fits else np.nan,
            "bias": fits[name].bias if name in fits else np.nan,
            "lapse": fits[name].lapse if name in fits else np.nan,
            **summary("lead", (scores[name] - scores[best_other]).to_numpy()),
            **summary("potential_lead", (scores[BIASED] - scores[name]).to_numpy()),
        }

    return pd.DataFrame(map(row, ERROR_MODELS))


def comparison_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the gain in log likelihood of the paper's bathtub over each error model."""
    return pd.DataFrame(
        {
            "account": name,
            "log_likelihood": scores[name][0],
            **summary("bathtub_lead", (scores[BATHTUB] - scores[name]).to_numpy()),
        }
        for name in ERROR_MODELS
    )


def not_ruled_out(
    scores: pd.DataFrame, fits: dict[str, Fit], error_rate: float, repeats: float
) -> list[str]:
    """Return the error models that the best does not clearly beat, best first.

    One that adds nothing to a simpler one among them is left out. Each digit was answered
    `repeats` times, on average.
    """
    order = scores.iloc[0].sort_values(ascending=False).index

    def largest_gain(name: str, over: str) -> float:
        return summary("lead", (scores[name] - scores[over]).to_numpy())["lead_high"]

    def adds_nothing(name: str, simpler: str) -> bool:
        extra = len(fits[name].parameters) - len(fits[simpler].parameters)
        gain = (fits[name].score - fits[simpler].score) / repeats
        return bool(2 * gain < chdtri(extra, EXTENSION_LEVEL))

    remaining = [name for name in order if largest_gain(name, order[0]) >= -TIE * error_rate]
    margin = FLAT_MARGIN * error_rate
    if FLAT in remaining and all(largest_gain(name, FLAT) < margin for name in remaining):
        return [FLAT]
    if all(largest_gain(name, DROPPED) < DROPPED_MARGIN * error_rate for name in remaining):
        return [DROPPED, FLAT] if FLAT in remaining else [DROPPED]
    return [
        name
        for name in remaining
        if not any(adds_nothing(name, other) for other in EXTENDS.get(name, set()) & {*remaining})
    ]
