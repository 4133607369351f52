"""Maps of what patches recover, from the rows of `pooled_effects`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import GREY, whiskers
from arithlens.stats.patch_effects import FEWEST_PAIRS

RECOVERED = "share of the logit difference recovered"
STRONGEST = 12
# Of hundreds of cells with no effect, one in twenty would leave out 0 by chance.
SLIGHT = 0.01
# Past so many rows or columns, only some are labelled. Tokens are written on end, so more fit.
MOST_LABELS, MOST_TOKENS = 20, 60


def effect_map(
    ax: Axes, effects: pd.DataFrame, x: str, y: str = "layer", label: str = RECOVERED
) -> None:
    """Draw a heatmap in which red moves towards the donor, and blue away.

    A dot marks an interval beyond `SLIGHT`.
    """
    value, low, high = (
        effects.pivot(index=y, columns=x, values=f"recovered{end}") for end in ("", "_low", "_high")
    )
    limit = np.nan_to_num(value.abs().max(axis=None)) or 1
    image = ax.imshow(value, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto", origin="lower")
    rows, columns = np.nonzero(((low > SLIGHT) | (high < -SLIGHT)).to_numpy())
    is_dark = value.abs().to_numpy()[rows, columns] > 0.6 * limit
    ax.scatter(columns, rows, s=4, c=np.where(is_dark, "white", "black"), linewidths=0)
    for set_ticks, labels, most in (
        (ax.set_xticks, value.columns, MOST_TOKENS if x == "offset" else MOST_LABELS),
        (ax.set_yticks, value.index, MOST_LABELS),
    ):
        step = -(-len(labels) // most)
        set_ticks(range(0, len(labels), step), labels[::step])
    ax.set(xlabel=x, ylabel=y)
    ax.figure.colorbar(image, ax=ax, label=label)


def label_tokens(ax: Axes, tokens: list[str]) -> None:
    """Name a map's columns, with white space made visible."""
    shown = [token.replace("\n", "↵").replace(" ", "␣") for token in tokens]
    places = [int(place) for place in ax.get_xticks()]
    ax.set_xticks(places, [shown[place] for place in places], rotation=90, parse_math=False)
    ax.set_xlabel("token")


def head_names(effects: pd.DataFrame) -> pd.Series:
    return effects.layer.astype(int).astype(str) + "." + effects["head"].astype(int).astype(str)


def strongest(ax: Axes, effects: pd.DataFrame, names: pd.Series, what: str) -> None:
    """Draw the cells of a map that move the answer most, either way, with their intervals."""
    top = effects.loc[effects.recovered.abs().nlargest(STRONGEST).index]
    top = top.sort_values("recovered", ascending=False)
    whiskers(ax, top, "recovered", names[top.index])
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="share recovered", ylabel=what, title="The strongest")


def sample_note(pairs: int) -> str:
    if pairs < FEWEST_PAIRS:
        return f"n = {pairs}, too few pairs for intervals"
    return f"n = {pairs:,} pairs; dots: the 95 % interval lies beyond ±{SLIGHT}"
