"""The claims that the published seeds of a trained network leave open.

One seed often passes or fails such a claim by luck. The list ships with the package, which the
published results do not, and publishing writes it anew.
"""

from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.verdicts.summary import WITHDRAWN

PUBLISHED_SEEDS = Path(__file__).with_suffix(".csv")
OPEN = {
    "depends": "pass it for one seed, variant or condition and fail it for another",
    "inconclusive": "leave it undecided",
    WITHDRAWN: "await a new run",
}


def left_open(claims: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the list, from the published `claims.csv`."""
    is_open = claims.verdict.isin(list(OPEN)) & (claims.seeds > 1)
    return claims.loc[is_open, ["id", "model", "seeds", "verdict"]].astype({"seeds": int})


def read_left_open(path: Path) -> dict[tuple[str, str], str]:
    """Return a sentence on each claim and model in the list."""
    return {
        (row.id, row.model): f"The {row.seeds} published seeds {OPEN[row.verdict]}."
        for row in load_table(path).itertuples()
    }
