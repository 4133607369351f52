"""What the two columns right of a digit do to it, and what the learned direction holds."""

import numpy as np
import pandas as pd

from arithlens.plotting.canvas import (
    BLUE,
    GREY,
    ORANGE,
    Drawing,
    Tables,
    band,
    subject_of,
    whiskers,
)
from arithlens.plotting.layout import grid

SECOND = "second column's sum"
READ = "the variable, read from its coordinates"
# The mean of fewer digits has no useful interval.
FEWEST_SHOWN = 5


def equal_potentials(tables: Tables) -> Drawing:
    test, gaps = tables["addition_equal_potentials"], tables.optional("addition_potential_gaps")
    if gaps.empty:
        return _ratios(test)
    title = f"{subject_of(test)} (n = {test.n.iloc[0]:,} sets of six sums)"
    figure, [[left, right]] = grid(title, 1, 2, 0.36)
    for name, curve in gaps[gaps.curve != SECOND].groupby("curve"):
        band(left, curve, "at", "change", label=name)
    left.axhline(0, color=GREY, linewidth=0.8)
    left.set(xlabel="next column's sum (threshold at 10)", ylabel="change in the logit gap")
    left.set_title("Two ways to add 0.1 to the potential")

    second = gaps[gaps.curve == SECOND]
    rise, sums = np.diff(second.change.to_numpy().reshape(2, 2).mean(1))[0], np.arange(19)
    right.plot(sums, rise * (sums - 9) / 10, color=GREY, label="a potential")
    right.step(sums, rise * ((sums >= 10) - 0.5), "--", where="mid", color=ORANGE, label="a chain")
    right.vlines(second["at"], second.change_low, second.change_high, color=BLUE)
    right.plot(second["at"], second.change, "o", color=BLUE, markersize=4, label="the model")
    right.set(xlabel=SECOND, ylabel="logit gap, less its mean", xticks=[0, 5, 10, 15])
    right.set_title("A ramp, or a step?")
    left.legend()
    right.legend()
    return figure, gaps


def _ratios(test: pd.DataFrame) -> Drawing:
    """Draw the two ratios alone, for a file of answers."""
    figure, [[ax]] = grid(f"{test.model.iloc[0]} (n = {test.n.iloc[0]:,} tokens)", 1, 1, 0.2)
    ends = ("", "_low", "_high")
    ratios = pd.DataFrame(
        [[test[name + end].iloc[0] for end in ends] for name in ("trade", "ramp")],
        columns=["ratio" + end for end in ends],
    )
    whiskers(ax, ratios, "ratio", ["10 in the second column\nover 1 in the next", "ramp over step"])
    for value in (0, 1):
        ax.axvline(value, color=GREY, linewidth=0.8)
    ax.set_xlabel("0 for a chain, 1 for a potential")
    return figure, test


def direction(tables: Tables) -> Drawing:
    accuracy, values = tables["addition_direction"], tables["addition_direction_values"]
    title = f"{subject_of(accuracy)}: one direction after layer {accuracy.layer.iloc[0]}"
    figure, [[left, right]] = grid(title, 1, 2, 0.38, least=30)
    newest = accuracy.new[accuracy.control == "learned"].iloc[-1]
    shown = accuracy[(accuracy.new == newest) & (accuracy.control != READ)]
    whiskers(left, shown, "accuracy", shown.control.str.replace("on the ", "on the\n"))
    left.set(xlim=(-0.02, 1.02), xlabel="share of interchanges that pass")
    left.set_title(f"New {newest}\n(n = {shown.n.iloc[0]:,} pairs)")
    values = values[values.n >= FEWEST_SHOWN]
    band(right, values, "potential", "coordinate")
    for threshold in range(1, int(max(values.potential, default=0)) + 1):
        right.axvline(threshold, color=GREY, linewidth=0.8)
    right.set(xlabel="carry potential", ylabel="value along the direction\n(standard deviations)")
    right.set_title(f"Held-out digits that are right\n(n = {values.n.sum():,})")
    return figure, pd.concat([shown, values], ignore_index=True)
