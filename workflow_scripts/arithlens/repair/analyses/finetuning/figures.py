"""Fine-tuning for repair."""

from itertools import cycle

import numpy as np
import pandas as pd

from arithlens.plotting.canvas import GREY, PALETTE, Drawing, Tables, band, facets, shared_legend
from arithlens.plotting.layout import grid, label_outer, page, panels, sections


def curves(tables: Tables) -> Drawing:
    accuracy, summary = tables["finetune_accuracy"], tables["finetune_robustness"].iloc[0]
    title = (
        f"The sequence model, tuned on zeros (n = {summary.n:,} a point; seeds: {summary.seeds})"
    )
    figure, axes = grid(
        title, accuracy.regime.nunique(), accuracy.family.nunique(), 0.2, sharex=True, sharey=True
    )
    # Shades of one ramp cannot be matched to a legend, so each copy has a hue and a marker.
    rates = np.unique(accuracy.tuned_rate[accuracy.tuned_rate > 0])
    styles = {
        0: ("black", "o"),
        **dict(zip(rates, zip(cycle(PALETTE), cycle("s^Dv")), strict=False)),
    }
    for ax, condition in facets(axes, accuracy, "regime", "family"):
        for (data, rate), curve in condition.groupby(["data", "tuned_rate"]):
            colour, marker = styles[rate]
            if data == "clean":
                label = "as many steps on clean data"
                ax.plot(curve.rate, curve.accuracy, ":", color=GREY, linewidth=1, label=label)
            else:
                label = f"tuned at {rate} %" if rate else "not tuned"
                band(ax, curve, "rate", "accuracy", color=colour, marker=marker, label=label)
        ax.set(xlabel="terms corrupted (%)", ylabel="accuracy")
    label_outer(axes)
    shared_legend(figure)
    return figure, accuracy


def _by_tuned_rate(axes: np.ndarray, table: pd.DataFrame, measure: str) -> None:
    for ax, (regime, in_regime) in zip(axes, table.groupby("regime", sort=False), strict=True):
        for colour, (family, rows) in zip(
            PALETTE, in_regime.groupby("family", sort=False), strict=False
        ):
            tuned, control = (
                rows[rows.data != "clean"],
                rows[rows.data != "corrupted"].sort_values("tuned_rate"),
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
        ax.set_title(f"tested on {regime}".replace("_", " "))


def _summary(tables: Tables, measure: str, label: str, cost: bool) -> Drawing:
    """Draw a panel per regime and, with `cost`, one for the clean sequences that all share."""
    table = tables["finetune_robustness"]
    title = (
        f"The sequence model after tuning on zeros (n = {table.n.iloc[0]:,} sequences per family)"
    )
    regimes = table.regime.nunique()
    figure = page(title, 0.32)
    # In a section, the shared x label stays clear of a legend at the foot of the page.
    [section] = sections(figure, [1])
    [axes] = panels(section, 1, regimes + cost, sharex=True)
    for ax in axes[1:regimes]:
        ax.sharey(axes[0])
    _by_tuned_rate(axes[:regimes], table, measure)
    axes[0].set_ylabel(label)
    if cost:
        _by_tuned_rate(axes[-1:], table[table.regime == table.regime.iloc[0]], "clean_cost")
        axes[-1].set(title="tested on clean sequences", ylabel="accuracy lost")
    section.supxlabel("rate tuned on (%; 0 is not tuned)", fontsize="medium")
    shared_legend(figure)
    shown = f"{measure}|clean_cost" if cost else measure
    return figure, table.filter(regex=f"^(family|regime|data|tuned_rate|n$|{shown})")


def tau50(tables: Tables) -> Drawing:
    return _summary(tables, "tau50", "τ50 (% corrupted)", cost=False)


def mean_accuracy(tables: Tables) -> Drawing:
    return _summary(tables, "mean_accuracy", "mean accuracy", cost=True)
