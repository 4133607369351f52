"""Where a model errs: accuracy, kinds of error, bathtub fits and their rivals."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from arithlens.addition import bathtub as noisy
from arithlens.addition.bins import binned_rates
from arithlens.addition.columns import OFF_BY_ONE, lookahead_carry
from arithlens.addition.problems import operands_of
from arithlens.grouping import tabulate
from arithlens.intervals import mean_summary

LOOKAHEADS = (1, 2, 3)
# A fit rests on the tens, where the potential lies on a grid of 0.1, past this share of its rows.
GRID_SHARE = 0.5


def interior(rows: pd.DataFrame) -> pd.DataFrame:
    """Neither the leading digit nor the units, where the potential is always 0."""
    return rows[(rows.position > 0) & (rows.place > 0)]


def fit_rows(rows: pd.DataFrame) -> dict[str, object]:
    fit = noisy.fit_quietly(rows.potential, rows.error.isin(OFF_BY_ONE), rows.problem)
    return {**asdict(fit), "rests_on_tens": bool((rows.place == 1).mean() > GRID_SHARE)}


def accuracy_row(rows: pd.DataFrame) -> dict[str, object]:
    """`digit_accuracy` is over rows up to the first error, that one included."""
    right = rows.error == "none"
    whole, errors = right.groupby(rows.problem).all(), rows[~right]
    kinds = (*OFF_BY_ONE, "other", "non_digit")
    return {
        "problems": len(whole),
        "n": len(rows),
        **mean_summary("digit_accuracy", rows.problem, right),
        **mean_summary("whole_sums", whole.index, whole),
        **{kind: int((errors.error == kind).sum()) for kind in kinds},
        **mean_summary("off_by_one", errors.problem, errors.error.isin(OFF_BY_ONE)),
    }


def binned_errors(rows: pd.DataFrame, fit: dict[str, object]) -> pd.DataFrame:
    """Off-by-one errors by potential, for the interior with its fit, and for both ends without."""
    inner = interior(rows)
    sigma, lapse, sigma_ls = np.array([fit["sigma"], fit["lapse"], fit["sigma_ls"]], dtype=float)
    potential = inner.potential.to_numpy()
    parts = pd.concat(
        [
            inner.assign(
                digits_at="interior",
                fitted=noisy.with_lapse(noisy.bathtub(potential, sigma), lapse),
                fitted_ls=noisy.bathtub(potential, sigma_ls),
            ),
            rows[rows.position == 0].assign(digits_at="leading"),
            rows[rows.place == 1].assign(digits_at="tens"),
            rows[rows.place == 0].assign(digits_at="units"),
        ]
    )
    return binned_rates(parts.assign(is_error=parts.error.isin(OFF_BY_ONE)))


def rival_table(rows: pd.DataFrame, operands: int) -> pd.DataFrame:
    """Each account's log likelihood per test row, and the bathtub's paired lead over it."""
    wrong, test = rows.error.isin(OFF_BY_ONE).to_numpy(), (rows.split == "test").to_numpy()
    if wrong[~test].sum() < noisy.FEWEST_ERRORS or not test.any():
        return pd.DataFrame()
    potential = rows.potential.to_numpy()

    def curve(shape: noisy.Curve) -> np.ndarray:
        sigma, lapse = noisy.maximise_likelihood(potential[~test], wrong[~test], shape)
        return noisy.with_lapse(shape(potential, sigma), lapse)

    def two_rates(flag: np.ndarray) -> np.ndarray:
        """One error rate where the flag is set and one where it is not."""
        errors, sizes = (np.bincount(flag[~test], w, 2) for w in (wrong[~test], None))
        return np.asarray(((errors + 0.5) / (sizes + 1))[flag.astype(int)])

    numbers, place = operands_of(rows.expression), rows.place.to_numpy()
    chances = {
        "bathtub": curve(noisy.bathtub),
        "bounded bathtub": curve(noisy.bounded_bathtub(operands)),
        "flat rate": two_rates(np.zeros_like(wrong)),
        **{
            f"lookahead {k}": two_rates(lookahead_carry(numbers, place, k) != rows.carry.to_numpy())
            for k in LOOKAHEADS
        },
    }
    scores = {name: noisy.log_likelihood(chance, wrong)[test] for name, chance in chances.items()}
    return pd.DataFrame(
        {
            "account": name,
            "n": len(score),
            "log_likelihood": score.mean(),
            **mean_summary("bathtub_lead", rows.problem[test], scores["bathtub"] - score),
        }
        for name, score in scores.items()
    )


def error_tables(rows: pd.DataFrame, operands: int) -> dict[str, pd.DataFrame]:
    inner = interior(rows)
    fit = fit_rows(inner)
    commonest = inner[inner.length == rows.length.mode()[0]]
    return {
        "addition_accuracy": pd.DataFrame([accuracy_row(rows)]),
        "addition_bathtub": pd.DataFrame([fit]),
        "addition_bathtub_bins": binned_errors(rows, fit),
        "addition_bathtub_positions": tabulate(commonest, ["position"], lambda at: [fit_rows(at)]),
        "addition_rivals": rival_table(inner, operands),
    }


def pilot_row(rows: pd.DataFrame) -> dict[str, object]:
    """Whether a task gives errors to fit, and how many problems would give 200 of them."""
    row, inner = accuracy_row(rows), interior(rows)
    errors = int(inner.error.isin(OFF_BY_ONE).sum())
    needed = round(200 * rows.problem.nunique() / errors, -1) if errors else np.nan
    if errors < 3:
        advice = "too few interior off-by-one errors"
    elif (rows.error == "none").mean() < 0.5:
        advice = "mostly wrong"
    else:
        advice = "rests on the tens" if (inner.place == 1).mean() > GRID_SHARE else "suitable"
    return row | {
        "interior_off_by_one": errors,
        "problems_for_200_errors": needed,
        "advice": advice,
    }
