"""A user's own task."""

from itertools import cycle

import pandas as pd

from arithlens.plotting.canvas import (
    GREY,
    PALETTE,
    Drawing,
    Tables,
    band,
    facets,
    grid,
    shared_legend,
)


def overview(tables: Tables) -> Drawing:
    accuracy, elbows = tables["prompts_accuracy"], tables.optional("prompts_elbow")
    rate = accuracy.rate.max()
    readouts = tables["prompts_readouts"].query("readout == 'resid' and rate == @rate")
    residuals = tables["prompts_residuals_by_rate"].query("alpha == 1 and rate == @rate")
    columns = [
        (accuracy, "rate", "accuracy", "accuracy"),
        (readouts, "layer", "rd", "Repair Difference (logits)"),
        (readouts, "layer", "agreement", "Token Agreement"),
        (residuals, "layer", "residual", "linearity residual (logits)"),
        (tables["prompts_auc"], "layer", "within", "AUC within a rate"),
    ]
    regimes = accuracy.regime.unique()
    data, n = tables["prompts_items"].data.iloc[0], accuracy.n.iloc[0]
    title = f"{tables.label}, from {data} (n = {n:,}); layers at the highest rate"
    figure, axes = grid(title, len(columns), len(regimes), 0.18, sharey="row")
    for colour, model in zip(cycle(PALETTE), accuracy.model.unique()):
        for own_axes, regime in zip(axes.T, regimes, strict=True):
            for ax, (table, x, y, label) in zip(own_axes, columns, strict=True):
                band(
                    ax,
                    table[(table.model == model) & (table.regime == regime)],
                    x,
                    y,
                    color=colour,
                    label=model,
                )
                ax.set(
                    xlabel="words hit (%)" if x == "rate" else x,
                    ylabel=label if regime == regimes[0] else "",
                )
            own_axes[0].set_title(regime)
            if regime == "given":
                own_axes[0].set(xlabel="", xticks=[0, rate], xticklabels=["clean", "corrupted"])
            if not elbows.empty:
                for layer in elbows.query(
                    "model == @model and regime == @regime and readout == 'resid'"
                ).elbow:
                    own_axes[1].axvline(
                        layer, linestyle="--", color=colour, linewidth=1, label=f"{model}: elbow"
                    )
    shared_legend(figure)
    return figure, pd.concat([accuracy, readouts, residuals, tables["prompts_auc"], elbows])


def paired(tables: Tables) -> Drawing:
    table = tables["prompts_paired"]
    title = f"{tables.label}: each model minus {table.base.iloc[0]} (n = {table.n.iloc[0]:,} pairs)"
    figure, axes = grid(
        title, table.measure.nunique(), table.regime.nunique(), 0.18, sharex=True, sharey="row"
    )
    for ax, cell in facets(axes, table, "measure", "regime"):
        ax.axhline(0, color=GREY, linewidth=0.8)
        for model, own in cell.groupby("model", sort=False):
            band(ax, own, "rate", "difference", label=model)
        ax.set(xlabel="words hit (%)", ylabel="difference")
        if (cell.regime == "given").all():
            ax.set(xlabel="", xticks=cell.rate.unique(), xticklabels=["clean", "corrupted"])
        ax.label_outer()
    shared_legend(figure)
    return figure, table
