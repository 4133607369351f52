"""Accuracy against corruption."""

import pandas as pd

from arithlens.figures.canvas import GREY, Drawing, Tables, band, facets, grid, shared_legend


def sweep(tables: Tables) -> Drawing:
    accuracy, baselines = tables["repair_accuracy"], tables["repair_baselines"]
    title = (
        f"Accuracy on corrupted sequences (n = {accuracy.n.iloc[0]:,} per point, 95 % intervals)"
    )
    figure, axes = grid(
        title, accuracy.family.nunique(), accuracy.regime.nunique(), 0.2, sharex=True, sharey=True
    )
    for ax, cell in facets(axes, accuracy, "family", "regime"):
        for model, own in cell.groupby("model", sort=False):
            band(ax, own, "rate", "accuracy", label=model)
        limits = baselines.merge(cell[["family", "regime"]][:1])
        for name, own in limits.groupby("baseline"):
            ax.plot(
                own.rate, own.accuracy, "--" if name == "ceiling" else ":", color=GREY, label=name
            )
        ax.set(xlabel="terms corrupted (%)", ylabel="accuracy", ylim=(-0.03, 1.03))
        ax.label_outer()
    shared_legend(figure)
    return figure, pd.concat(
        [accuracy, baselines.drop(columns="audience").rename(columns={"baseline": "model"})]
    )
