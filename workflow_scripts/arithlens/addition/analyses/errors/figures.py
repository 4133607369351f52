"""Error rates by carry potential, and the error models and noise levels fitted to them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from arithlens.addition.scatter import by_class, numbers, states_of, thinned
from arithlens.diagnosis.bathtub_plots import bathtub_axes, carry_range, frequency_axes, rate_axes
from arithlens.diagnosis.comparison_figure import comparison_figure
from arithlens.io.tables import blank_noted
from arithlens.plotting.canvas import (
    GREY,
    Drawing,
    Tables,
    band,
    blank,
    subject_of,
    task_words,
    whiskers,
)
from arithlens.plotting.layout import (
    PANEL,
    first_panels,
    grid,
    is_narrow,
    mark_scale,
    page,
    panels,
    sections,
)
from arithlens.spec.declarations import with_intervals

TASK = ["model", "operands", "digits", "task"]


def _larger_text() -> AbstractContextManager[None]:
    """Enlarge the text of a figure that is so tall that it will be shrunk to fit on a page.

    A narrow page is printed at the size that it has.
    """
    return mpl.rc_context({"font.size": (1 if is_narrow() else 1.35) * mpl.rcParams["font.size"]})


def _name(fit: pd.Series) -> str:
    return f"{fit.model}, {task_words(fit, short=True)}"


def _interior_bins(bins: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """Return the interior bins of the tasks in `fits`, each beside its fit."""
    shown = fits[[*TASK, *with_intervals(["sigma"]), "bias", "sigma_ls", "r2_ls", "r2_dense"]]
    return bins[bins.digits_at == "interior"].merge(shown)


def _of(bins: pd.DataFrame, fit: pd.Series) -> pd.DataFrame:
    return bins[(bins[TASK] == fit[TASK]).all(axis=1)]


def _legend(figure: Figure | SubFigure, axes: Iterable[Axes]) -> None:
    handles, labels = max((ax.get_legend_handles_labels() for ax in axes), key=lambda e: len(e[0]))
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=3)


def _stack(title: str, fits: pd.DataFrame, bins: pd.DataFrame) -> Drawing:
    bins = _interior_bins(bins, fits)
    figure, axes = grid(title, len(fits), 2, 0.26, together="rows", width_ratios=[2, 3])
    for (left, right), (_, fit) in zip(axes, fits.iterrows(), strict=True):
        frequency_axes(left, _of(bins, fit), fit.operands)
        left.set_title(f"{_name(fit)} (n = {fit.n:,})")
        bathtub_axes(right, _of(bins, fit), fit)
    _legend(figure, axes[:, 1])
    return figure, bins


def error_models(tables: Tables) -> Drawing:
    subject = subject_of(tables["addition_explanation"])
    frames = {name: tables.optional(name) for name in tables.files}
    shown = [table for name, table in frames.items() if name != "addition_explanation"]
    return comparison_figure(subject, frames), pd.concat(shown)


def interior(tables: Tables) -> Drawing:
    return _stack(
        "Interior digits, up to the first error",
        tables["addition_bathtub"],
        tables["addition_bathtub_bins"],
    )


def by_operands(tables: Tables) -> Drawing:
    fits = tables["addition_bathtub"]
    fits = fits[fits.digits == fits.digits.iloc[0]].sort_values("operands", kind="stable")
    bins = _interior_bins(tables["addition_bathtub_bins"], fits)
    has_one_title = is_narrow()
    with _larger_text():
        figure, axes = grid(f"{fits.model.iloc[0]}: interior digits, by task", len(fits), 1, 0.31)
        for ax, (_, fit) in zip(axes[:, 0], fits.iterrows(), strict=True):
            bathtub_axes(ax, _of(bins, fit), fit)
            task, fitted = task_words(fit, short=True), ax.get_title()
            if has_one_title:
                ax.set_title(f"{task} (n = {fit.n:,})\n{fitted}")
            else:
                ax.set_title(fitted, loc="right", fontsize="small")
                ax.set_title("")
                ax.set_title(f"{task}\nn = {fit.n:,}", loc="left", weight="bold")
        _legend(figure, axes[:, 0])
    return figure, bins


def models(tables: Tables) -> Drawing:
    return _stack(
        "Interior digits, by model", tables["addition_bathtub"], tables["addition_bathtub_bins"]
    )


def boundaries(tables: Tables) -> Drawing:
    bins = tables["addition_bathtub_bins"].query("digits_at != 'interior'")
    figure, axes = grid(
        f"{subject_of(bins)}: the ends of the sum, up to the first error", 2, 3, 0.22, least=11
    )
    low, high = carry_range(bins, bins.operands.iloc[0])
    for (top, bottom), where in zip(axes.T, ("leading", "tens", "units"), strict=True):
        rows = bins[bins.digits_at == where]
        if rows.empty:
            blank(top, "No token ends here,\nbefore an error.")
        else:
            frequency_axes(top, rows, bins.operands.iloc[0])
        rate_axes(bottom, rows, bins.operands.iloc[0])
        for ax in filter(Axes.has_data, (top, bottom)):
            ax.set_xlim(low - 0.05, high)
        top.set_title(f"{where} digit (n = {rows.n.sum():,})")
    return figure, bins.drop(columns=["fitted", "fitted_ls"])


def _gains_over_baselines(section: SubFigure, baselines: pd.DataFrame) -> None:
    """Draw a panel for each other error model, with a row for each model."""
    models, others = baselines.model.unique(), baselines.groupby("account", sort=False)
    section.suptitle("The gain of the paper's bathtub over other error models")
    section.supxlabel("nats per held-out digit", fontsize="medium")
    axes = first_panels(panels(section, -(-len(others) // 3), 3, 22), len(others))
    for ax, (name, rows) in zip(axes, others, strict=True):
        whiskers(ax, rows.set_index("model").reindex(models), "bathtub_lead", list(models))
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.locator_params("x", nbins=3)
        ax.set_title(str(name))


def noise(tables: Tables) -> Drawing:
    fits, positions, baselines = (
        tables["addition_bathtub"],
        tables.optional("addition_bathtub_positions"),
        tables.optional("addition_rivals"),
    )
    mains = fits.drop_duplicates("model").filter(TASK)
    heights = [max(0.3, 0.14 + 0.018 * len(fits)), 0.18 + 0.036 * len(mains)]
    figure = page("Noise levels (95 % intervals over problems)", 0.04 + sum(heights))
    top, bottom = sections(figure, heights)
    [[by_task, by_position]] = panels(top, 1, 2, 30)
    names = fits.apply(_name, axis=1).str.removesuffix(" digits")
    names += np.where(fits.note.isna(), "", " (no σ)")
    whiskers(by_task, blank_noted(fits, ["sigma"]), "sigma", names)
    by_task.plot(fits.sigma_ls, range(len(fits)), "x", color="black", markersize=4)
    by_task.set(xlabel="noise σ (dots), and the width\nof the paper's curve (crosses)")
    by_task.set(title="By operands × digits", xlim=(0, None))
    if positions.empty or (positions := positions.merge(mains)).note.notna().all():
        blank(by_position, "No position has a σ.")
    else:
        for model, rows in positions.groupby("model", sort=False):
            if rows.note.isna().any():
                band(by_position, blank_noted(rows, ["sigma"]), "position", "sigma", label=model)
        by_position.set(xlabel="position", ylabel="noise σ", title="By position", ylim=(0, None))
        by_position.locator_params("x", integer=True)
        by_position.legend()
    if baselines.empty or baselines.bathtub_lead.isna().all():
        blank(panels(bottom, 1, 1)[0, 0], "No error model was fitted.")
    else:
        baselines = baselines.merge(mains).query("account != 'bathtub'")
        _gains_over_baselines(bottom, baselines)
    return figure, pd.concat([fits, positions, baselines])


def convergence(tables: Tables) -> Drawing:
    states, fits, bins = (
        states_of(tables),
        tables["addition_bathtub"],
        tables["addition_bathtub_bins"],
    )
    groups = states.groupby("model", sort=False)
    with _larger_text():
        figure = page("The adder before and after convergence", 0.95)
        above, below = sections(figure, [1, 1])
        [tops] = panels(above, 1, len(groups))
        # One scale, so that the fall in errors is seen.
        [bottoms] = panels(below, 1, len(groups), PANEL, sharey=True)
        for top, bottom, (model, rows) in zip(tops, bottoms, groups, strict=True):
            fit = fits[fits.model == model].iloc[0]
            by_class(top, thinned(rows), "emitted", size=7)
            # These states lie so densely that a cross behind them would be hidden.
            top.collections[-1].set(zorder=3, sizes=[12 * mark_scale()], linewidth=0.6)
            top.set_title(f"{_name(fit)}\nfinal states (n = {len(rows):,})")
            bathtub_axes(bottom, _of(bins, fit), fit)
            # Half a page is too narrow for the paper's curve on one line.
            fitted = bottom.get_title().replace(", R²", "\nR²")
            bottom.set_title(f"interior digits (n = {fit.n:,})\n{fitted}", fontsize="small")
        above.legend(
            *tops[0].get_legend_handles_labels(),
            title="emitted digit",
            loc="outside lower center",
            ncols=11,
            markerscale=2,
            handletextpad=0,
            columnspacing=0.8,
        )
        _legend(below, bottoms)
    return figure, pd.concat(
        [fits, numbers(pd.concat(thinned(rows) for _, rows in groups), "umap")]
    )


def training(tables: Tables) -> Drawing:
    table = tables["addition_training"]
    figure, axes = grid(
        f"The adder over training (n = {table.problems.iloc[0]:,} problems per checkpoint)",
        1,
        3,
        0.26,
        sharex=True,
    )
    accuracy, noise, fit = axes[0]
    band(accuracy, table, "step", "digit_accuracy", label="digits, up to the first error")
    band(accuracy, table, "step", "off_by_one", label="errors that are off by one")
    accuracy.legend()
    if table.note.isna().any():
        band(noise, table[table.note.isna()], "step", "sigma", label="noise σ")
    noise.plot(table.step, table.sigma_ls, "x--", color="black", label="width of the paper's curve")
    noise.legend()
    fit.plot(table.step, table.r2_ls.clip(lower=0), "o-")
    for ax, label in zip(
        axes[0],
        ("share", "carries", "R² of the paper's curve (at least 0)"),
        strict=True,
    ):
        ax.set(xlabel="training step", ylabel=label)
    noise.set_ylim(0, min(1, noise.get_ylim()[1]))
    return figure, table
