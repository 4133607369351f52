"""The aligned UMAP across layers."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.animation import PillowWriter
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arithlens.addition.scatter import by_class, numbers
from arithlens.io.tables import main_selection
from arithlens.plotting.canvas import Drawing, Tables, band, blank, subject_of
from arithlens.plotting.layout import PANEL, grid, label_outer, page, stacked

LAYERS_SHOWN = 6
FRAME_PIXELS = 600


def _name_digits(figure: Figure, emitted: Axes) -> None:
    entries = emitted.get_legend_handles_labels()
    figure.legend(*entries, title="digit", loc="outside right center", markerscale=2)


def aligned(tables: Tables) -> Drawing:
    points, clusters = tables["addition_aligned"], main_selection(tables["addition_layer_clusters"])
    stored = points.layer.unique()
    layers = np.unique(stored[np.linspace(0, len(stored) - 1, LAYERS_SHOWN).round().astype(int)])
    figure = page(
        f"{subject_of(points)}: {len(points) // len(stored):,} states across layers", 0.66
    )
    maps, [[ax]] = stacked(figure, (2, len(layers), 9), (1, 1, PANEL))
    for line, label in zip(maps, ("previous", "emitted"), strict=True):
        for panel, layer in zip(line, layers, strict=True):
            by_class(panel, points[points.layer == layer], label, errors=False)
            title = f"layer {layer}" if label == "previous" else ""
            panel.set(title=title, xlabel="", ylabel=f"by {label} digit")
    label_outer(maps)
    _name_digits(figure, maps[-1, -1])
    for statistic, curve in clusters.groupby("statistic", sort=False):
        band(
            ax,
            curve,
            "layer",
            "value",
            label=f"{statistic.removesuffix('_purity')} (chance {curve.chance.iloc[0]:.2f})",
        )
    ax.set(xlabel="layer", ylabel="neighbours with the same label", ylim=(0, 1.03))
    ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure, pd.concat([numbers(points[points.layer.isin(layers)], "umap"), clusters])


def _paint(axes: np.ndarray, points: pd.DataFrame, layer: int) -> None:
    for ax, label in zip(axes, ("previous", "emitted"), strict=True):
        ax.clear()
        by_class(ax, points[points.layer == layer], label, size=14, errors=False)
        ax.set_title(f"layer {layer}, by {label} digit")
        ax.update_datalim(points[["umap_x", "umap_y"]].to_numpy())
        ax.autoscale_view()
    axes[1].set_ylabel("")


def animation(tables: Tables, path: Path) -> None:
    points = tables.optional("addition_aligned")
    figure, (axes,) = grid("" if points.empty else subject_of(points), 1, 2, 0.4)
    if points.empty:
        blank(axes[0], "Too few points or layers.")
    else:
        # All frames have one size, so the one with the longest titles is fitted to the page.
        _paint(axes, points, points.layer.max())
        _name_digits(figure, axes[1])
    tables.finish(figure)
    writer = PillowWriter(fps=2)
    with writer.saving(figure, path, dpi=FRAME_PIXELS / figure.get_figwidth()):
        if points.empty:
            writer.grab_frame()
            return
        for layer in np.unique(points.layer):
            _paint(axes, points, layer)
            writer.grab_frame()
