"""The readouts by layer."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from arithlens.plotting.canvas import (
    GREY,
    Drawing,
    Tables,
    band,
    facets,
    shades,
    shared_colour_bar,
    shared_legend,
)
from arithlens.plotting.layout import grid, label_outer

AXIS = {"rd": "Repair Difference (logits)", "agreement": "Token Agreement"}
VARIANTS = {
    "resid": "The layer's own top token",
    "fitted": "The same, through a fitted lens",
    "resid-final": "The clean run's final token",
}


def _numbers(readouts: pd.DataFrame, *measures: str) -> pd.DataFrame:
    columns = [f"{measure}{end}" for measure in measures for end in ("", "_low", "_high")]
    return readouts[["model", "family", "regime", "readout", "rate", "layer", "n", *columns]]


def _by_rate(ax: Axes, condition: pd.DataFrame, measure: str) -> None:
    for rate, colour in shades(condition.rate).items():
        band(
            ax,
            condition[condition.rate == rate],
            "layer",
            measure,
            color=colour,
            label=f"{rate} %",
            markersize=2,
        )
    ax.set(xlabel="layer", ylabel=AXIS[measure])


def example(tables: Tables) -> Drawing:
    readouts = tables["repair_readouts"].query("readout == 'resid'")
    first = readouts.iloc[0]
    condition = readouts[(readouts.family == first.family) & (readouts.regime == first.regime)]
    where = f"{first.family} sequences, {first.regime} regime"
    figure, axes = grid(f"{first.model}: {where} (n = {first.n:,} per rate)", 1, 2, 0.32)
    for ax, measure in zip(axes[0], AXIS, strict=True):
        _by_rate(ax, condition, measure)
    shared_legend(figure, "corrupted")
    return figure, _numbers(condition, *AXIS)


def _every_condition(tables: Tables, measure: str, elbows: pd.DataFrame) -> Drawing:
    readouts = tables["repair_readouts"].query("readout in ['resid', 'output']")
    readouts = readouts.assign(line=readouts.family + " (" + readouts.readout + ")")
    title = f"{tables.label}: {AXIS[measure]} (n = {readouts.n.iloc[0]:,} per rate)"
    figure, axes = grid(
        title, readouts.line.nunique(), readouts.regime.nunique(), 0.14, sharex=True, sharey="row"
    )
    for ax, condition in facets(axes, readouts, "line", "regime"):
        _by_rate(ax, condition, measure)
        if not elbows.empty:
            for layer in elbows.merge(condition[["family", "regime", "readout"]][:1]).elbow:
                ax.axvline(layer, linestyle="--", color=GREY, linewidth=1)
        ax.set_ylabel("")
    label_outer(axes)
    figure.supylabel(AXIS[measure], fontsize="medium")
    shared_legend(figure, "corrupted")
    return figure, _numbers(readouts, measure)


def repair_difference(tables: Tables) -> Drawing:
    return _every_condition(tables, "rd", tables.optional("repair_elbow"))


def token_agreement(tables: Tables) -> Drawing:
    return _every_condition(tables, "agreement", pd.DataFrame())


def over_correction(tables: Tables) -> Drawing:
    readouts = tables["repair_readouts"].query("readout == 'resid' and rate > 0")
    title = f"{tables.label}: over-correction in the residual (n = {readouts.n.iloc[0]:,} per rate)"
    figure, axes = grid(
        title, readouts.family.nunique(), readouts.regime.nunique(), 0.2, sharex=True, sharey=True
    )
    top = max(1, 100 * readouts.over_correction.max())
    for ax, condition in facets(axes, readouts, "family", "regime"):
        shares = 100 * condition.pivot(index="rate", columns="layer", values="over_correction")
        sns.heatmap(
            shares,
            ax=ax,
            vmin=0,
            vmax=top,
            cmap="cividis",
            cbar=False,
            annot=shares.shape[1] <= 8,
            fmt=".0f",
            annot_kws={"size": "x-small"},
        )
        ax.set(xlabel="layer", ylabel="terms corrupted (%)")
        ax.tick_params(axis="y", rotation=0)
    label_outer(axes)
    shared_colour_bar(axes[0, 0].collections[0], axes, "prompts with RD > 0 (%)", shrink=0.7)
    return figure, _numbers(readouts, "over_correction")


def variants(tables: Tables) -> Drawing:
    readouts = tables["repair_readouts"]
    first = readouts.iloc[0]
    condition = readouts[(readouts.family == first.family) & (readouts.regime == first.regime)]
    where = f"{first.family} sequences, {first.regime} regime"
    title = f"{first.model}: three ways to read a layer ({where}, n = {first.n:,} per rate)"
    figure, axes = grid(title, len(AXIS), len(VARIANTS), 0.22, sharex=True, sharey="row")
    for column, (readout, heading) in zip(axes.T, VARIANTS.items(), strict=True):
        for ax, measure in zip(column, AXIS, strict=True):
            _by_rate(ax, condition[condition.readout == readout], measure)
        column[0].set_title(heading)
    label_outer(axes)
    shared_legend(figure, "corrupted")
    return figure, _numbers(condition[condition.readout.isin(VARIANTS)], *AXIS)
