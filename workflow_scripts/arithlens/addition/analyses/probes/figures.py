"""Probes by layer, and the kinds of error that the raw-sum probe tells apart."""

import pandas as pd
from matplotlib.axes import Axes

from arithlens.addition.scatter import backdrop, split_anchors, thinned
from arithlens.plotting.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    Drawing,
    Tables,
    band,
    blank,
    facets,
    shared_legend,
    subject_of,
    task_words,
)
from arithlens.plotting.layout import grid, listed

LINES = {
    "accuracy": ("probe", BLUE),
    "on_errors": ("probe, on wrong digits only", RED),
    "untrained": ("untrained network", ORANGE),
    "shuffled": ("shuffled labels", GREY),
    "lens": ("logit lens", GREEN),
}


def _with_controls(ax: Axes, table: pd.DataFrame) -> None:
    is_regression = "r2" in table and table.r2.notna().any()
    if table.accuracy.isna().all() and not is_regression:
        blank(ax, "Too few rows in some class.")
        return
    for score, (label, colour) in LINES.items():
        column = f"{score}_r2".removeprefix("accuracy_") if is_regression else score
        if score == "shuffled" and "shuffles" in table:
            label = f"{label}: range\nof {table.n_shuffles.max():.0f} shuffles"
            band(ax, table, "layer", "shuffles", color=colour, label=label, marker="")
        elif column in table:
            band(ax, table, "layer", column, color=colour, label=label, markersize=2)
    if is_regression:
        ax.axhline(0, linestyle=":", color="black", linewidth=0.8, label="a constant")
        ax.set(xlabel="layer", ylabel="test R² against a constant", ylim=(-0.53, 1.03))
    else:
        ax.plot(
            table.layer, table.chance, ":", color="black", linewidth=0.8, label="commonest class"
        )
        ax.set(xlabel="layer", ylabel="test accuracy", ylim=(-0.03, 1.03))


def _one_each(title: str, table: pd.DataFrame, key: str) -> Drawing:
    groups = table.groupby(key, sort=False)
    figure, axes = listed(title, len(groups), 3, 0.26)
    for ax, (name, rows) in zip(axes, groups, strict=True):
        _with_controls(ax, rows)
        ax.set_title(f"{name} (n = {rows.n.iloc[0]:,})".replace("_", " "))
    shared_legend(figure)
    return figure, table


def by_layer(tables: Tables) -> Drawing:
    table = tables["addition_layer_probes"].query("component == 'resid'")
    return _one_each(f"{subject_of(table)}: MLP probes on the residual", table, "target")


def components(tables: Tables) -> Drawing:
    table = tables["addition_layer_probes"].query("target == 'carry'")
    return _one_each(f"{subject_of(table)}: MLP probes for the incoming carry", table, "component")


def against_lens(tables: Tables) -> Drawing:
    table = tables["addition_lens"]
    table = table.assign(task=table.apply(task_words, axis=1, short=True))
    figure, axes = grid(
        f"{tables.label}: linear probes and the logit lens", table.task.nunique(), 2, 0.26
    )
    for ax, rows in facets(axes, table, "task", "target"):
        _with_controls(ax, rows)
        ax.set_title(f"{ax.get_title()} (n = {rows.n.iloc[0]:,})")
    shared_legend(figure)
    return figure, table


def custom(tables: Tables) -> Drawing:
    table = tables["addition_custom_probes"]
    final = table.layer.max() + 1 if table.layer.notna().any() else 0
    title = (
        f"{subject_of(table)}: linear probes (the last point is the final state, after the norm)"
    )
    shown = table.fillna({"layer": final}).assign(target=table.target + ", as " + table.kind)
    return _one_each(title, shown, "target")[0], table


def error_kinds(tables: Tables) -> Drawing:
    errors, points = tables["addition_error_kinds"], tables.optional("addition_points")
    figure, ((where, near),) = grid(
        f"{subject_of(errors)}: wrong test digits (n = {len(errors):,})", 1, 2, 0.38
    )
    if points.empty:
        blank(where, "This task has no geometry analysis.")
    else:
        backdrop(where, thinned(states := split_anchors(points)[0]))
        errors = errors.merge(states[["problem", "position", "umap_x", "umap_y"]], "left")
        where.set_title(f"The {errors.umap_x.count():,} of them that the map has")
    for kind, colour, marker in (("carry", BLUE, "o"), ("non-carry", RED, "x")):
        rows = errors[errors.kind == kind]
        if not points.empty:
            where.scatter(
                rows.umap_x, rows.umap_y, s=14, color=colour, marker=marker, linewidths=0.8
            )
        near.hist(
            rows.boundary_distance,
            bins=10,
            range=(0, 0.5),
            histtype="step",
            color=colour,
            label=f"{kind} (n = {len(rows)})",
        )
    near.set(xlabel="distance of the potential from an integer", ylabel="errors")
    near.locator_params("y", integer=True)
    near.legend()
    return figure, errors
