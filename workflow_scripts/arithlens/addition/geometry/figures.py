"""The addition manifold in projection."""

import numpy as np
import pandas as pd

from arithlens.addition.geometry.schematics import threads
from arithlens.plotting.canvas import (
    PALETTE,
    RED,
    Drawing,
    Tables,
    blank,
    grid,
    page,
    shared_legend,
    some,
    subject_of,
)
from arithlens.plotting.scatter import (
    by_class,
    class_legend,
    label_axes,
    numbers,
    split_anchors,
    states_of,
    thinned,
)

# The share of the axes' width and height that a label needs to itself.
LABEL_ROOM = np.array([0.1, 0.05])


def _title(states: pd.DataFrame) -> str:
    return f"{subject_of(states)}, position {states.position.iloc[0]} (n = {len(states):,})"


def basins(tables: Tables) -> Drawing:
    states, anchors = split_anchors(tables["addition_points"])
    figure, ((whole, close),) = grid(_title(states), 1, 2, 0.48)
    shown, basin = thinned(states), states[states.emitted == 1]
    by_class(whole, shown, "emitted")
    for anchor in anchors.itertuples():
        box = {
            "boxstyle": "circle,pad=0.15",
            "facecolor": "white",
            "edgecolor": PALETTE[anchor.digit],
        }
        whole.text(
            anchor.umap_x,
            anchor.umap_y,
            anchor.digit,
            ha="center",
            va="center",
            weight="bold",
            bbox=box,
        )
    whole.update_datalim(anchors[["umap_x", "umap_y"]].to_numpy())
    whole.set_title("All digits; circles are the anchors")
    class_legend(whole, "emitted digit")
    close.set_title("The basin of 1")
    if basin.empty:
        blank(close, "The model never emitted a 1 here.")
    else:
        by_class(close, basin, "carry", size=12)
        class_legend(close, "true incoming carry")
    return figure, numbers(pd.concat([shown, basin, anchors]).drop_duplicates(), "umap")


def trajectories(tables: Tables) -> Drawing:
    states = states_of(tables)
    figure, ((found, predicted),) = grid(_title(states), 1, 2, 0.45)
    shown = thinned(states[states.emitted.between(1, 3)].assign(trajectory=states.raw_sum % 10))
    by_class(found, shown, "trajectory", size=9)
    placed: list[np.ndarray] = []
    points = shown[["umap_x", "umap_y"]]
    for (digit, carry), own in points[shown.error == "none"].groupby([shown.emitted, shown.carry]):
        # The member nearest the median, since a node can be split over islands.
        centre = own.to_numpy()[np.square(own - own.median()).sum(axis=1).argmin()]
        if all(
            (abs(centre - other) > LABEL_ROOM * np.ptp(points.to_numpy(), axis=0)).any()
            for other in placed
        ):
            placed.append(centre)
            box = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}
            found.text(
                *centre, f"({digit}, {carry})", ha="center", va="center", size="small", bbox=box
            )
    found.set_title("The basins of 1, 2 and 3; labels are (digit, carry)")
    class_legend(found, "trajectory: raw sum mod 10")
    threads(predicted, states.operands.iloc[0])
    return figure, numbers(shown, "umap")


def unfolding(tables: Tables) -> Drawing:
    states = states_of(tables)
    thread = some(states[states.raw_sum % 10 == 1], "No row has a raw sum that ends in 1.")
    figure, ((ax,),) = grid(
        f"{subject_of(states)}: the trajectory T1 (n = {len(thread):,})", 1, 1, 0.45
    )
    dots = ax.scatter(
        thread.umap_x,
        thread.umap_y,
        c=thread.potential,
        s=16,
        vmin=0,
        vmax=states.operands.iloc[0],
        linewidths=0,
    )
    wrong = thread[thread.error != "none"]
    ax.scatter(
        wrong.umap_x,
        wrong.umap_y,
        s=30,
        facecolors="none",
        edgecolors=RED,
        linewidths=0.6,
        label="wrong digit",
    )
    label_axes(ax, "umap")
    ax.legend()
    figure.colorbar(dots, label="carry potential Φ")
    return figure, numbers(thread, "umap")


def other_projections(tables: Tables) -> Drawing:
    states, scores = states_of(tables), tables["addition_table4"].set_index("method")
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
    columns = min(3, len(groups))
    figure, axes = grid(
        "The final state at the studied position",
        -(-len(groups) // columns),
        columns,
        0.9 / max(2, columns),
    )
    for ax, (model, own) in zip(axes.flat, groups, strict=False):
        by_class(ax, thinned(own), "emitted", size=3)
        ax.set_title(
            f"{model}, {own.operands.iloc[0]} × {own.digits.iloc[0]} digits (n = {len(own):,})"
        )
    for ax in axes.flat[len(groups) :]:
        ax.set_visible(False)
    shared_legend(figure, "emitted")
    return figure, numbers(pd.concat(thinned(own) for _, own in groups), "umap")


def four_operands(tables: Tables) -> Drawing:
    states = states_of(tables)
    states = states[states.digits == states.digits.iloc[0]]
    figure, shown = page(_title(states), 0.4), thinned(states)
    flat, solid = figure.add_subplot(1, 3, 1), figure.add_subplot(1, 3, 2, projection="3d")
    by_class(flat, shown, "emitted", size=4)
    class_legend(flat, "emitted digit")
    for carry in range(4):
        solid.plot([], [], [], "o", color=PALETTE[carry], label=str(carry))
    colours = [PALETTE[carry] for carry in shown.carry]
    solid.scatter(
        shown.umap3_x, shown.umap3_y, shown.umap3_z, s=3, c=colours, linewidths=0, rasterized=True
    )
    solid.set(title="UMAP in three dimensions", xticks=[], yticks=[], zticks=[])
    class_legend(solid, "true incoming carry")
    threads(figure.add_subplot(1, 3, 3), 4)
    return figure, numbers(shown, "umap", "umap3")
