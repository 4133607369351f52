"""The comparison of error models in plain words."""

from collections.abc import Sequence

import pandas as pd

from arithlens.arithmetic.columns import OFF_BY_ONE
from arithlens.diagnosis.error_models.bathtub import FEWEST_ERRORS
from arithlens.diagnosis.error_models.bins import FEWEST_IN_BIN
from arithlens.diagnosis.error_models.lookahead import columns_read
from arithlens.diagnosis.error_models.names import DESCRIPTIONS, FLAT
from arithlens.diagnosis.wording import counted, listed, percent

COLUMNS_READ = {
    0: "No column to the right is shown to be read.",
    1: "The model is shown to read the next column; for later ones there is no evidence.",
    2: "The model is shown to read the next two columns; for later ones there is no evidence.",
    3: "The model is shown to read at least the next three columns.",
}
NO_ABILITY = (
    "It cannot do the task: its digits are hardly more often right than those of its answers to "
    "other problems would be. So no error model is fitted."
)


def _interval(row: pd.Series, name: str, form: str) -> str:
    return f"95 % interval {row[f'{name}_low']:{form}} to {row[f'{name}_high']:{form}}"


def about_errors(rows: pd.DataFrame, digits: pd.DataFrame) -> str:
    errors, what = rows.error[rows.error != "none"], "token" if (rows.width > 1).any() else "digit"
    if errors.empty:
        return ""
    return (
        f"The first wrong {what} is off by one in {percent(errors.isin(OFF_BY_ONE).mean())} of "
        f"cases. Of the {len(digits):,} interior {what}s that are compared, "
        f"{(digits.outcome == 0).sum():,} are one too low and {(digits.outcome == 2).sum():,} one "
        "too high."
    )


def about_fit(table: pd.DataFrame, remaining: Sequence[str], digits: pd.DataFrame) -> str:
    wrong = digits.outcome != 1
    errors, error_rate = counted(wrong.sum(), "off-by-one error"), wrong.mean()
    if (problems := digits.unit[wrong].nunique()) < FEWEST_ERRORS:
        return (
            f"The error model of the carry is undecided: that takes {FEWEST_ERRORS} problems with "
            f"a digit off by one, not {problems}."
        )
    if not remaining:
        best = table.loc[table.log_likelihood.idxmax()]
        return (
            f'No error model fits the {errors}: the best, "{best.account}", puts '
            f"{percent(best.misfit)} of them at the wrong carry potential."
        )
    if len(remaining) > 1:
        names = listed([f'"{name}"' for name in remaining])
        return f"The error model is undecided: the {errors} do not separate {names}."
    [name] = remaining
    text = f'The error model that fits the {errors} is "{name}": {DESCRIPTIONS[name]}.'
    if name == FLAT:
        return f"{text} No other predicts held-out errors clearly better."
    fit = table.set_index("account").loc[name]
    if pd.notna(fit.sigma):
        text += f" Its noise, fitted to the signed errors, is {fit.sigma:.2g} of a carry"
        if fit.noisy_share < 1:
            text += f" in {percent(fit.noisy_share)} of the digits (the others are exact)"
        if abs(fit.bias) >= 0.0005:
            text += f", the bias {fit.bias:+.3f}"
        text += f", and {percent(min(1, fit.lapse / error_rate))} of these errors are lapses that"
        text += " it does not explain."
    return text


def about_lookahead(weights: pd.DataFrame, cases: pd.DataFrame, digits: pd.DataFrame) -> str:
    second, nines, parts = weights.iloc[0], cases.iloc[1], []
    if pd.notna(second.weight):
        parts.append(
            f"The second column to the right weighs {second.weight:.3f} of the first "
            f"({_interval(second, 'weight', '.3f')}), where exact arithmetic gives 0.1 and a "
            "one-column reader 0."
        )
    if pd.notna(nines.difference) and nines.n >= FEWEST_IN_BIN:
        if (subtracts := digits.lowest < 0).all():
            case, carry = "comes to 0", "borrow"
        elif subtracts.any():
            case, carry = "leaves it open", "carry or borrow"
        else:
            case, carry = "sums to 9", "carry"
        parts.append(
            f"Where the next column {case}, the model writes a {carry} {percent(nines.if_one)} of "
            f"the time if one comes, and {percent(nines.if_none)} if none does "
            f"(n = {int(nines.n):,})."
        )
    return " ".join([*parts, COLUMNS_READ[columns_read(weights, cases)]]) if parts else ""
