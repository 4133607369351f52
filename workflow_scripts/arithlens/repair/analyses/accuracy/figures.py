"""Accuracy against corruption, and over training."""

from itertools import cycle

import pandas as pd

from arithlens.plotting.canvas import (
    GREY,
    PALETTE,
    Drawing,
    Tables,
    band,
    facets,
    shared_legend,
    some,
)
from arithlens.plotting.layout import grid, label_outer
from arithlens.settings.names import ModelId


def sweep(tables: Tables) -> Drawing:
    accuracy, baselines = tables["repair_accuracy"], tables["repair_baselines"]
    title = (
        f"Accuracy on corrupted sequences (n = {accuracy.n.iloc[0]:,} per point, 95 % intervals)"
    )
    figure, axes = grid(
        title, accuracy.family.nunique(), accuracy.regime.nunique(), 0.2, sharex=True, sharey=True
    )
    for ax, condition in facets(axes, accuracy, "family", "regime"):
        for model, curve in condition.groupby("model", sort=False):
            band(ax, curve, "rate", "accuracy", label=model)
        limits = baselines.merge(condition[["family", "regime"]][:1])
        for name, curve in limits.groupby("baseline"):
            # Where every sequence has one step, the floor lies on the ceiling.
            line, colour = ("--", GREY) if name == "ceiling" else (":", "black")
            ax.plot(curve.rate, curve.accuracy, line, color=colour, label=name)
        ax.set(xlabel="terms corrupted (%)", ylabel="accuracy", ylim=(-0.03, 1.03))
    label_outer(axes)
    shared_legend(figure)
    return figure, pd.concat(
        [accuracy, baselines.drop(columns="audience").rename(columns={"baseline": "model"})]
    )


def steps(tables: Tables) -> Drawing:
    accuracy = tables["repair_accuracy"]
    is_other = accuracy.model.map(lambda model: ModelId.parse(model).other_step)
    main, other = accuracy[~is_other], some(accuracy[is_other], "No other step was run.")
    title = (
        f"Solid: the study's step (n = {main.n.iloc[0]:,} per point). "
        f"Dashed: the other step (n = {other.n.iloc[0]:,})"
    )
    figure, axes = grid(
        title, accuracy.family.nunique(), accuracy.regime.nunique(), 0.2, sharex=True, sharey=True
    )
    for ax, condition in facets(axes, accuracy, "family", "regime"):
        for colour, model in zip(cycle(PALETTE), main.model.unique()):
            band(
                ax,
                condition[condition.model == model],
                "rate",
                "accuracy",
                color=colour,
                label=model,
            )
            curve = condition[condition.model == str(ModelId(model, other_step=True))]
            band(ax, curve, "rate", "accuracy", color=colour, linestyle="--", marker="")
        ax.set(xlabel="terms corrupted (%)", ylabel="accuracy", ylim=(-0.03, 1.03))
    label_outer(axes)
    shared_legend(figure)
    return figure, accuracy


def training(tables: Tables) -> Drawing:
    table = tables["repair_training"]
    first = table.iloc[0]
    sample = f"{first.regime} regime, n = {first.n} per family and rate"
    figure, axes = grid(f"The sequence model over training ({sample})", 1, 3, 0.26)
    clean, tau, mean = axes[0]
    clean.plot(
        "step", "validation_accuracy", "o-", color="black", data=table.drop_duplicates("step")
    )
    for family, curve in table.groupby("family", sort=False):
        band(tau, curve, "step", "tau50", label=family)
        band(mean, curve, "step", "mean_accuracy")
    for ax, label in zip(
        axes[0],
        ("clean validation accuracy", "τ50 (% corrupted)", "mean accuracy over the sweep"),
        strict=True,
    ):
        ax.set(xlabel="training step", ylabel=label)
    tau.legend()
    return figure, table
