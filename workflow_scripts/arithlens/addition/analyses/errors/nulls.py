"""A model's errors with one effect taken out, and the tables that claims read, made from those."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import error_kind
from arithlens.diagnosis.error_models.candidates import OUTCOMES, ErrorModels, signed_digits
from arithlens.diagnosis.error_models.names import BATHTUB, DROPPED, READER
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.scoring import accuracy_row, can_do_task, fit_interior, interior
from arithlens.stats.seeds import stream


def errors_dealt_out(rows: pd.DataFrame) -> pd.DataFrame:
    """The same errors, at rows drawn at random."""
    order = stream("errors").permutation(len(rows))
    return rows.assign(error=rows.error.to_numpy()[order])


def errors_of_any_size(rows: pd.DataFrame) -> pd.DataFrame:
    """Each wrong digit is any other digit."""
    digit, width = rows.digit.to_numpy(), rows.width.to_numpy()
    other = (digit + stream("sizes").integers(1, 10**width)) % 10**width
    kinds = error_kind(digit, other, width)
    return rows.assign(error=rows.error.where(rows.error == "none", kinds))


def errors_by_account(rows: pd.DataFrame, operands: np.ndarray) -> dict[str, pd.DataFrame]:
    """For each rival of the potential, the rows with errors drawn from that rival's own fit.

    Errors at random rows would not serve: a model that is right everywhere else has read every
    column, so the potential rightly beats its rivals there.
    """
    rivals = ErrorModels.of(signed_digits(rows, operands))
    every, at = np.ones(len(rivals.digits), bool), interior(rows[rows.error.isin(OUTCOMES)]).index
    chances, found = rivals.chances(rivals.fit(every), every), {}
    for account in (READER, DROPPED, BATHTUB):
        drawn = (stream(account).random((len(at), 1)) > chances[account].cumsum(1)[:, :2]).sum(1)
        found[account] = rows.copy()
        found[account].loc[at, "error"] = np.array(OUTCOMES)[drawn]
    return found


def null_tables(
    rows: pd.DataFrame, operands: np.ndarray, contest: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """`contest` is the real table of accounts. In its null, an account's row is from its draw."""
    dealt, can_do = errors_dealt_out(rows), can_do_task(rows)
    tables = {
        "addition_accuracy": pd.DataFrame([accuracy_row(errors_of_any_size(rows))]),
        "addition_bathtub": pd.DataFrame([fit_interior(dealt, can_do)[0]]),
        "addition_rivals": find(dealt, operands, can_do)["addition_rivals"],
    }
    drawn = errors_by_account(rows, operands) if contest.log_likelihood.notna().any() else {}
    found = {account: find(own, operands, can_do) for account, own in drawn.items()}
    leads = [own["addition_accounts"].query(f"account == {name!r}") for name, own in found.items()]
    return tables | {
        "addition_accounts": pd.concat(leads or [pd.DataFrame()]),
        **{
            name: found[READER][name] if found else pd.DataFrame()
            for name in ("addition_weights", "addition_open_carries")
        },
    }
