"""The trials, and the heads."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import GREY, PALETTE, Drawing, Tables, band, blank, shared_legend
from arithlens.plotting.layout import grid, label_outer, page, panels, per_line, stacked
from arithlens.plotting.maps import effect_map, head_names, sample_note

TESTS = {
    "one": ("One term corrupted", "its distance from the last"),
    "spared": ("All corrupted but the last few", "terms spared"),
    "spoiled": ("Only the last few corrupted", "terms in a row, the intact last included"),
}
DONORS = {"clean run": "from the clean run", "own terms": "from a trial into its control"}
# In logits. Shares of a smaller difference are mostly noise.
LEAST_SHARED = 0.1
NAMED_HEADS = 3


def trials(tables: Tables) -> Drawing:
    table = tables["repair_trials"].query("tuned_rate == 0")
    readers, swept = tables["repair_readers"], tables["repair_accuracy"]
    title = (
        f"{tables.label}: repair or luck? (n = {table.n.max():,} sequences per family and trial)"
    )
    figure, axes = grid(title, table.regime.nunique(), 1 + len(TESTS), 0.2, sharey=True)
    for (first, *others), (regime, rows) in zip(
        axes, table.groupby("regime", sort=False), strict=True
    ):
        measured = swept[swept.regime == regime]
        clean = measured.accuracy[measured.rate == 0].mean()
        for style, (terms, curve) in zip(cycle([":", "-.", "--"]), readers.groupby("terms")):
            label = f"a reader of {terms} terms"
            first.plot(curve.rate, clean * curve.survival, style, color=GREY, label=label)
        for colour, (family, curve) in zip(cycle(PALETTE), measured.groupby("family", sort=False)):
            band(first, curve, "rate", "accuracy", color=colour, label=family)
            for ax, test in zip(others, TESTS, strict=True):
                trial = rows[(rows.family == family) & (rows.test == test)]
                band(ax, trial, "size", "accuracy", color=colour)
                ax.plot(trial["size"], trial.twin, "--", color=colour, linewidth=1)
        labels = [("At random", "terms corrupted (%)"), *TESTS.values()]
        for ax, (heading, label) in zip([first, *others], labels, strict=True):
            ax.set(title=heading if first is axes[0, 0] else "", xlabel=label)
        for ax in others:
            ax.set_xscale("log", base=2)
            ax.xaxis.set_major_formatter("{x:g}")
        first.set(ylabel=f"accuracy, {regime}".replace("_", " "), ylim=(-0.03, 1.03))
    label_outer(axes)
    axes[0, 1].plot([], [], "--", color="black", linewidth=1, label="control: another rule")
    shared_legend(figure)
    return figure, pd.concat([table, swept, readers])


def _attention(ax: Axes, attention: pd.DataFrame, rescuing: pd.DataFrame) -> None:
    """Plot each head's attention to corrupted terms against that to surviving ones.

    A head that ignores corruption lies on the line whose slope is the odds of being hit.
    """
    rate = attention.rate.iloc[0]
    ax.axline((0, 0), slope=rate / (100 - rate), color=GREY, linewidth=0.8)
    ax.scatter(attention.to_surviving, attention.to_corrupted, s=10, color=GREY)
    top = attention.merge(
        rescuing.dropna(subset="recovered").nlargest(NAMED_HEADS, "recovered")[["layer", "head"]]
    )
    for colour, name, (_, head) in zip(PALETTE, head_names(top), top.iterrows(), strict=False):
        ax.scatter(head.to_surviving, head.to_corrupted, s=25, color=colour, label=name)
    if len(top):
        ax.legend(
            title="strongest in the control",
            title_fontsize="small",
            ncols=3,
            columnspacing=0.3,
            handletextpad=0,
        )
    ax.set(xlabel="attention to surviving terms", ylabel="to corrupted terms")
    ax.set(xlim=(0, 1), ylim=(0, 1))


def heads(tables: Tables) -> Drawing:
    effects, attention = tables["repair_heads"], tables["repair_attention"]
    first, copies = attention.iloc[0], effects.tuned_rate.unique()
    title = (
        f"{tables.label}: heads at the last position, {first.regime} regime\n{sample_note(first.n)}"
    )
    figure = page(title, 0.06 + len(copies) * (0.28 if len(copies) == 1 else 0.2))
    # Where a copy's three panels do not fit in a line, the scatter plots follow all the maps.
    is_split = per_line(3, 18) < 3
    if is_split:
        above, below = stacked(figure, (len(copies), 2, 16), (1, len(copies), 11))
        axes = np.hstack([above, below.T])
    else:
        axes = panels(figure, len(copies), 3, 18)
    for (*maps, scatter), tuned in zip(axes, copies, strict=True):
        at_rate = effects[effects.tuned_rate == tuned]
        copy = f"Tuned at {tuned} %" if tuned else "Not tuned"
        for ax, (donor, label) in zip(maps, DONORS.items(), strict=True):
            cells = at_rate[at_rate.donor == donor]
            if cells.recovered.isna().all():
                blank(ax, "The runs differ too little\nfor a share.")
            elif abs(gap := cells.gap.iloc[0]) < LEAST_SHARED:
                blank(ax, f"The runs differ by\nonly {abs(gap):.2f} logits.")
            else:
                effect_map(ax, cells, "head", label=f"share of {gap:.1f} logits")
            ax.set_title(f"{copy}: {label}")
        _attention(
            scatter, attention[attention.tuned_rate == tuned], at_rate[at_rate.donor == "own terms"]
        )
        heading = f"At {first.rate} %; line: no preference"
        scatter.set_title(copy if is_split else heading)
        if is_split:
            scatter.figure.suptitle(heading, size="medium")
    return figure, pd.concat([effects, attention])
