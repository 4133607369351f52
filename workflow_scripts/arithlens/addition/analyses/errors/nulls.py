"""A model's errors with one effect taken out, and the tables that claims read, made from those."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import error_kind
from arithlens.diagnosis.error_models.candidates import OUTCOMES, ErrorModels, signed_digits
from arithlens.diagnosis.error_models.names import BATHTUB, DROPPED, READER
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.scoring import accuracy_row, can_do_task, fit_interior, interior
from arithlens.stats.seeds import stream


def shuffled_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with their errors shuffled among them."""
    order = stream("errors").permutation(len(rows))
    return rows.assign(error=rows.error.to_numpy()[order])


def errors_of_any_size(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with each wrong digit replaced by a random wrong digit."""
    digit, width = rows.digit.to_numpy(), rows.width.to_numpy()
    other = (digit + stream("sizes").integers(1, 10**width)) % 10**width
    kinds = error_kind(digit, other, width)
    return rows.assign(error=rows.error.where(rows.error == "none", kinds))


def simulated_errors(rows: pd.DataFrame, operands: np.ndarray) -> dict[str, pd.DataFrame]:
    """Return, for each alternative to the potential, the rows with errors drawn from its fit.

    Errors at random rows would not serve: a model that is right everywhere else has read every
    column, so the potential rightly beats the other error models there.
    """
    models = ErrorModels.of(signed_digits(rows, operands))
    every, at = np.ones(len(models.digits), bool), interior(rows[rows.error.isin(OUTCOMES)]).index
    chances, found = models.chances(models.fit(every), every), {}
    for name in (READER, DROPPED, BATHTUB):
        drawn = (stream(name).random((len(at), 1)) > chances[name].cumsum(1)[:, :2]).sum(1)
        found[name] = rows.copy()
        found[name].loc[at, "error"] = np.array(OUTCOMES)[drawn]
    return found


def null_tables(
    rows: pd.DataFrame, operands: np.ndarray, comparison: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Return the null of each table that claims read.

    `comparison` is the real table of error models. In its null, a model's row is from errors that
    were drawn from that model.
    """
    shuffled, can_do = shuffled_errors(rows), can_do_task(rows)
    tables = {
        "addition_accuracy": pd.DataFrame([accuracy_row(errors_of_any_size(rows))]),
        "addition_bathtub": pd.DataFrame([fit_interior(shuffled, can_do)[0]]),
        "addition_rivals": find(shuffled, operands, can_do)["addition_rivals"],
    }
    drawn = simulated_errors(rows, operands) if comparison.log_likelihood.notna().any() else {}
    found = {name: find(simulated, operands, can_do) for name, simulated in drawn.items()}
    gains = [found[name]["addition_accounts"].query(f"account == {name!r}") for name in found]
    return tables | {
        "addition_accounts": pd.concat(gains or [pd.DataFrame()]),
        **{
            name: found[READER][name] if found else pd.DataFrame()
            for name in ("addition_weights", "addition_open_carries")
        },
    }
