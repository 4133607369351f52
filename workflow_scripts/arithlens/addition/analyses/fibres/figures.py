"""The hypotheses' shares of the variance, and what swapping their subspaces does."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    Drawing,
    Tables,
    band,
    blank,
    subject_of,
)
from arithlens.plotting.layout import PANEL, page, stacked

ERROR_MODELS = {
    "raw_sum": ("raw sum mod 10", PINK),
    "digit": ("digit", ORANGE),
    "fibres": ("fibres: digit and carry", BLUE),
    "potential": ("fibres and potential", GREEN),
    "clock": ("clock", RED),
}
PANELS = {
    "explained": "Each hypothesis alone",
    "over_clock_at_rank": "Its lead over the clock, at equal rank",
    "unique": "What it adds to the others",
}
WIDTH = 0.16


def _swaps(ax: Axes, table: pd.DataFrame) -> None:
    layers = table.layer.unique()
    for index, (error_model, (_, colour)) in enumerate(ERROR_MODELS.items()):
        rows = table[table.subspace == error_model]
        places = np.arange(len(rows)) + (index - 2) * WIDTH
        ax.bar(places, rows.recovered, 0.9 * WIDTH, color=colour)
        ax.vlines(places, rows.recovered_low, rows.recovered_high, color="black", linewidth=0.8)
        for control, marker, label in (
            ("random", "o", "a random subspace of that rank"),
            ("random_alike", "D", "one drawn with the states' covariance"),
        ):
            ax.plot(
                places,
                rows[control],
                marker,
                color="black",
                markerfacecolor="white",
                markersize=4.5,
                label=label if index == 0 else "",
            )
    whole, places = table[table.subspace == "whole"], np.arange(len(layers), dtype=float)
    ax.hlines(whole.recovered, places - 0.42, places + 0.42, "black", label="the whole state")
    spans = whole.recovered_high - whole.recovered_low
    ax.bar(places, spans, 0.84, whole.recovered_low, color=GREY, alpha=0.3, zorder=0)
    ax.set_xticks(places, [str(layer) for layer in layers])
    ax.set(
        xlabel="layer after which the subspace is swapped", ylabel="share of the logit gap moved"
    )
    ax.set_title(f"Swaps between problems (n = {table.n.iloc[0]:,} pairs)")
    ax.use_sticky_edges = False
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3)


def shapes(tables: Tables) -> Drawing:
    variance, swaps = tables["addition_fibres"], tables.optional("addition_swaps")
    figure = page(f"{subject_of(variance)}: fibres or a clock? (n = {variance.n.iloc[0]:,})", 0.66)
    [shares], [[swapped]] = stacked(figure, (1, len(PANELS), 11), (1, 1, PANEL))
    for ax, (column, title) in zip(shares, PANELS.items(), strict=True):
        for error_model, (label, colour) in ERROR_MODELS.items():
            rows = variance[variance.account == error_model]
            band(ax, rows, "layer", column, color=colour, label=label, markersize=2)
        ax.set(title=title, xlabel="layer", ylabel="share of held-out variance")
    handles = shares[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=len(ERROR_MODELS))
    if swaps.empty:
        blank(swapped, "Too few matching pairs of right digits, or no inner layer is stored.")
    else:
        _swaps(swapped, swaps)
    return figure, pd.concat([variance, swaps])
