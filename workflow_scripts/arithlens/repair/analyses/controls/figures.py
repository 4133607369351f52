"""The repair study's controls, for one model in its first regime."""

import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import BLUE, GREEN, GREY, Drawing, Tables, band, blank
from arithlens.plotting.layout import listed
from arithlens.settings.names import ModelId


def _by_step(ax: Axes, steps: pd.DataFrame) -> None:
    if steps.step.nunique() == 1:
        ax.set_title("Accuracy by step")
        blank(ax, f"Every sequence has\na step of {steps.step.iloc[0]}.")
        return
    for _, rows in steps.groupby("family", sort=False):
        band(ax, rows, "step", "accuracy")
    ax.set(title="All rates", xlabel="step", ylabel="accuracy")
    ax.locator_params(axis="x", integer=True)


def controls(tables: Tables) -> Drawing:
    first = tables["repair_accuracy"].iloc[0]
    survivors, steps, aucs, readouts = (
        table[table.regime == first.regime]
        for table in (
            tables[f"repair_{name}"] for name in ("survivors", "by_step", "auc", "readouts")
        )
    )
    rates = readouts.rate.unique()
    rate = rates[len(rates) // 2]
    aucs = aucs[(aucs.family == first.family) & (aucs.model == first.model)]
    readouts = readouts[(readouts.family == first.family) & (readouts.rate == rate)]
    sample = f"n = {first.n:,} per family and rate"
    title = f"{first.model}: controls in the {first.regime} regime ({sample})"
    figure, axes = listed(title, 6, 3, 0.26)
    by_survivors, by_step, by_auc, by_rd, by_untrained, by_kl = axes

    for family, rows in survivors[survivors.model == first.model].groupby("family", sort=False):
        band(by_survivors, rows, "survivors", "accuracy", label=family)
    by_survivors.set(
        title="Corrupted prompts",
        xlabel="intact among the 3 terms before the last",
        ylabel="accuracy",
        xticks=range(4),
    )
    _by_step(by_step, steps[steps.model == first.model])

    for column, label in (
        ("pooled", "score, rates pooled"),
        ("within", "score, within a rate"),
        ("rate_alone", "the rate alone"),
    ):
        band(by_auc, aucs, "layer", column, label=label)
    by_auc.axhline(0.5, color=GREY, linewidth=0.8)
    by_auc.set(title=f"Predicting success: {first.family}", xlabel="layer", ylabel="AUC")

    where = f"{first.family}, {rate} %"
    for ax, model in ((by_rd, first.model), (by_untrained, str(ModelId(first.model).control))):
        rows = readouts[readouts.model == model]
        if rows.empty:
            ax.set_title("Random weights")
            blank(ax, "Not run for this model.")
            continue
        band(ax, rows[rows.readout == "resid"], "layer", "rd", label="the lens")
        band(ax, rows[rows.readout == "frozen"], "layer", "rd", label="norm's scale frozen")
        band(ax, rows[rows.readout == "fitted"], "layer", "rd", label="a fitted lens")
        ax.set(
            title=where if ax is by_rd else f"Random weights: {where}",
            xlabel="layer",
            ylabel="Repair Difference (logits)",
        )
    for readout, colour in (("resid", BLUE), ("fitted", GREEN)):
        rows = readouts[(readouts.model == first.model) & (readouts.readout == readout)]
        band(by_kl, rows, "layer", "kl", color=colour)
    by_kl.set(
        title=f"Trust in the lens: {where}", xlabel="layer", ylabel="KL(output ‖ layer) (nats)"
    )
    for ax in (by_survivors, by_auc, by_rd):
        ax.legend()
    return figure, pd.concat([survivors, steps, aucs, readouts])
