"""Every masked adder's measures, beside the means of the masks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.addition.analyses.emergence.seeds import MATCHED
from arithlens.plotting.canvas import BLUE, GREEN, GREY, ORANGE, PINK, Drawing, Tables
from arithlens.plotting.layout import grid
from arithlens.settings.emergence import FIRST, FREE, LATER, SHAM

MASKS = {
    FREE: ("no columns hidden", GREEN),
    SHAM: ("far-left columns hidden from all layers", PINK),
    FIRST: ("the carry's columns hidden from layer 0", BLUE),
    LATER: ("the carry's columns hidden from later layers", ORANGE),
}
LEAD, LATE = "fibres minus clock, share of variance", "share arriving later than layer 0"
PANELS = {
    "over_clock": ("Do fibres fit better than a clock?", LEAD),
    "unique": ("Does the carry shape the state?", "share of variance that it alone explains"),
    "probe": ("Can the carry be read?", "a linear probe's accuracy"),
    "accuracy": ("Are they equally accurate?", "share of digits right"),
    "late_share": ("Does the carry arrive late?", LATE),
}


def _by_mask(ax: Axes, seeds: pd.DataFrame, means: pd.DataFrame, column: str) -> None:
    for place, (mask, (_, colour)) in enumerate(MASKS.items()):
        rows, mean = seeds[seeds["mask"] == mask], means[means["mask"] == mask]
        places = place - 0.1 + np.linspace(-0.2, 0.2, len(rows) + 2)[1:-1]
        kept, values = (rows.status == MATCHED).to_numpy(), rows[column].to_numpy()
        ax.plot(places[kept], values[kept], "o", color=colour)
        ax.plot(places[~kept], values[~kept], "x", color=colour, markersize=5)
        beside = np.full(len(mean), place + 0.25)
        bounds = mean[[f"{column}_low", f"{column}_high"]].replace([-np.inf, np.inf], np.nan)
        ax.vlines(beside, *bounds.to_numpy().T, color="black")
        ax.plot(beside, mean[column], "_", color="black", markersize=7)
    ax.set_xticks(range(len(MASKS)), list(MASKS))
    ax.set(xlabel="attention mask", xlim=(-0.5, len(MASKS) - 0.5))


def masks(tables: Tables) -> Drawing:
    seeds, means = tables["addition_emergence_seeds"], tables["addition_emergence"]
    title = f"Can a mask switch fibres on and off? ({len(seeds)} adders, {seeds.n.min():,} sums)"
    figure, axes = grid(title, 2, 3, 0.32)
    *strips, scatter = axes.flat
    for ax, (column, (question, label)) in zip(strips, PANELS.items(), strict=True):
        _by_mask(ax, seeds, means, column)
        ax.set(title=question, ylabel=label)
    for ax in (strips[0], scatter):
        ax.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    kept = seeds[seeds.status == MATCHED]
    for mask, (words, colour) in MASKS.items():
        rows = kept[kept["mask"] == mask]
        label = f"{mask}: {words} (n = {len(rows)})"
        scatter.plot(rows.late_share, rows.over_clock, "o", color=colour, label=label)
    scatter.plot([], [], "_", color="black", markersize=7, label="mean, with its 95 % interval")
    if missed := len(seeds) - len(kept):
        label = f"missed the accuracy, and is left out (n = {missed})"
        scatter.plot([], [], "x", color="black", markersize=5, label=label)
    scatter.set(title="Do fibres go with a late carry?", xlabel=LATE, ylabel=LEAD)
    figure.legend(*scatter.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure, pd.concat([seeds, means])
