"""The linearity test on sequences."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import seaborn as sns

from arithlens.plotting.canvas import (
    BLUE,
    GREY,
    RED,
    Drawing,
    Tables,
    band,
    shades,
    shared_colour_bar,
    shared_legend,
)
from arithlens.plotting.layout import grid, page, stacked
from arithlens.repair.baseline_plots import baseline_lines

RESIDUAL = "|actual - predicted| (logits)"
FEWEST = 5


def _heatmaps(axes: np.ndarray, pairs: pd.DataFrame) -> None:
    for ax, (regime, rows) in zip(axes, pairs.groupby("regime", sort=False), strict=True):
        rows = rows.assign(
            auc=rows.auc.where(rows[["n_correct", "n_incorrect"]].min(axis=1) >= FEWEST)
        )
        values = rows.pivot(index="rate_correct", columns="rate_incorrect", values="auc")
        notes = values.map(lambda value: f"{value:.2f}".removeprefix("0").replace("1.00", "1"))
        sns.heatmap(
            values,
            ax=ax,
            vmin=0,
            vmax=1,
            cmap="RdBu",
            cbar=False,
            annot=notes,
            fmt="",
            annot_kws={"size": "xx-small"},
            xticklabels=True,
            yticklabels=True,
        )
        ax.set(
            title=str(regime).replace("_", " "),
            xlabel="WRONG answers: terms corrupted (%)",
            ylabel="RIGHT answers: terms corrupted (%)",
        )
        ax.tick_params(rotation=0)
    label = f"AUC: right is the more linear\n(blank: under {FEWEST} answers)"
    shared_colour_bar(axes[0].collections[0], axes, label)


def _residuals(axes: np.ndarray, by_outcome: pd.DataFrame, by_rate: pd.DataFrame) -> None:
    for (top, bottom), regime in zip(axes.T, by_rate.regime.unique(), strict=True):
        for correct, curve in by_outcome[by_outcome.regime == regime].groupby("correct"):
            label = f"{'right' if correct else 'wrong'} (n = {curve.n.iloc[0]:,})"
            band(top, curve, "alpha", "residual", color=BLUE if correct else RED, label=label)
        for alpha, colour in shades(by_rate.alpha).items():
            curve = by_rate[(by_rate.regime == regime) & (by_rate.alpha == alpha)]
            band(bottom, curve, "rate", "residual", color=colour, label=f"α = {alpha:g}")
        top.set(title=regime.replace("_", " "), xlabel="step size α", ylabel=RESIDUAL)
        bottom.set(xlabel="terms corrupted (%)", ylabel=RESIDUAL)
        top.legend()
    axes[1, 0].legend()


def _at_layer(tables: Tables, choose: Callable[[int], int], aucs: bool, residuals: bool) -> Drawing:
    """Draw the layer that `choose` picks, given the number of the last."""
    everything = [
        tables[f"repair_{name}"] for name in ("pairwise_auc", "residuals", "residuals_by_rate")
    ]
    layer = max(0, choose(everything[0].layer.max()))
    pairs, by_outcome, by_rate = (table[table.layer == layer] for table in everything)
    title = f"{pairs.model.iloc[0]}, layer {layer}, all families (n = {by_rate.n.iloc[0]:,} a rate)"
    figure = page(title, 0.06 + (aucs + 2 * residuals) * (0.25 if residuals else 0.29))
    regimes, shapes, shown = pairs.regime.nunique(), [], []
    if aucs:
        # A heatmap needs room for a number in each of its columns.
        shapes.append((1, regimes, 4 + 1.4 * pairs.rate_incorrect.nunique()))
    if residuals:
        shapes.append((2, regimes, 11))
    grids = stacked(figure, *shapes)
    if aucs:
        _heatmaps(grids[0][0], pairs)
        shown.append(pairs)
    if residuals:
        _residuals(grids[-1], by_outcome, by_rate)
        shown += [by_outcome, by_rate]
    return figure, pd.concat(shown)


def middle_auc(tables: Tables) -> Drawing:
    return _at_layer(tables, lambda last: last - 1, aucs=True, residuals=False)


def middle_residuals(tables: Tables) -> Drawing:
    return _at_layer(tables, lambda last: last - 1, aucs=False, residuals=True)


def last_layer(tables: Tables) -> Drawing:
    return _at_layer(tables, lambda last: last, aucs=True, residuals=True)


def first_layer(tables: Tables) -> Drawing:
    return _at_layer(tables, lambda last: 0, aucs=True, residuals=True)


def baselines(tables: Tables) -> Drawing:
    table = tables["repair_rivals"]
    first = table.iloc[0]
    table = table[table.family == first.family]
    title = f"{tables.label}: predicting success on {first.family} sequences (n = {first.n:,})"
    figure, axes = grid(title, 3, table.regime.nunique(), 0.19, sharey="row")
    for (pooled, within, added), (regime, condition) in zip(
        axes.T, table.groupby("regime", sort=False), strict=True
    ):
        baseline_lines(pooled, condition, "pooled")
        baseline_lines(within, condition, "within")
        band(
            added,
            condition[condition.predictor == "all three"],
            "layer",
            "lead_within",
            color="black",
        )
        added.axhline(0, color=GREY, linewidth=0.8)
        pooled.set_title(str(regime).replace("_", " "))
        added.set_xlabel("layer")
    labels = (
        "AUC, rates pooled",
        "AUC within a rate",
        "AUC that linearity adds\nto all three baselines",
    )
    for ax, label in zip(axes[:, 0], labels, strict=True):
        ax.set_ylabel(label)
    shared_legend(figure)
    return figure, table
