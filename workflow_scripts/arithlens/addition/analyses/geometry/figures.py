"""The addition manifold in projection."""

from typing import Any

import numpy as np
import pandas as pd

from arithlens.addition.analyses.geometry.fragments import with_causes
from arithlens.addition.analyses.geometry.schematics import threads
from arithlens.addition.nodes import possible_carries
from arithlens.addition.scatter import (
    by_class,
    class_legend,
    label_axes,
    numbers,
    point_at,
    positions_of,
    split_anchors,
    states_of,
    thinned,
)
from arithlens.io.tables import main_selection
from arithlens.plotting.canvas import (
    PALETTE,
    RED,
    Drawing,
    Tables,
    blank,
    shared_legend,
    some,
    subject_of,
    task_words,
)
from arithlens.plotting.layout import (
    PANEL,
    grid,
    is_narrow,
    listed,
    mark_scale,
    page,
    panels,
    stacked,
)

VIEWS = {"umap": "As measured", "pooled": "Pooled"}
POOLED = "Pooled: less the offsets of the operands' digits, the carry handed on and the last token"


def _title(states: pd.DataFrame) -> str:
    return f"{subject_of(states)}, {positions_of(states)} (n = {len(states):,})"


def basins(tables: Tables) -> Drawing:
    states, anchors = split_anchors(tables["addition_points"])
    figure, axes = grid(f"{_title(states)}\n{POOLED}", 2, 3, 0.4, width_ratios=[1.4, 1, 1])
    shown, basin = with_causes(thinned(states)), states[states.emitted == 1]
    colours = [PALETTE[digit] for digit in anchors.digit]
    anchors = anchors.assign(text=anchors.digit.astype(str), colour=colours)
    for ax, (view, title) in zip(axes[:, 0], VIEWS.items(), strict=True):
        by_class(ax, shown, "emitted", view)
        point_at(ax, shown, anchors, view, "circle")
        ax.set_title(f"{title}; circles are the anchors")
        class_legend(ax, "emitted digit")
    for ax, view, column, title, name in (
        (axes[0, 1], "umap", "first_operand", "By the first operand", "first operand's digit"),
        (axes[0, 2], "umap", "handed_on", "By the carry handed on", "carry out of the column"),
        (axes[1, 1], "pooled", "carry", "Pooled, by carry", "true incoming carry"),
    ):
        by_class(ax, shown, column, view, size=4, errors=False)
        ax.set_title(title)
        class_legend(ax, name)
    close = axes[1, 2]
    close.set_title(f"Pooled: the basin of 1 (n = {len(basin):,})")
    if basin.empty:
        blank(close, "The model never emitted a 1 here.")
    else:
        by_class(close, basin, "carry", "pooled", size=10)
        class_legend(close, "true incoming carry")
    drawn = pd.concat([shown, basin.drop(shown.index, errors="ignore"), anchors])
    return figure, numbers(drawn, *VIEWS).join(shown[["first_operand", "handed_on"]])


def _nodes(states: pd.DataFrame, view: str) -> pd.DataFrame:
    """Return each node's right row nearest its median, since a node can be split over islands."""
    right = states[states.error == "none"]
    points, nodes = right[[f"{view}_x", f"{view}_y"]], [right.emitted, right.carry]
    away = np.square(points - points.groupby(nodes).transform("median")).sum(axis=1)
    spots = right.loc[away.groupby(nodes).idxmin()]
    return spots.assign(
        text=spots.emitted.astype(str) + ", " + spots.carry.astype(str),
        colour=[PALETTE[trajectory] for trajectory in spots.trajectory],
    )


def trajectories(tables: Tables) -> Drawing:
    states = states_of(tables)
    shown = some(states[states.emitted.between(1, 3)], "The model never emitted 1, 2 or 3 here.")
    shown = thinned(shown.assign(trajectory=shown.raw_sum % 10))
    figure = page(f"{_title(states)}: the basins of 1, 2 and 3\n{POOLED}", 0.72)
    [views], [[schematic]] = stacked(figure, (1, 2, 20), (1, 1, PANEL), height_ratios=[2, 1])
    for ax, (view, title) in zip(views, VIEWS.items(), strict=True):
        by_class(ax, shown, "trajectory", view, size=9)
        point_at(ax, shown, _nodes(shown, view), view)
        ax.set_title(f"{title}; labels are digit, carry")
    shared_legend(figure, "raw sum\nmod 10")
    threads(schematic, possible_carries(states))
    return figure, numbers(shown, *VIEWS)


def unfolding(tables: Tables) -> Drawing:
    states = states_of(tables)
    thread = some(states[states.raw_sum % 10 == 1], "No row has a raw sum that ends in 1.")
    figure, ((ax,),) = grid(
        f"{subject_of(states)}: the trajectory T1 (n = {len(thread):,})", 1, 1, 0.45
    )
    carries = possible_carries(states)
    dots = ax.scatter(
        thread.umap_x,
        thread.umap_y,
        c=thread.potential,
        s=16 * mark_scale(),
        vmin=carries.start,
        vmax=carries.stop,
        linewidths=0,
    )
    wrong = thread[thread.error != "none"]
    ax.scatter(
        wrong.umap_x,
        wrong.umap_y,
        s=30 * mark_scale(),
        facecolors="none",
        edgecolors=RED,
        linewidths=0.6,
        label="wrong digit",
    )
    label_axes(ax, "umap")
    figure.legend(loc="outside lower center")
    figure.colorbar(dots, label="carry potential Φ")
    return figure, numbers(thread, "umap")


def other_projections(tables: Tables) -> Drawing:
    states, scores = (
        states_of(tables),
        main_selection(tables["addition_table4"]).set_index("method"),
    )
    figure, axes = grid(_title(states), 1, 2, 0.42)
    for ax, (view, method) in zip(axes[0], {"pca": "PCA", "tsne": "t-SNE"}.items(), strict=True):
        by_class(ax, thinned(states), "emitted", view)
        variance = (
            f", {scores.explained_variance[method]:.0%} of the variance" if view == "pca" else ""
        )
        ax.set_title(f"{method}: trustworthiness {scores.trustworthiness[method]:.3f}{variance}")
    shared_legend(figure, "emitted")
    return figure, numbers(thinned(states), "pca", "tsne")


def models(tables: Tables) -> Drawing:
    states = states_of(tables)
    groups = states.groupby("model", sort=False)
    figure, axes = listed(f"The final state, {positions_of(states)}", len(groups), 2, 0.4)
    for ax, (model, rows) in zip(axes, groups, strict=True):
        by_class(ax, thinned(rows), "emitted", size=6)
        ax.set_title(f"{model}, {task_words(rows.iloc[0], short=True)} (n = {len(rows):,})")
    shared_legend(figure, "emitted")
    return figure, numbers(pd.concat(thinned(rows) for _, rows in groups), "umap")


def four_operands(tables: Tables) -> Drawing:
    states = states_of(tables)
    states = states[states.digits == states.digits.iloc[0]]
    figure, shown = page(f"{_title(states)}\n{POOLED}", 0.85), thinned(states)
    (measured, flat), (pooled, schematic) = panels(figure, 2, 2, 16, "rows")
    solid: Any = figure.add_subplot(flat.get_subplotspec(), projection="3d")
    flat.remove()
    for ax, view, column, name in (
        (measured, "umap", "emitted", "emitted digit"),
        (pooled, "pooled", "carry", "true incoming carry"),
    ):
        by_class(ax, shown, column, view, size=9)
        ax.set_title(VIEWS[view])
        class_legend(ax, name)
    for carry in possible_carries(states):
        solid.plot([], [], [], "o", color=PALETTE[carry], label=str(carry))
    points, colours = shown.filter(like="umap3_").to_numpy().T, [PALETTE[c] for c in shown.carry]
    solid.scatter(
        *points, s=7 * mark_scale(), c=colours, linewidths=0, depthshade=False, rasterized=True
    )
    solid.set(title="As measured, in three dimensions", xticks=[], yticks=[], zticks=[])
    for number, axis in enumerate((solid.xaxis, solid.yaxis, solid.zaxis), start=1):
        axis.set_label_text(f"UMAP {number}")
        axis.labelpad = -10
    if is_narrow():
        # matplotlib's layout leaves no room for the labels of three-dimensional axes.
        solid.set_box_aspect(None, zoom=0.8)
    class_legend(solid, "true incoming carry")
    threads(schematic, possible_carries(states))
    return figure, numbers(shown, *VIEWS, "umap3")
