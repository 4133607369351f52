"""The linearity test on the language tasks."""

import numpy as np
import pandas as pd

from arithlens.plotting.canvas import Drawing, Tables, band, grid, shades, shared_legend, some

LAYERS_SHOWN = 5


def _by_layer(tables: Tables, residuals: pd.DataFrame) -> Drawing:
    # Five layers a step apart, which in a 24-layer model are the paper's 0, 5, 10, 15 and 20.
    depth = residuals.layer.max() + 1
    layers = np.arange(0, depth, max(1, round(depth / LAYERS_SHOWN)))[: LAYERS_SHOWN + 1]
    residuals = residuals[residuals.layer.isin(layers)]
    data = tables["language_items"].groupby("family").data.first()
    scaling = tables["language_scaling"].set_index(["family", "regime"])
    cells = residuals.groupby(["family", "regime"])
    figure, axes = grid(
        f"{tables.label}: the linearity residual, |actual - predicted| in logits",
        len(cells),
        len(layers),
        0.2,
        sharex=True,
        sharey="row",
    )
    colours = shades(residuals.rate)
    for line, ((task, regime), cell) in zip(axes, cells, strict=True):
        for ax, layer in zip(line, layers, strict=True):
            for rate, own in cell[cell.layer == layer].groupby("rate"):
                band(ax, own, "alpha", "residual", color=colours[rate], label=f"{rate} %")
            ax.set(title=f"layer {layer}", xlabel="step size α")
            ax.label_outer()
        fit = scaling.reindex([(task, regime)]).iloc[0]
        line[0].set_ylabel(
            f"{task}, {regime}\n{data[task]}\nn = {fit.n:,.0f}, R = {fit.pearson:.2f}"
        )
    shared_legend(figure, "words hit")
    return figure, residuals.assign(data=residuals.family.map(data))


def cloze_constant(tables: Tables) -> Drawing:
    residuals = tables["language_residuals_by_rate"].query(
        "family == 'cloze' and regime == 'constant'"
    )
    return _by_layer(tables, some(residuals, "language.corruptions does not list constant."))


def all_tasks(tables: Tables) -> Drawing:
    return _by_layer(tables, tables["language_residuals_by_rate"])
