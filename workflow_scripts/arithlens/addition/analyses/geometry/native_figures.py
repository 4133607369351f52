"""Measurements in the native space: distances and dimension."""

import pandas as pd

from arithlens.addition.scatter import thinned, v_shape
from arithlens.io.tables import main_selection
from arithlens.plotting.canvas import BLUE, RED, Drawing, Tables, shared_legend, subject_of
from arithlens.plotting.layout import grid, label_outer


def distances(tables: Tables) -> Drawing:
    rows, fits = (
        thinned(tables["addition_distances"]),
        main_selection(tables["addition_trajectories"]).set_index("trajectory"),
    )
    figure, axes = grid(
        f"{subject_of(rows)}: distance from each trajectory's middle node",
        2,
        5,
        0.22,
        together="rows",
        sharex=True,
        sharey=True,
    )
    for trajectory, ax in enumerate(axes.flat):
        v_shape(ax, rows[rows.trajectory == trajectory], 5)
        fit = fits.reindex([trajectory]).iloc[0]
        if trajectory not in fits.index:
            ax.set_title(f"T{trajectory}: no node")
        else:
            arm = "one arm is bare" if pd.isna(fit.v_rho) else f"weaker arm's ρ = {fit.v_rho:z.2f}"
            ax.set_title(f"T{trajectory}: n = {fit.n:.0f}\n{arm}")
    label_outer(axes)
    shared_legend(figure)
    return figure, rows.drop(columns=["operands", "digits", "position"])


def _colour(trajectory: str) -> str:
    return RED if trajectory in ("mixed", "all") else BLUE


def dimensions(tables: Tables) -> Drawing:
    table = main_selection(tables["addition_dimensions"])
    title = f"{subject_of(table)}: intrinsic dimension of the final state"
    figure, axes = grid(f"{title} (n = {table.n.max():,} in all)", 1, 3, 0.26, least=16)
    for ax, (estimator, rows) in zip(axes[0], table.groupby("estimator", sort=False), strict=True):
        ax.bar(
            rows.trajectory,
            rows.dimension,
            color=list(map(_colour, rows.trajectory)),
        )
        ax.vlines(rows.trajectory, rows.dimension_low, rows.dimension_high, "black")
        ax.set(title=estimator, xlabel="trajectory", ylabel="dimensions")
        ax.tick_params("x", labelrotation=90)
    return figure, table


def dimensions_by_layer(tables: Tables) -> Drawing:
    table = tables["addition_layer_dimensions"].query("trajectory in ['T5', 'all']")
    figure, axes = grid(f"{subject_of(table)}: intrinsic dimension by layer", 1, 3, 0.26)
    for ax, (estimator, rows) in zip(axes[0], table.groupby("estimator", sort=False), strict=True):
        for trajectory, curve in rows.groupby("trajectory"):
            label, colour = f"{trajectory} (n = {curve.n.iloc[0]:,})", _colour(str(trajectory))
            ax.plot(curve.layer, curve.dimension, "o-", label=label, color=colour)
        ax.set(title=estimator, xlabel="layer", ylabel="dimensions")
        ax.locator_params(axis="x", integer=True)
    shared_legend(figure)
    return figure, table
