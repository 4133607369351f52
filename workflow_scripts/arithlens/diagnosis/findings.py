"""The tables of the contest of accounts, for a run's rows or a user's answers alike."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from arithlens.diagnosis.error_models.bathtub import FEWEST_ERRORS
from arithlens.diagnosis.error_models.candidates import OUTCOMES, ErrorModels, signed_digits
from arithlens.diagnosis.error_models.comparison import (
    UNDECIDED,
    comparison_table,
    error_model_table,
    held_out_scores,
    still_running,
)
from arithlens.diagnosis.error_models.lookahead import column_weights, columns_read, open_cases
from arithlens.diagnosis.error_models.names import ERROR_MODELS, FLAT, FREE, column_of
from arithlens.diagnosis.scoring import CANNOT, can_do_task
from arithlens.diagnosis.sentences import NO_ABILITY, of_comparison, of_errors, of_lookahead
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.proportions import rate_summary


def find(
    rows: pd.DataFrame, operands: np.ndarray, can_do: bool | None = None
) -> dict[str, pd.DataFrame]:
    """From a `Trace`'s rows and the `operands` of each, padded with zeros.

    `can_do` says whether the model can do the task, if that is not to be judged from these rows.
    """
    can_do = can_do_task(rows) if can_do is None else can_do
    digits = signed_digits(rows, operands)
    wrong = digits.outcome != 1
    erring = digits.unit[wrong].nunique()
    scores, fits, chances = pd.DataFrame(np.nan, [0], ERROR_MODELS), {}, {}
    left, weights = list(ERROR_MODELS), column_weights()
    if can_do and erring >= FEWEST_ERRORS:
        rivals, everything = ErrorModels.of(digits), np.ones(len(digits), dtype=bool)
        scores, fits = held_out_scores(rivals), rivals.fit(everything)
        chances, left = rivals.chances(fits, everything), still_running(scores, fits, wrong.mean())
        # The weights describe a threshold, so they mean nothing unless errors may come from one.
        if FLAT not in left and fits.keys() & {*left}:
            weights = column_weights(rivals, fits[FREE])

    accounts, cases = error_model_table(scores, fits), open_cases(digits)
    sentences = [
        of_errors(rows, digits),
        of_comparison(accounts, left, erring, wrong.mean()),
        of_lookahead(weights, cases, digits),
    ]
    outcome = {
        "problems": rows.problem.nunique(),
        "n": len(digits),
        "errors": int(wrong.sum()),
        "verdict": left[0] if len(left) == 1 else UNDECIDED,
        "left": "; ".join(left),
        "columns_read": columns_read(weights, cases),
        "sentences": " ".join(filter(None, sentences)),
    }
    if not can_do:
        outcome |= {"verdict": CANNOT, "left": "", "columns_read": 0, "sentences": NO_ABILITY}
    return {
        "addition_explanation": pd.DataFrame([outcome]),
        "addition_accounts": accounts.assign(n=len(digits)),
        "addition_rivals": comparison_table(scores).assign(n=len(digits)),
        "addition_weights": weights.assign(n=len(digits)),
        "addition_open_carries": cases,
        "addition_signed_bins": signed_bins(digits, chances),
    }


def signed_bins(digits: pd.DataFrame, chances: dict[str, np.ndarray]) -> pd.DataFrame:
    """The rate of each signed error by tenths of the potential, and each account's mean chance."""

    def sides(own: pd.DataFrame) -> Iterator[Row]:
        for outcome in (0, 2):
            yield {
                "error": OUTCOMES[outcome],
                "n": len(own),
                **rate_summary("rate", own.unit, own.outcome == outcome),
                **{
                    column_of(name): chances[name][own.index, outcome].mean() if chances else np.nan
                    for name in ERROR_MODELS
                },
            }

    # The nudge keeps 0.3 out of the bin that ends there.
    tenths = np.minimum(np.floor(10 * digits.potential + 1e-9), 10 * digits.carry + 9)
    binned = digits.assign(potential=(tenths + 0.5) / 10).sort_values("potential")
    return tabulate(binned, ["potential"], sides)
