"""Measurements in the native space: distances, steering and dimension."""

import pandas as pd
from matplotlib.axes import Axes

from arithlens.figures.canvas import (
    BLUE,
    GREY,
    RED,
    Drawing,
    Tables,
    band,
    blank,
    grid,
    shared_legend,
    subject_of,
)
from arithlens.figures.scatter import thinned


def _v_shape(ax: Axes, rows: pd.DataFrame, size: float) -> None:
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


def distances(tables: Tables) -> Drawing:
    rows, fits = (
        thinned(tables["addition_distances"]),
        tables["addition_trajectories"].set_index("trajectory"),
    )
    figure, axes = grid(
        f"{subject_of(rows)}: distance from each trajectory's middle node",
        2,
        5,
        0.22,
        sharex=True,
        sharey=True,
    )
    for trajectory, ax in enumerate(axes.flat):
        _v_shape(ax, rows[rows.trajectory == trajectory], 5)
        fit = fits.reindex([trajectory]).iloc[0]
        ax.set_title(
            f"T{trajectory}: "
            + (f"ρ = {fit.v_rho:.2f}, n = {fit.n:.0f}" if trajectory in fits.index else "no node")
        )
        ax.label_outer()
    shared_legend(figure)
    return figure, rows.drop(columns=["operands", "digits", "position"])


def steering(tables: Tables) -> Drawing:
    overall, curves = tables["addition_steering"].iloc[0], tables["addition_steering_curves"]
    rows = tables.optional("addition_distances")
    figure, ((shape, push),) = grid(
        f"{subject_of(curves)}: the trajectory T{overall.trajectory}", 1, 2, 0.36
    )
    if rows.empty:
        blank(shape, "This task has no geometry analysis.")
    else:
        rows = rows[rows.trajectory == overall.trajectory]
        _v_shape(shape, rows, 10)
        shape.set_title(f"Distance from the middle node (n = {len(rows):,})")
        shape.legend()
    for (digit, emitted, _), own in curves.groupby(["digit", "emitted", "carry"]):
        push.fill_between(
            own.alpha, own.random_low, own.random_high, color=GREY, alpha=0.2, linewidth=0
        )
        label = f"true {digit}, emitted {emitted} (n = {own.n.iloc[0]})"
        band(
            push,
            own,
            "alpha",
            "shift",
            marker="",
            linestyle="-" if digit == emitted else "--",
            label=label,
        )
    push.axhline(0, color="black", linewidth=0.6)
    push.set(
        title="Steering the last residual",
        xlabel=f"α, in distances between the nodes (one is {overall.distance:.3g})",
        ylabel=f"logit of {overall.to_digit} - logit of {overall.from_digit}",
    )
    push.legend()
    return figure, pd.concat([curves, rows])


def dimensions(tables: Tables) -> Drawing:
    table = tables["addition_dimensions"]
    title = f"{subject_of(table)}: intrinsic dimension of the final state"
    figure, axes = grid(f"{title} (n = {table.n.max():,} in all)", 1, 3, 0.26)
    for ax, (estimator, own) in zip(axes[0], table.groupby("estimator", sort=False), strict=True):
        ax.bar(
            own.trajectory,
            own.dimension,
            color=[RED if name == "all" else BLUE for name in own.trajectory],
        )
        ax.set(title=estimator, xlabel="trajectory", ylabel="dimensions")
    return figure, table


def dimensions_by_layer(tables: Tables) -> Drawing:
    table = tables["addition_layer_dimensions"].query("trajectory in ['T5', 'all']")
    figure, axes = grid(f"{subject_of(table)}: intrinsic dimension by layer", 1, 3, 0.26)
    for ax, (estimator, cell) in zip(axes[0], table.groupby("estimator", sort=False), strict=True):
        for trajectory, own in cell.groupby("trajectory"):
            ax.plot(own.layer, own.dimension, "o-", label=f"{trajectory} (n = {own.n.iloc[0]:,})")
        ax.set(title=estimator, xlabel="layer", ylabel="dimensions")
        ax.locator_params(axis="x", integer=True)
    shared_legend(figure)
    return figure, table
