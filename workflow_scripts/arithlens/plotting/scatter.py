"""Scatter plots of projected states."""

import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import (
    BLUE,
    PALETTE,
    RED,
    Tables,
)

FAINT = "#DDDDDD"
# Projections are fitted on every row, and only thinned for drawing.
MOST_POINTS = 2500
NAMES = {"umap": "UMAP", "pca": "PC", "tsne": "t-SNE"}


def split_anchors(points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    states = points[~points.anchor].astype(dict.fromkeys(("emitted", "raw_sum", "carry"), int))
    return states, points[points.anchor]


def states_of(tables: Tables) -> pd.DataFrame:
    return split_anchors(tables["addition_points"])[0]


def thinned(states: pd.DataFrame) -> pd.DataFrame:
    return states.sample(min(len(states), MOST_POINTS), random_state=0).sort_index()


def numbers(states: pd.DataFrame, *views: str) -> pd.DataFrame:
    return states.filter(
        regex=f"^(model|layer$|digit$|emitted|previous|raw_sum|carry|potential|error|kind|({'|'.join(views)})_)"
    )


def label_axes(ax: Axes, view: str) -> None:
    ax.set(xticks=[], yticks=[], xlabel=f"{NAMES[view]} 1", ylabel=f"{NAMES[view]} 2")


def by_class(
    ax: Axes,
    states: pd.DataFrame,
    column: str,
    view: str = "umap",
    size: float = 5,
    errors: bool = True,
) -> None:
    """A colour per value from 0 to 9, with a cross on each wrong digit."""
    x, y = f"{view}_x", f"{view}_y"
    for value, own in states[states[column] >= 0].groupby(column):
        ax.scatter(
            own[x],
            own[y],
            s=size,
            color=PALETTE[value],
            linewidths=0,
            label=str(value),
            rasterized=True,
        )
    if errors:
        wrong = states[states.error != "none"]
        ax.scatter(
            wrong[x],
            wrong[y],
            s=1.6 * size,
            marker="x",
            color="black",
            linewidths=0.4,
            label="wrong",
            rasterized=True,
        )
    label_axes(ax, view)


def class_legend(ax: Axes, title: str) -> None:
    ax.legend(
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.06),
        ncols=6,
        markerscale=2,
        handletextpad=0,
        columnspacing=0.6,
    )


def backdrop(ax: Axes, states: pd.DataFrame) -> None:
    ax.scatter(states.umap_x, states.umap_y, s=3, color=FAINT, linewidths=0, rasterized=True)
    label_axes(ax, "umap")


def v_shape(ax: Axes, rows: pd.DataFrame, size: float) -> None:
    for right, colour, marker, label in ((True, BLUE, "o", "right"), (False, RED, "s", "wrong")):
        own = rows[(rows.error == "none") == right]
        ax.scatter(
            own.distance,
            own.potential,
            s=size,
            color=colour,
            marker=marker,
            linewidths=0,
            alpha=0.7,
            label=label,
            rasterized=True,
        )
    ax.set(xlabel="cosine distance", ylabel="carry potential Φ")
