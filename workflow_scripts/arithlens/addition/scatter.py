"""Scatter plots of projected states."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.io.tables import is_interior
from arithlens.plotting.canvas import BLUE, PALETTE, RED, Tables
from arithlens.plotting.layout import is_narrow, mark_scale
from arithlens.spec.declarations import INTERIOR_ROWS

FAINT = "#DDDDDD"
# A plot shows a sample of any more points than this.
MOST_POINTS = 2500
# The share of the axes that a character needs, and how far labels may stand from their spots.
CHARACTER, REACHES = 0.022, (0.06, 0.11, 0.16)
NAMES = {"umap": "UMAP", "pca": "PC", "tsne": "t-SNE", "pooled": "pooled UMAP"}


def split_anchors(points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    integers = dict.fromkeys(("position", "emitted", "raw_sum", "carry"), int)
    return points[~points.anchor].astype(integers), points[points.anchor]


def positions_of(table: pd.DataFrame) -> str:
    """Return where in their sums a table's states were read, for a title."""
    interior = is_interior(table)
    words = [INTERIOR_ROWS] if interior.any() else []
    if len(single := table.position[~interior].unique()):
        words.append(f"position {single[0]:.0f}" if len(single) == 1 else "one position each")
    return " or ".join(words)


def states_of(tables: Tables) -> pd.DataFrame:
    return split_anchors(tables["addition_points"])[0]


def thinned(states: pd.DataFrame) -> pd.DataFrame:
    """Return at most `MOST_POINTS` rows. A sample gives the full count in `sampled_from`."""
    if len(states) <= MOST_POINTS:
        return states
    return states.sample(MOST_POINTS, random_state=0).sort_index().assign(sampled_from=len(states))


def numbers(states: pd.DataFrame, *views: str) -> pd.DataFrame:
    labels = (
        "model|selection|position|layer$|digit$|emitted|previous|raw_sum|carry|potential|error|"
        "kind|sampled_from"
    )
    return states.filter(regex=f"^({labels}|({'|'.join(views)})_)")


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
    """Plot states in a colour per value from -10 to 9, with a cross behind each wrong digit."""
    x, y, dot = f"{view}_x", f"{view}_y", size * mark_scale()
    # A carry of -1 is a borrow, but an emitted -1 is no digit.
    classed = states[states.emitted != NON_DIGIT] if column == "emitted" else states
    # In the rows' order, or the last class would hide the others where they mix.
    colours = [PALETTE[value] for value in classed[column]]
    ax.scatter(classed[x], classed[y], s=dot, c=colours, linewidths=0, rasterized=True)
    for value in np.unique(classed[column]):
        ax.scatter([], [], s=size, color=PALETTE[value], linewidths=0, label=str(value))
    if errors:
        wrong = states[states.error != "none"]
        ax.scatter(
            wrong[x],
            wrong[y],
            s=2.6 * dot,
            marker="x",
            color="black",
            linewidths=0.4,
            label="wrong",
            rasterized=True,
            zorder=0.9,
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


def point_at(
    ax: Axes, states: pd.DataFrame, spots: pd.DataFrame, view: str, box: str = "round"
) -> None:
    """Tie each spot's `text` to it, in its `colour`, where it hides no other and few states."""
    axes = [f"{view}_x", f"{view}_y"]
    corner, size = states[axes].min().to_numpy(), np.ptp(states[axes].to_numpy(), axis=0)
    size = np.where(size > 0, size, 1)
    cloud, placed = (states[axes].to_numpy() - corner) / size, np.empty((0, 2))
    turns = np.exp(2j * np.pi * np.arange(12) / 12)
    # On a narrow page, a label takes more of its plot.
    scale = 1.8 if is_narrow() else 1
    steps = scale * np.outer(REACHES, turns).ravel()[:, None].view(float)
    for spot, text, colour in zip(spots[axes].to_numpy(), spots.text, spots.colour, strict=True):
        places = (spot - corner) / size + steps
        room = scale * CHARACTER * np.array([len(text) + 2, 3])
        on_labels = (abs(places[:, None] - placed) < room).all(-1).sum(1)
        on_states = (abs(places[:, None] - cloud) < room / 2).all(-1).sum(1)
        placed = np.vstack([placed, places[np.lexsort([on_states, on_labels])[0]]])
        ax.annotate(
            text,
            spot,
            corner + size * placed[-1],
            ha="center",
            va="center",
            bbox={"boxstyle": f"{box},pad=0.15", "facecolor": "white", "edgecolor": colour},
            arrowprops={"arrowstyle": "-", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0},
        )
    ax.update_datalim(corner + size * placed)
    ax.autoscale_view()


def backdrop(ax: Axes, states: pd.DataFrame) -> None:
    ax.scatter(states.umap_x, states.umap_y, s=3, color=FAINT, linewidths=0, rasterized=True)
    label_axes(ax, "umap")


def v_shape(ax: Axes, rows: pd.DataFrame, size: float) -> None:
    for right, colour, marker, label in ((True, BLUE, "o", "right"), (False, RED, "s", "wrong")):
        points = rows[(rows.error == "none") == right]
        ax.scatter(
            points.distance,
            points.potential,
            s=size * mark_scale(),
            color=colour,
            marker=marker,
            linewidths=0,
            alpha=0.7,
            label=label,
            rasterized=True,
        )
    ax.set(xlabel="cosine distance", ylabel="carry potential Φ")
