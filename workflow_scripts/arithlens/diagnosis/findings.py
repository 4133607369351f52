"""The tables of the comparison of error models, for a run's rows or a user's answers alike."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arithlens.diagnosis.error_models.bathtub import FEWEST_ERRORS
from arithlens.diagnosis.error_models.candidates import OUTCOMES, ErrorModels, signed_digits
from arithlens.diagnosis.error_models.comparison import (
    comparison_table,
    error_model_table,
    held_out_scores,
    not_ruled_out,
)
from arithlens.diagnosis.error_models.fit_check import misfit, repeats, tenths
from arithlens.diagnosis.error_models.lookahead import column_weights, columns_read, open_cases
from arithlens.diagnosis.error_models.names import (
    ERROR_MODELS,
    FLAT,
    FREE,
    NONE_FITS,
    UNDECIDED,
    column_of,
)
from arithlens.diagnosis.error_models.sentences import (
    NO_ABILITY,
    about_errors,
    about_fit,
    about_lookahead,
)
from arithlens.diagnosis.scoring import CANNOT, can_do_task
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.proportions import rate_summary


def find(
    rows: pd.DataFrame, operands: np.ndarray, can_do: bool | None = None, leading: bool = False
) -> dict[str, pd.DataFrame]:
    """Fit and compare the error models, and return the resulting tables by name.

    `rows` are as in a `Trace`, and `operands` is [rows, operands], padded with zeros. `can_do` says
    whether the model can do the task, if that is not to be judged from these rows. With `leading`,
    the first digit of a sum is compared as the interior ones are.
    """
    can_do = can_do_task(rows) if can_do is None else can_do
    digits = signed_digits(rows, operands, leading)
    wrong = digits.outcome != 1
    scores, fits, chances, misfits = pd.DataFrame(np.nan, [0], ERROR_MODELS), {}, {}, {}
    remaining, weights, shares = list(ERROR_MODELS), column_weights(), {}
    if can_do and digits.unit[wrong].nunique() >= FEWEST_ERRORS:
        models, everything = ErrorModels.of(digits), np.ones(len(digits), dtype=bool)
        scores, fits = held_out_scores(models), models.fit(everything)
        chances = models.chances(fits, everything)
        misfits = {name: misfit(digits, predicted) for name, predicted in chances.items()}
        shares = {name: models.groups[name].noisy_share(fits[name].parameters) for name in fits}
        best = not_ruled_out(scores, fits, wrong.mean(), repeats(digits))
        remaining = [name for name in best if not misfits[name].fails]
        # The weights describe a threshold, so they mean nothing unless errors may come from one.
        if FLAT not in remaining and fits.keys() & {*remaining}:
            weights = column_weights(models, fits[FREE])

    table, cases = error_model_table(scores, fits), open_cases(digits)
    table["misfit"] = [misfits[name].share if misfits else np.nan for name in table.account]
    table["noisy_share"] = [shares.get(name, np.nan) for name in table.account]
    sentences = [
        "" if leading else about_errors(rows, digits),
        about_fit(table, remaining, digits),
        about_lookahead(weights, cases, digits),
    ]
    outcome = {
        "problems": rows.problem.nunique(),
        "n": len(digits),
        "errors": int(wrong.sum()),
        "verdict": UNDECIDED if len(remaining) > 1 else next(iter(remaining), NONE_FITS),
        "left": "; ".join(remaining),
        "columns_read": columns_read(weights, cases),
        "sentences": " ".join(filter(None, sentences)),
    }
    if not can_do:
        outcome |= {"verdict": CANNOT, "left": "", "columns_read": 0, "sentences": NO_ABILITY}
    return {
        "addition_explanation": pd.DataFrame([outcome]),
        "addition_accounts": table.assign(n=len(digits)),
        "addition_rivals": comparison_table(scores).assign(n=len(digits)),
        "addition_weights": weights.assign(n=len(digits)),
        "addition_open_carries": cases,
        "addition_signed_bins": signed_bins(digits, chances),
    }


def signed_bins(digits: pd.DataFrame, chances: dict[str, np.ndarray]) -> pd.DataFrame:
    """Return each signed error's observed and predicted rates, by tenths of the potential."""

    def sides(rows: pd.DataFrame) -> Iterator[Row]:
        for outcome in (0, 2):
            predicted = {name: p[rows.index, outcome].mean() for name, p in chances.items()}
            yield {
                "error": OUTCOMES[outcome],
                "n": len(rows),
                **rate_summary("rate", rows.unit, rows.outcome == outcome),
                **{column_of(name): predicted.get(name, np.nan) for name in ERROR_MODELS},
            }

    binned = digits.assign(potential=(tenths(digits) + 0.5) / 10).sort_values("potential")
    return tabulate(binned, ["potential"], sides)
