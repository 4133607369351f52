"""The linearity score beside its baselines."""

import pandas as pd
from matplotlib.axes import Axes

from arithlens.plotting.canvas import BLUE, GREEN, GREY, ORANGE, PINK, band

COLOURS = {"linearity": BLUE, "error length": ORANGE, "logit change": GREEN, "margin": PINK}
# With fewer right or wrong answers, an AUC is noise.
FEWEST = 10


def baseline_lines(ax: Axes, baselines: pd.DataFrame, auc: str) -> None:
    """Plot each predictor's AUC by layer, from the rows of one condition."""
    first = baselines.iloc[0]
    if min(first.n_correct, first.n - first.n_correct) < FEWEST:
        message = f"{first.n_correct} of {first.n} right:\ntoo few of one kind"
        ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes, color=GREY)
        ax.set_xticks([])
        return
    for predictor, colour in COLOURS.items():
        band(
            ax,
            baselines[baselines.predictor == predictor],
            "layer",
            auc,
            color=colour,
            label=predictor,
        )
    ax.axhline(0.5, color=GREY, linewidth=0.8)
    ax.set(xlabel="layer", ylim=(0, 1.02))
