"""A user's own task."""

from itertools import cycle, product

import pandas as pd

from arithlens.plotting.canvas import GREY, PALETTE, Drawing, Tables, band, facets, shared_legend
from arithlens.plotting.layout import grid, label_outer
from arithlens.settings.names import ModelId


def _title(tables: Tables, accuracy: pd.DataFrame, elbows: pd.DataFrame) -> str:
    items, rate = tables["prompts_items"].iloc[0], accuracy.rate.max()
    top = accuracy[(accuracy.rate == rate) & (accuracy.model == accuracy.model.iloc[0])]
    lines = [
        f"{tables.label}, from {items.data} (n = {top.n.iloc[0]:,}); layers at the highest rate"
    ]
    if top.unchanged.any():
        lines.append(
            f"At that rate, {top.unchanged.sum():,} of {top.n.sum():,} prompts were not changed."
        )
    if pd.notna(items.unused_columns):
        lines.append(f"Columns not used: {items.unused_columns}")
    if not elbows.empty:
        is_control = elbows.model.map(lambda model: ModelId.parse(model).untrained)
        noted = elbows[elbows.note.notna() & ~is_control]
        lines += dict.fromkeys(f"{row.model}: {row.note}." for row in noted.itertuples())
    return "\n".join(lines)


def overview(tables: Tables) -> Drawing:
    accuracy, elbows = tables["prompts_accuracy"], tables.optional("prompts_elbow")
    rate, regimes = accuracy.rate.max(), accuracy.regime.unique()
    readouts = tables["prompts_readouts"].query("readout == 'resid' and rate in [0, @rate]")
    residuals = tables["prompts_residuals_by_rate"].query("alpha == 1 and rate == @rate")
    auc = tables["prompts_auc"]
    has_target = accuracy.measure.iloc[0] == "accuracy"
    columns = [
        (
            accuracy,
            "rate",
            "accuracy",
            "accuracy" if has_target else "agreement with the clean run",
        ),
        (readouts, "layer", "rd", "Repair Difference (logits)"),
        (readouts, "layer", "agreement", "Token Agreement"),
        (residuals, "layer", "residual", "linearity residual (logits)"),
        (auc, "layer", "within", "AUC within a rate"),
    ]
    figure, axes = grid(
        _title(tables, accuracy, elbows), len(columns), len(regimes), 0.18, sharey="row"
    )
    models = [model for model in accuracy.model.unique() if not ModelId.parse(model).untrained]
    for (colour, model), (column, regime) in product(
        zip(cycle(PALETTE), models), zip(axes.T, regimes, strict=True)
    ):
        for ax, (table, x, y, label) in zip(column, columns, strict=True):
            trained, control = (
                table[(table.model == name) & (table.regime == regime)]
                for name in (model, str(ModelId(model).control))
            )
            if table is readouts:
                clean, trained, control = (
                    trained[trained.rate == 0],
                    trained[trained.rate == rate],
                    control[control.rate == rate],
                )
                ax.plot(clean[x], clean[y], "--", color=colour, label=f"{model}: no corruption")
            band(ax, trained, x, y, color=colour, label=model)
            if len(control):
                ax.plot(control[x], control[y], ":", color=colour, label=f"{model}: untrained")
            ax.set(
                xlabel="words hit (%)" if x == "rate" else x,
                ylabel=label if regime == regimes[0] else "",
            )
        column[0].set(title=regime, ylim=(-0.03, 1.03))
        column[-1].set_xlim(column[1].get_xlim())
        if regime == "given":
            column[0].set(xlabel="", xticks=[0, rate], xticklabels=["clean", "corrupted"])
        if not elbows.empty:
            fits = elbows[
                (elbows.model == model) & (elbows.regime == regime) & (elbows.readout == "resid")
            ]
            for layer in fits.elbow.dropna():
                column[1].axvline(
                    layer, linestyle="-.", color=colour, linewidth=1, label=f"{model}: elbow"
                )
    scored = auc.regime[auc.model.isin(models) & auc.within.notna()]
    for ax in axes[-1][~pd.Index(regimes).isin(scored)]:
        note = "needs right and wrong\nanswers at one rate"
        ax.text(0.5, 0.5, note, ha="center", va="center", transform=ax.transAxes, color=GREY)
    shared_legend(figure)
    return figure, pd.concat([accuracy, readouts, residuals, auc, elbows])


def paired(tables: Tables) -> Drawing:
    table = tables["prompts_paired"]
    title = f"{tables.label}: each model minus {table.base.iloc[0]} (n = {table.n.iloc[0]:,} pairs)"
    for model, differences in table.groupby("model").difference:
        if not differences.any():
            title += f"\nWarning: {model} gives the very same numbers. Check its source."
    figure, axes = grid(
        title, table.measure.nunique(), table.regime.nunique(), 0.18, sharex=True, sharey="row"
    )
    for ax, condition in facets(axes, table, "measure", "regime"):
        ax.axhline(0, color=GREY, linewidth=0.8)
        for model, curve in condition.groupby("model", sort=False):
            band(ax, curve, "rate", "difference", label=model)
        ax.set(xlabel="words hit (%)", ylabel="difference")
        if (condition.regime == "given").all():
            ax.set(xlabel="", xticks=condition.rate.unique(), xticklabels=["clean", "corrupted"])
    label_outer(axes)
    shared_legend(figure)
    return figure, table
