"""Error rates by carry potential, and the noise levels fitted to them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.addition.bins import BIN_WIDTH, FEWEST_IN_BIN
from arithlens.addition.fit_tables import blank_noted_sigmas
from arithlens.figures.canvas import (
    BLUE,
    GREY,
    RED,
    Drawing,
    Tables,
    band,
    blank,
    grid,
    subject_of,
    whiskers,
)

TASK = ["model", "operands", "digits"]
BAR_WIDTH = 0.9 * BIN_WIDTH


def _thresholds(ax: Axes, operands: int) -> None:
    for threshold in range(1, operands):
        ax.axvline(threshold, color=GREY, linewidth=0.7, zorder=0)
    ax.set(xlim=(-0.05, operands), xlabel="carry potential Φ")


def _frequency(ax: Axes, bins: pd.DataFrame, operands: int) -> None:
    ax.bar(bins.potential, bins.n, BAR_WIDTH, color=GREY)
    ax.set_ylabel("digits")
    _thresholds(ax, operands)


def _rates(ax: Axes, bins: pd.DataFrame, operands: int) -> pd.DataFrame:
    bins = bins[bins.n >= FEWEST_IN_BIN]
    ax.set_ylabel("off-by-one error rate")
    if not bins.error_rate.any():
        blank(ax, "No off-by-one errors in any well-filled bin.")
        return bins[:0]
    ax.bar(bins.potential, bins.error_rate, BAR_WIDTH, color=RED, alpha=0.6, label="observed")
    ax.vlines(bins.potential, bins.ci_low, bins.ci_high, color=RED, linewidth=0.6)
    _thresholds(ax, operands)
    return bins


def bathtub_axes(ax: Axes, bins: pd.DataFrame, fit: pd.Series) -> None:
    shown = _rates(ax, bins[bins.digits_at == "interior"], fit.operands)
    if np.isnan(fit.sigma):
        ax.set_title(fit.note)
        return
    ax.plot(shown.potential, shown.fitted, color=BLUE, label="likelihood fit, with lapses")
    ax.plot(
        shown.potential, shown.fitted_ls, "--", color="black", linewidth=0.9, label="least squares"
    )
    warnings = [fit.note] * pd.notna(fit.note) + [
        "rests on the tens, where Φ lies on a grid"
    ] * bool(fit.rests_on_tens)
    summary = f"σ = {fit.sigma:.3f} [{fit.sigma_low:.3f}, {fit.sigma_high:.3f}]"
    summary += f", lapse {fit.lapse:.3f}, R² = {fit.r2:.2f}"
    ax.set_title("\n".join([summary, *warnings]))


def _stack(title: str, fits: pd.DataFrame, bins: pd.DataFrame) -> Drawing:
    bins = bins[bins.digits_at == "interior"].merge(fits[TASK])
    figure, axes = grid(title, len(fits), 2, 0.24, width_ratios=[2, 3])
    for (left, right), (_, fit) in zip(axes, fits.iterrows(), strict=True):
        own = bins[(bins[TASK] == fit[TASK]).all(axis=1)]
        _frequency(left, own, fit.operands)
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
        _frequency(top, own, bins.operands.iloc[0])
        _rates(bottom, own, bins.operands.iloc[0])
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
    whiskers(by_task, blank_noted_sigmas(fits), "sigma", names)
    by_task.set(xlabel="σ", title="By operands × digits", xlim=(0, None))
    if positions.empty:
        blank(by_position, "No interior positions.")
    else:
        positions = positions.merge(mains)
        for model, own in positions.groupby("model", sort=False):
            band(by_position, blank_noted_sigmas(own), "position", "sigma", label=model)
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
