"""The linearity test on the language tasks."""

import numpy as np
import pandas as pd

from arithlens.plotting.canvas import (
    GREY,
    PALETTE,
    Drawing,
    Tables,
    band,
    shades,
    shared_legend,
    some,
)
from arithlens.plotting.layout import grid, is_narrow, label_outer, page, panels, sections
from arithlens.repair.baseline_plots import baseline_lines

LAYERS_SHOWN = 5
PAPER_FORMS = ["agreement", "cloze"]


def _by_layer(tables: Tables, residuals: pd.DataFrame) -> Drawing:
    # Five layers a step apart, which in a 24-layer model are the paper's 0, 5, 10, 15 and 20.
    depth = residuals.layer.max() + 1
    layers = np.arange(0, depth, max(1, round(depth / LAYERS_SHOWN)))[: LAYERS_SHOWN + 1]
    residuals = residuals[residuals.layer.isin(layers)]
    data = tables["language_items"].groupby("family").data.first()
    scaling = tables["language_scaling"].set_index(["family", "regime"])
    conditions = residuals.groupby(["family", "regime"])
    title = f"{tables.label}: the linearity residual, |actual - predicted| in logits"
    figure = page(title, 0.06 + 0.2 * len(conditions))
    # A narrow page has no room for a row's description at its side, so it becomes a heading.
    parts = sections(figure, [1] * len(conditions)) if is_narrow() else [figure]
    rows = len(conditions) // len(parts)
    grids = [panels(part, rows, len(layers), 7, sharex=True, sharey="row") for part in parts]
    colours = shades(residuals.rate)
    for line, ((task, regime), condition) in zip(np.vstack(grids), conditions, strict=True):
        for ax, layer in zip(line, layers, strict=True):
            for rate, curve in condition[condition.layer == layer].groupby("rate"):
                band(ax, curve, "alpha", "residual", color=colours[rate], label=f"{rate} %")
            ax.set(title=f"layer {layer}", xlabel="step size α")
        fit = scaling.reindex([(task, regime)]).iloc[0]
        description = (
            f"{task}, {regime}\n{data[task]}\nclean accuracy {fit.clean_accuracy:.1%}\n"
            f"n = {fit.n:,.0f}, R = {fit.pearson:.2f}"
        )
        if is_narrow():
            line[0].figure.suptitle(description.replace("\n", "; "), size="medium", weight="bold")
        else:
            line[0].set_ylabel(description)
    for axes in grids:
        label_outer(axes)
    shared_legend(figure, "words hit")
    clean = scaling.groupby("family").clean_accuracy.first()
    return figure, residuals.assign(
        data=residuals.family.map(data), clean_accuracy=residuals.family.map(clean)
    )


def cloze_constant(tables: Tables) -> Drawing:
    residuals = tables["language_residuals_by_rate"].query(
        "family == 'cloze' and regime == 'constant'"
    )
    return _by_layer(tables, some(residuals, "language.corruptions does not list constant."))


def all_tasks(tables: Tables) -> Drawing:
    residuals = tables["language_residuals_by_rate"]
    return _by_layer(tables, residuals[residuals.family.isin(PAPER_FORMS)])


def second_forms(tables: Tables) -> Drawing:
    residuals = tables["language_residuals_by_rate"]
    return _by_layer(tables, residuals[~residuals.family.isin(PAPER_FORMS)])


def accuracy(tables: Tables) -> Drawing:
    table, baselines = tables["language_accuracy"], tables["language_rivals"]
    data, regime = tables["language_items"].groupby("family").data.first(), table.regime.iloc[0]
    baselines, tasks = baselines[baselines.regime == regime], table.groupby("family", sort=False)
    title = f"{tables.label} on the language tasks (n = {table.n.min():,} or more per point)"
    figure, axes = grid(title, 2, len(tasks), 0.22, sharey="row")
    for (top, bottom), (task, rows) in zip(axes.T, tasks, strict=True):
        for colour, (name, curve) in zip(PALETTE[::-1], rows.groupby("regime"), strict=False):
            band(top, curve, "rate", "accuracy", color=colour, label=name)
        if task == "agreement-choice":
            top.axhline(0.5, color=GREY, linestyle=":", label="chance")
        scores = baselines[baselines.family == task]
        clean = f"clean accuracy {scores.clean_accuracy.iloc[0]:.1%}"
        top.set(title=f"{task}\n{data[task]}\n{clean}", xlabel="words hit (%)", ylim=(-0.03, 1.03))
        baseline_lines(bottom, scores, "within")
    axes[0, 0].set_ylabel("accuracy")
    axes[1, 0].set_ylabel(f"AUC within a rate, {regime}")
    shared_legend(figure)
    return figure, pd.concat([table, baselines])
