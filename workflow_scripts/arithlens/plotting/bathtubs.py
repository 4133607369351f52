"""The marks of a bathtub: error rates by carry potential, and the curve fitted to them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from arithlens.addition.bins import BIN_WIDTH, FEWEST_IN_BIN
from arithlens.plotting.canvas import (
    BLUE,
    GREY,
    RED,
    blank,
)

# Past this many digits in thin bins, for each one drawn, the axis says so.
THIN_SHARE = 0.1
BAR_WIDTH = 0.9 * BIN_WIDTH


def _thresholds(ax: Axes, operands: int) -> None:
    for threshold in range(1, operands):
        ax.axvline(threshold, color=GREY, linewidth=0.7, zorder=0)
    ax.set(xlim=(-0.05, operands), xlabel="carry potential Φ")


def frequency_axes(ax: Axes, bins: pd.DataFrame, operands: int) -> None:
    ax.bar(bins.potential, bins.n, BAR_WIDTH, color=GREY)
    ax.set_ylabel("digits")
    _thresholds(ax, operands)


def rate_axes(ax: Axes, bins: pd.DataFrame, operands: int) -> pd.DataFrame:
    thin, bins = bins[bins.n < FEWEST_IN_BIN], bins[bins.n >= FEWEST_IN_BIN]
    ax.set_ylabel("off-by-one error rate")
    if not bins.error_rate.any():
        blank(ax, f"No bin of {FEWEST_IN_BIN} digits or more has an off-by-one error.")
        return bins[:0]
    ax.bar(bins.potential, bins.error_rate, BAR_WIDTH, color=RED, alpha=0.6, label="observed")
    ax.vlines(bins.potential, bins.error_rate_low, bins.error_rate_high, color=RED, linewidth=0.6)
    _thresholds(ax, operands)
    if thin.n.sum() > THIN_SHARE * bins.n.sum():
        left_out = f"Not drawn: {thin.n.sum():,} digits, in bins of under {FEWEST_IN_BIN}"
        ax.set_xlabel(f"{ax.get_xlabel()}\n{left_out}")
    return bins


def bathtub_axes(ax: Axes, bins: pd.DataFrame, fit: pd.Series) -> None:
    shown = rate_axes(ax, bins[bins.digits_at == "interior"], fit.operands)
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
    score = "too few full bins for R²" if np.isnan(fit.r2) else f"R² = {fit.r2:.2f}"
    summary += f", lapse {fit.lapse:.3f}, {score}"
    ax.set_title("\n".join([summary, *warnings]))
