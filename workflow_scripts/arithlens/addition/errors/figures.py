"""Error rates by carry potential, and the noise levels fitted to them."""

import numpy as np
import pandas as pd

from arithlens.plotting.bathtubs import bathtub_axes, frequency_axes, rate_axes
from arithlens.plotting.canvas import (
    GREY,
    Drawing,
    Tables,
    band,
    blank,
    grid,
    subject_of,
    whiskers,
)
from arithlens.plotting.scatter import by_class, class_legend, numbers, states_of, thinned
from arithlens.tables import blank_noted

TASK = ["model", "operands", "digits"]


def _stack(title: str, fits: pd.DataFrame, bins: pd.DataFrame) -> Drawing:
    bins = bins[bins.digits_at == "interior"].merge(fits[TASK])
    figure, axes = grid(title, len(fits), 2, 0.24, width_ratios=[2, 3])
    for (left, right), (_, fit) in zip(axes, fits.iterrows(), strict=True):
        own = bins[(bins[TASK] == fit[TASK]).all(axis=1)]
        frequency_axes(left, own, fit.operands)
        left.set_title(f"{fit.model}, {fit.operands} × {fit.digits} digits (n = {fit.n:,})")
        bathtub_axes(right, own, fit)
    if axes[0, 1].get_legend_handles_labels()[0]:
        figure.legend(*axes[0, 1].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure, bins.merge(fits[[*TASK, "sigma", "lapse", "r2", "sigma_ls", "r2_ls"]])


def interior(tables: Tables) -> Drawing:
    return _stack(
        "Interior digits, up to the first error",
        tables["addition_bathtub"],
        tables["addition_bathtub_bins"],
    )


def by_operands(tables: Tables) -> Drawing:
    fits = tables["addition_bathtub"]
    fits = fits[fits.digits == fits.digits.iloc[0]].sort_values("operands")
    return _stack("Interior digits, by operand count", fits, tables["addition_bathtub_bins"])


def models(tables: Tables) -> Drawing:
    return _stack(
        "Interior digits, by model", tables["addition_bathtub"], tables["addition_bathtub_bins"]
    )


def boundaries(tables: Tables) -> Drawing:
    bins = tables["addition_bathtub_bins"].query("digits_at != 'interior'")
    figure, axes = grid(
        f"{subject_of(bins)}: the ends of the sum, up to the first error", 2, 3, 0.22
    )
    for (top, bottom), where in zip(axes.T, ("leading", "tens", "units"), strict=True):
        own = bins[bins.digits_at == where]
        frequency_axes(top, own, bins.operands.iloc[0])
        rate_axes(bottom, own, bins.operands.iloc[0])
        top.set_title(f"{where} digit (n = {own.n.sum():,})")
    return figure, bins.drop(columns=["fitted", "fitted_ls"])


def _names(table: pd.DataFrame) -> pd.Series:
    return table.model + ", " + table.operands.astype(str) + " × " + table.digits.astype(str)


def noise(tables: Tables) -> Drawing:
    fits, positions, rivals = (
        tables["addition_bathtub"],
        tables.optional("addition_bathtub_positions"),
        tables.optional("addition_rivals"),
    )
    mains = fits.drop_duplicates("model")[TASK]
    figure, ((by_task, by_position, by_rival),) = grid(
        "Noise levels and rival accounts (95 % intervals over problems)", 1, 3, 0.38
    )
    names = _names(fits) + np.where(fits.note.isna(), "", " (no curve)")
    whiskers(by_task, blank_noted(fits, ["sigma"]), "sigma", names)
    by_task.set(xlabel="σ", title="By operands × digits", xlim=(0, None))
    if positions.empty:
        blank(by_position, "No interior positions.")
    else:
        positions = positions.merge(mains)
        for model, own in positions.groupby("model", sort=False):
            band(by_position, blank_noted(own, ["sigma"]), "position", "sigma", label=model)
        by_position.set(xlabel="position", ylabel="σ", title="By position", ylim=(0, None))
        by_position.locator_params("x", integer=True)
        by_position.legend()
    if rivals.empty:
        blank(by_rival, "Too few errors.")
    else:
        rivals = rivals.merge(mains).query("account != 'bathtub'")
        whiskers(by_rival, rivals, "bathtub_lead", rivals.model + ": " + rivals.account)
        by_rival.locator_params("x", nbins=3)
        by_rival.axvline(0, color=GREY, linewidth=0.8)
        by_rival.set(xlabel="nats per held-out digit", title="The bathtub's lead")
    return figure, pd.concat([fits, positions, rivals])


def convergence(tables: Tables) -> Drawing:
    states, fits, bins = (
        states_of(tables),
        tables["addition_bathtub"],
        tables["addition_bathtub_bins"],
    )
    groups = states.groupby("model", sort=False)
    figure, axes = grid("The adder before and after convergence", 2, len(groups), 0.33)
    for (top, bottom), (model, own) in zip(axes.T, groups, strict=True):
        by_class(top, thinned(own), "emitted", size=4)
        top.set_title(f"{model} (n = {len(own):,})")
        bathtub_axes(bottom, bins[bins.model == model], fits[fits.model == model].iloc[0])
    class_legend(axes[0, 0], "emitted digit")
    figure.legend(*axes[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure, pd.concat([fits, numbers(pd.concat(thinned(own) for _, own in groups), "umap")])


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
    band(noise, table[table.note.isna()], "step", "sigma")
    fit.plot(table.step, table.r2.clip(lower=0), "o-")
    for ax, label in zip(
        axes[0],
        ("share", "σ, where the bathtub beats a flat rate", "R² of the bathtub (at least 0)"),
        strict=True,
    ):
        ax.set(xlabel="training step", ylabel=label)
    noise.set_ylim(0, min(1, noise.get_ylim()[1]))
    return figure, table
