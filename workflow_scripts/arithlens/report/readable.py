"""A table as a reader wants it: a few columns, plain names, and each interval beside its value."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arithlens.io.tables import telling_apart

MOST_COLUMNS = 8
# Columns whose name, with spaces for underscores, would not tell a reader what they hold.
LABELS = {
    "alpha": "Step size",
    "arrives_half": "Layer by which half has arrived",
    "auc": "AUC",
    "chance": "Commonest class",
    "columns_flipping": "Columns that flip the digit",
    "delta": "Tolerance",
    "fp_preservation": "Right digits kept",
    "kl": "KL from the output",
    "ld_a": "Change in the clean token's logit",
    "ld_b": "Top token's lead over the clean one",
    "modified_rate": "Digits changed",
    "n": "n",
    "n_train": "Trained on",
    "question_accuracy": "Whole sums right",
    "r2": "R squared of the likelihood fit",
    "r2_ls": "R squared of the paper's curve",
    "r2_dense": "R squared without sparse bins",
    "rate": "Rate",
    "rd": "Repair Difference",
    "rescue": "Gain from intact terms",
    "rho": "Rank correlation",
    "shuffled": "With shuffled labels",
    "sigma": "Noise (sigma)",
    "sigma_ls": "Width of the paper's curve",
    "tau50": "Rate at 50 % accuracy",
    "token_accuracy": "Digits right",
    "token_gain": "Gain in digits right",
    "top_head": "Top head's share",
    "tp_correction": "Wrong digits corrected",
    "tuned_rate": "Rate tuned on",
    "untrained": "With random weights",
    "v_rho": "Weaker arm of the V",
}


@dataclass(frozen=True)
class Readable:
    """A table for display.

    `cells` is all text. `constants` has the label and value of columns that are the same in every
    row, and `cut` says what is left out.
    """

    cells: pd.DataFrame
    constants: list[tuple[str, str]]
    cut: str


def label(column: str) -> str:
    return LABELS.get(column) or column.replace("_", " ").capitalize()


def number(value: Any) -> str:
    """Format a value: three significant digits, whole numbers in full, and "" if it is missing."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, int | float | np.number):
        return str(value)
    size = float(value)
    return f"{size:z,.0f}" if abs(size) >= 100 or size.is_integer() else f"{size:.3g}"


def with_interval(value: object, low: object, high: object) -> str:
    bounds = "" if pd.isna(low) or pd.isna(value) else f" ({number(low)} to {number(high)})"
    return number(value) + bounds


def readable(
    table: pd.DataFrame,
    shown: str = "",
    most_rows: int | None = None,
    most_columns: int = MOST_COLUMNS,
) -> Readable:
    """Format the columns that `shown` lists, or else the first few that differ between rows.

    `ci_low` and `ci_high` belong to the column before them.
    """
    table = table.dropna(axis=1, how="all")
    names = list(table)
    bounds = {
        names[index - 1] if name == "ci_low" else name.removesuffix("_low"): name
        for index, name in enumerate(names)
        if name.endswith("_low") and f"{name[:-4]}_high" in names
    }
    bounds = {name: [low, f"{low[:-4]}_high"] for name, low in bounds.items() if name in names}
    plain = [name for name in names if not any(name in pair for pair in bounds.values())]
    is_constant = (table.nunique(dropna=False) == 1) & (len(table) > 1)
    constants = [name for name in plain if is_constant[[name, *bounds.get(name, [])]].all()]
    varying = [name for name in plain if name not in constants] or plain
    # If there are too many columns, keys and estimates are kept before counts and notes.
    keys = [name for name in varying if name not in bounds]
    keys = list(dict.fromkeys([*telling_apart(table[:most_rows], keys), *keys]))
    estimates = [name for name in varying if name in bounds][: max(3, most_columns - len(keys))]
    few = {*keys[: most_columns - len(estimates)], *estimates}
    chosen = [n for n in shown.split() if n in plain] or [n for n in varying if n in few]

    head = table[:most_rows]

    def texts(name: str) -> list[str]:
        if name in bounds:
            return [with_interval(*row) for row in head[[name, *bounds[name]]].to_numpy()]
        return list(map(number, head[name]))

    stated = [name for name in constants if name not in chosen][:most_columns]
    hidden = len([name for name in plain if name not in chosen + stated])
    cuts = [f"the first {len(head):,} of {len(table):,} rows"] if len(head) < len(table) else []
    if hidden:
        cuts.append(f"{len(chosen)} of {len(chosen) + hidden} columns")
    return Readable(
        pd.DataFrame({label(name): texts(name) for name in chosen}),
        [(label(name), texts(name)[0]) for name in stated],
        " and ".join(cuts),
    )
