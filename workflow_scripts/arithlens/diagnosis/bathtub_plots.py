"""The marks of a bathtub: error rates by carry potential, and the curve fitted to them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.diagnosis.error_models.bins import BIN_WIDTH, FEWEST_IN_BIN
from arithlens.plotting.canvas import BLUE, GREY, RED, blank

# Past this many digits in thin bins, for each one drawn, the axis says so.
THIN_SHARE = 0.1
BAR_WIDTH = 0.9 * BIN_WIDTH


def carry_range(bins: pd.DataFrame, operands: int) -> tuple[int, int]:
    """Return the ends of the task's potentials, which in a subtraction start below 0."""
    low = int(np.floor(bins.potential.to_numpy().min(initial=0)))
    return low, int(np.ceil(bins.potential.to_numpy().max(initial=low + operands)))


def _thresholds(ax: Axes, bins: pd.DataFrame, operands: int) -> None:
    low, high = carry_range(bins, operands)
    for threshold in range(low + 1, high):
        ax.axvline(threshold, color=GREY, linewidth=0.7, zorder=0)
    ax.set(xlim=(low - 0.05, high), xlabel="carry potential Φ")


def frequency_axes(ax: Axes, bins: pd.DataFrame, operands: int) -> None:
    ax.bar(bins.potential, bins.n, BAR_WIDTH, color=GREY)
    ax.set_ylabel("digits")
    _thresholds(ax, bins, operands)


def rate_axes(ax: Axes, bins: pd.DataFrame, operands: int) -> pd.DataFrame:
    thin, bins = bins[bins.n < FEWEST_IN_BIN], bins[bins.n >= FEWEST_IN_BIN]
    ax.set_ylabel("off-by-one error rate")
    if not bins.error_rate.any():
        blank(ax, f"No bin of {FEWEST_IN_BIN} digits or more\nhas an off-by-one error.")
        return bins[:0]
    ax.vlines(bins.potential, bins.error_rate_low, bins.error_rate_high, color=RED, alpha=0.35)
    ax.plot(bins.potential, bins.error_rate, "o", color=RED, label="observed, 95 % interval")
    ax.update_datalim([(0, 0)])
    _thresholds(ax, bins, operands)
    if thin.n.sum() > THIN_SHARE * bins.n.sum():
        left_out = f"Not drawn: {thin.n.sum():,} digits, in bins of under {FEWEST_IN_BIN}"
        ax.set_xlabel(f"{ax.get_xlabel()}\n{left_out}")
    return bins


def bathtub_axes(ax: Axes, bins: pd.DataFrame, fit: pd.Series) -> None:
    shown = rate_axes(ax, bins[bins.digits_at == "interior"], fit.operands)
    lines = []
    if pd.notna(fit.sigma):
        ax.plot(shown.potential, shown.fitted, color=BLUE, label="likelihood fit, with a bias")
        interval = f"[{fit.sigma_low:.3f}, {fit.sigma_high:.3f}]"
        lines.append(f"noise σ = {fit.sigma:.3f} {interval}, bias {fit.bias:+z.2f}")
    if pd.notna(fit.sigma_ls):
        label = "the paper's curve, by least squares"
        ax.plot(shown.potential, shown.fitted_ls, "--", color="black", linewidth=0.9, label=label)
        lines.append(f"the paper's curve: width {fit.sigma_ls:.3f}, R² = {fit.r2_ls:z.2f}")
        if pd.notna(fit.r2_dense):
            lines[-1] += f" ({fit.r2_dense:z.2f} without sparse bins)"
    elif pd.notna(fit.sigma):
        lines.append("too few full bins for R²")
    if pd.notna(fit.note):
        lines.append(fit.note)
    if fit.rests_on_tens and pd.notna(fit.sigma):
        lines.append("rests on the tens, where Φ lies on a grid")
    ax.set_title("\n".join(lines))
