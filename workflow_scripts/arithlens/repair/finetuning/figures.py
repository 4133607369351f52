"""Fine-tuning for repair."""

import numpy as np
import pandas as pd

from arithlens.plotting.canvas import (
    PALETTE,
    Drawing,
    Tables,
    band,
    facets,
    grid,
    shades,
    shared_legend,
)


def curves(tables: Tables) -> Drawing:
    accuracy, summary = tables["finetune_accuracy"], tables["finetune_robustness"].iloc[0]
    title = (
        f"The sequence model, tuned on zeros (n = {summary.n:,} a point; seeds: {summary.seeds})"
    )
    figure, axes = grid(
        title, accuracy.regime.nunique(), accuracy.family.nunique(), 0.2, sharex=True, sharey=True
    )
    colours = shades(accuracy.tuned_rate[accuracy.tuned_rate > 0])
    for ax, cell in facets(axes, accuracy, "regime", "family"):
        for (data, rate), own in cell.groupby(["data", "tuned_rate"]):
            if data == "clean":
                ax.plot(own.rate, own.accuracy, ":", color=colours[rate], linewidth=1)
            else:
                label = f"tuned at {rate} %" if rate else "not tuned"
                band(ax, own, "rate", "accuracy", color=colours.get(rate, "black"), label=label)
        ax.set(xlabel="terms corrupted (%)", ylabel="accuracy")
        ax.label_outer()
    shared_legend(figure)
    return figure, accuracy


def _by_tuned_rate(axes: np.ndarray, table: pd.DataFrame, measure: str, label: str) -> None:
    for ax, (regime, cell) in zip(axes, table.groupby("regime", sort=False), strict=True):
        for colour, (family, own) in zip(PALETTE, cell.groupby("family", sort=False), strict=False):
            tuned, control = (
                own[own.data != "clean"],
                own[own.data != "corrupted"].sort_values("tuned_rate"),
            )
            band(ax, tuned, "tuned_rate", measure, color=colour, label=family)
            ax.plot(
                control.tuned_rate,
                control[measure],
                ":",
                color=colour,
                label=f"{family}, clean control",
            )
            beyond = tuned[np.isinf(tuned[measure])].tuned_rate
            if len(beyond):
                ax.plot(
                    beyond,
                    [100] * len(beyond),
                    "^",
                    color=colour,
                    markersize=6,
                    label=f"{family}, beyond the sweep",
                )
        ax.set(
            title=f"tested on {regime}".replace("_", " "),
            xlabel="rate tuned on (%; 0 is not tuned)",
            ylabel=label,
        )
        ax.label_outer()


def _summary(tables: Tables, measures: dict[str, str]) -> Drawing:
    table = tables["finetune_robustness"]
    title = (
        f"The sequence model after tuning on zeros (n = {table.n.iloc[0]:,} sequences per family)"
    )
    figure, axes = grid(
        title, len(measures), table.regime.nunique(), 0.26, sharex=True, sharey="row"
    )
    for line, (measure, label) in zip(axes, measures.items(), strict=True):
        _by_tuned_rate(line, table, measure, label)
    shared_legend(figure)
    return figure, table.filter(
        regex="^(family|regime|data|tuned_rate|n$|" + "|".join(measures) + ")"
    )


def tau50(tables: Tables) -> Drawing:
    return _summary(tables, {"tau50": "τ50 (% corrupted)"})


def mean_accuracy(tables: Tables) -> Drawing:
    return _summary(tables, {"mean_accuracy": "mean accuracy", "clean_cost": "clean accuracy lost"})
