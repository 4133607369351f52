"""Scoring the accounts on held-out problems, and deciding which are left."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from arithlens.diagnosis.error_models.candidates import ErrorModels
from arithlens.diagnosis.error_models.names import BATHTUB, BIASED, ERROR_MODELS, FLAT, FREE, READER
from arithlens.diagnosis.error_models.thresholds import Fit
from arithlens.stats.intervals import resample, summary
from arithlens.stats.seeds import stream

FOLDS = 5
UNDECIDED = "undecided"
# An account can at best tie with a true one that it extends, so a tie goes to the simpler,
# unless the ratio of their likelihoods on all digits rejects that one at this level.
EXTENDS = {BIASED: {BATHTUB}, FREE: {BATHTUB, BIASED, READER}}
EXTENSION_LEVEL = 0.001
# Too little data also fails to beat a flat rate. So it is named only once no account can lead it
# by this many nats per error, which is under a third of what knowing the true carry gives where
# only carries are dropped.
FLAT_MARGIN = 0.2


def held_out_scores(rivals: ErrorModels) -> pd.DataFrame:
    """[1 + resamples, accounts]: the log likelihood per digit, each scored by the other folds."""
    unit, outcome = rivals.digits.unit.to_numpy(), rivals.digits.outcome.to_numpy()
    sizes = np.bincount(unit)
    fold = (stream("folds", len(sizes)).permutation(len(sizes)) % FOLDS)[unit]
    scores = np.empty((len(unit), len(ERROR_MODELS)))
    for index in range(FOLDS):
        held = fold == index
        for column, chances in enumerate(rivals.chances(rivals.fit(~held), ~held).values()):
            scores[held, column] = np.log(chances[held, outcome[held]])
    totals = np.column_stack([*(np.bincount(unit, score) for score in scores.T), sizes])
    sums = resample(np.arange(len(sizes))) @ totals
    return pd.DataFrame(sums[:, :-1] / sums[:, -1:], columns=ERROR_MODELS)


def error_model_table(scores: pd.DataFrame, fits: dict[str, Fit]) -> pd.DataFrame:
    """`lead` is over the best of the other accounts, `potential_lead` the biased bathtub's."""

    def row(name: str) -> dict[str, object]:
        rival = scores.iloc[0].drop(name).sort_values().index[-1]
        return {
            "account": name,
            "log_likelihood": scores[name][0],
            "sigma": fits[name].sigma if name in fits else np.nan,
            "bias": fits[name].bias if name in fits else np.nan,
            "lapse": fits[name].lapse if name in fits else np.nan,
            **summary("lead", (scores[name] - scores[rival]).to_numpy()),
            **summary("potential_lead", (scores[BIASED] - scores[name]).to_numpy()),
        }

    return pd.DataFrame(map(row, ERROR_MODELS))


def comparison_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the same comparison as the lead of the paper's bathtub over each account."""
    return pd.DataFrame(
        {
            "account": name,
            "log_likelihood": scores[name][0],
            **summary("bathtub_lead", (scores[BATHTUB] - scores[name]).to_numpy()),
        }
        for name in ERROR_MODELS
    )


def still_running(scores: pd.DataFrame, fits: dict[str, Fit], error_rate: float) -> list[str]:
    """The accounts that the best does not beat, best first, less any that only extends another."""
    order = scores.iloc[0].sort_values(ascending=False).index

    def most_lead(name: str, over: str) -> float:
        return summary("lead", (scores[name] - scores[over]).to_numpy())["lead_high"]

    def adds_nothing(name: str, simpler: str) -> bool:
        extra = len(fits[name].parameters) - len(fits[simpler].parameters)
        return bool(2 * (fits[name].score - fits[simpler].score) < chdtri(extra, EXTENSION_LEVEL))

    left = [name for name in order if most_lead(name, order[0]) >= 0]
    if FLAT in left and all(most_lead(name, FLAT) < FLAT_MARGIN * error_rate for name in left):
        return [FLAT]
    return [
        name
        for name in left
        if not any(adds_nothing(name, other) for other in EXTENDS.get(name, set()) & {*left})
    ]
