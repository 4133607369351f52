"""One row that says how many columns move the digit, and where the carry arrives."""

from itertools import takewhile

import numpy as np
import pandas as pd

from arithlens.spec.declarations import with_intervals

LAST = "last token"
ARRIVALS = {"arrives_from": 0.1, "arrives_half": 0.5, "arrives_by": 0.9}
TOP_HEADS = 3
# Among hundreds of heads some leave out 0 by chance, so one is named only past this share.
LEAST_SHARE = 0.02
PATH_COLUMNS = ["component", "role", "layer", "head", "n", *with_intervals(["recovered"])]


def _estimate(name: str, rows: pd.DataFrame, column: str) -> dict[str, float]:
    """Return the first row's estimate under another name, or NaN if there is no row."""
    values = rows.reset_index(drop=True).reindex([0], columns=with_intervals([column])).iloc[0]
    return dict(zip(with_intervals([name]), values, strict=True))


def _reach(deciding: pd.DataFrame, estimate: str) -> float:
    """Count the consecutive columns, from the next, whose interval is above 0; NaN if untested."""
    low = deciding.set_index("column").get(f"{estimate}_low", pd.Series()).dropna()
    if 1 not in low:
        return np.nan
    return len(list(takewhile(lambda column: low.get(column, 0) > 0, range(1, len(low) + 1))))


def carry_summary(pairs: pd.DataFrame, path: pd.DataFrame, layers: int) -> pd.DataFrame:
    deciding, path = pairs[pairs.kind == "decides"], path.reindex(columns=PATH_COLUMNS)
    arriving = path[(path.component == "resid") & (path.role == LAST)]
    ranked = path.sort_values("recovered", ascending=False, kind="stable")
    named = ranked[ranked.recovered_low > LEAST_SHARE]
    heads = named[named.component == "head"][:TOP_HEADS]
    sources = named[(named.component == "resid") & (named.role != LAST)]
    row = {
        "n": deciding.n.min(),
        "columns_tested": len(deciding),
        "columns_moving": _reach(deciding, "change"),
        "columns_flipping": _reach(deciding, "flipped"),
        **_estimate("second_share", deciding[deciding.column == 2], "share"),
        "patched": max(path.n, default=0),
        "layers": layers,
        **{name: arriving.layer[arriving.recovered >= at].min() for name, at in ARRIVALS.items()},
        "top_source": next(iter(sources.role), None),
        "top_heads": " ".join(f"L{top.layer:.0f}H{top.head:.0f}" for top in heads.itertuples()),
        **_estimate("top_head", ranked[ranked.component == "head"], "recovered"),
        "top_mlp": next(iter(named.layer[named.component == "mlp"]), np.nan),
    }
    return pd.DataFrame([row])
