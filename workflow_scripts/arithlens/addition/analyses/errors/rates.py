"""Where a model errs: accuracy, kinds of error and bathtub fits."""

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import OFF_BY_ONE
from arithlens.diagnosis.error_models.bathtub import bathtub
from arithlens.diagnosis.error_models.bins import binned_rates
from arithlens.diagnosis.scoring import accuracy_row, can_do_task, fit_interior, interior
from arithlens.stats.grouping import tabulate


def binned_errors(rows: pd.DataFrame, chances: np.ndarray, sigma_ls: np.ndarray) -> pd.DataFrame:
    """Bin the off-by-one errors by potential: the interior with its fits, and both ends without."""
    inner = interior(rows)
    bare = bathtub(inner.potential.to_numpy(), sigma_ls)
    parts = pd.concat(
        [
            inner.assign(digits_at="interior", fitted=chances, fitted_ls=bare),
            rows[rows.position == 0].assign(digits_at="leading"),
            rows[rows.place == 1].assign(digits_at="tens"),
            rows[rows.place == 0].assign(digits_at="units"),
        ]
    )
    return binned_rates(parts.assign(is_error=parts.error.isin(OFF_BY_ONE)))


def error_tables(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    can_do = can_do_task(rows)
    fit, chances = fit_interior(rows, can_do)
    commonest = interior(rows[rows.length == rows.length.mode()[0]])
    return {
        "addition_accuracy": pd.DataFrame([accuracy_row(rows)]),
        "addition_bathtub": pd.DataFrame([fit]),
        "addition_bathtub_bins": binned_errors(rows, chances, np.asarray(fit["sigma_ls"])),
        "addition_bathtub_positions": tabulate(
            commonest, ["position"], lambda at: [fit_interior(at, can_do)[0]]
        ),
    }
