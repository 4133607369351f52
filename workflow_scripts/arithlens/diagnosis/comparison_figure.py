"""The comparison of error models, for a run's figure and for the page about a user's answers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arithlens.diagnosis.error_models.bins import FEWEST_IN_BIN
from arithlens.diagnosis.error_models.names import ERROR_MODELS, TRUE_WEIGHTS, column_of
from arithlens.plotting.canvas import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, blank
from arithlens.plotting.layout import page, panels, sections

COLOURS = dict(zip(ERROR_MODELS, (GREY, SKY, BLUE, RED, GREEN, PINK, ORANGE), strict=True))
LINES = dict(zip(ERROR_MODELS, (":", "-", "-", "-", ":", "--", "-."), strict=True))
SIDES = {"leakage": "One too low", "hallucination": "One too high"}


def comparison_figure(
    subject: str, tables: Mapping[str, pd.DataFrame], digits: str = "interior digits"
) -> Figure:
    outcome = tables["addition_explanation"].iloc[0]
    figure = page(
        f"{subject}: {outcome.verdict}\n(n = {outcome.n:,} {digits} of "
        f"{outcome.problems:,} problems; 95 % intervals)",
        0.72,
    )
    above, below = sections(figure, [8, 7])
    [sides] = panels(above, 1, 2, sharey=True)
    for ax, error in zip(sides, SIDES, strict=True):
        _signed_rates(ax, tables["addition_signed_bins"], error, outcome.verdict)
    if (legend := sides[0].get_legend_handles_labels())[0]:
        above.legend(*legend, loc="outside lower center", ncols=7 if len(legend[0]) <= 7 else 4)
    [[comparison, weights, cases]] = panels(below, 1, 3, 18, width_ratios=[4, 3, 3])
    _model_comparison(comparison, tables["addition_accounts"], str(outcome.left).split("; "))
    _weights(weights, tables["addition_weights"])
    _open_cases(cases, tables["addition_open_carries"])
    return figure


def _signed_rates(ax: Axes, bins: pd.DataFrame, error: str, verdict: str) -> None:
    ax.set_title(SIDES[error])
    if bins.empty or bins.n.max() < FEWEST_IN_BIN:
        blank(ax, f"No tenth of the potential has {FEWEST_IN_BIN} digits.")
        return
    shown = bins[(bins.error == error) & (bins.n >= FEWEST_IN_BIN)]
    for threshold in range(
        int(np.ceil(shown.potential.min())), int(np.ceil(shown.potential.max()))
    ):
        ax.axvline(threshold, color=GREY, linewidth=0.7, zorder=0)
    ax.vlines(
        shown.potential, shown.rate_low, shown.rate_high, color="black", linewidth=0.7, zorder=3
    )
    ax.plot(shown.potential, shown.rate, "o", color="black", label="observed", zorder=3)
    for name in ERROR_MODELS:
        if (fitted := shown.get(column_of(name))) is not None and fitted.notna().any():
            # Models that fit nearly as well would hide the best.
            [line] = ax.plot(shown.potential, fitted, LINES[name], color=COLOURS[name], label=name)
            if name == verdict:
                line.set(linewidth=3.5, zorder=1.5)
    ax.set(xlabel="carry potential Φ", ylabel="share of digits" if error == "leakage" else "")


def _model_comparison(ax: Axes, models: pd.DataFrame, remaining: list[str]) -> None:
    ax.set_title("Error models (filled: not ruled out)")
    if models.lead.isna().all():
        blank(ax, "No error model was fitted.")
        return
    ranked = models.sort_values("log_likelihood", ascending=False)
    for place, row in enumerate(ranked.itertuples()):
        colour = COLOURS[row.account]
        ax.hlines(place, row.lead_low, row.lead_high, color=colour)
        face = colour if row.account in remaining else "white"
        ax.plot(row.lead, place, "o", markersize=6, color=colour, markerfacecolor=face)
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    # Close models differ by a hundredth of what parts them from the rest.
    ax.set_xscale("symlog", linthresh=0.01, linscale=1.5)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlim(min(-0.012, 1.5 * ranked.lead_low.min()), max(0.012, 1.5 * ranked.lead_high.max()))
    ax.set_yticks(range(len(ranked)), ranked.account)
    ax.set_ylim(len(ranked) - 0.5, -0.5)
    ax.set_xlabel("gain over the best other\n(nats per held-out digit; log scale past 0.01)")


def _weights(ax: Axes, weights: pd.DataFrame) -> None:
    ax.set_title("Weights of later columns")
    if weights.weight.isna().all():
        blank(ax, "No threshold was found\nto weigh them by.")
        return
    ax.hlines(TRUE_WEIGHTS, weights.column - 0.3, weights.column + 0.3, BLUE, label="exact sum")
    ax.hlines([0, 0], weights.column - 0.3, weights.column + 0.3, RED, label="one-column reader")
    ax.vlines(
        weights.column, weights.weight_low.clip(-1), weights.weight_high.clip(upper=1), "black"
    )
    ax.plot(weights.column, weights.weight, "o", color="black", markersize=5)
    ax.set_xticks(weights.column, ["second", "third"])
    ax.set(xlabel="column to the right", ylabel="share of the next\ncolumn's weight")
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.3 * (high - low))
    ax.legend(loc="upper right", borderaxespad=0)


def _open_cases(ax: Axes, cases: pd.DataFrame) -> None:
    ax.set_title("Carries left to one column")
    if not cases.n.any():
        blank(ax, "No interior digits.")
        return
    for shift, name, label, colour in (
        (-0.19, "if_none", "none comes", SKY),
        (0.19, "if_one", "one comes", ORANGE),
    ):
        ax.bar(cases.column + shift, cases[name], 0.38, color=colour, label=label)
        ax.vlines(cases.column + shift, cases[f"{name}_low"], cases[f"{name}_high"], "black")
    names = zip(("next", "second", "third"), cases.n, strict=True)
    ax.set_xticks(cases.column, [f"{name}\nn = {n:,}" for name, n in names], fontsize="small")
    ax.set_yticks([0, 0.5, 1])
    ax.set(ylim=(0, 1.18), xlim=(0.5, 3.5), ylabel="share with a carry\n(or borrow) written")
    ax.set_xlabel("deciding column (those nearer\nsum to 9; in a subtraction, to 0)")
    ax.legend(loc="upper center", ncols=2, columnspacing=0.8, handlelength=1, borderaxespad=0)
