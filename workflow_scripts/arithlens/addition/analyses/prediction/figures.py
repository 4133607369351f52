"""The test of an explanation on new problems, and what tuning on them gains."""

import pandas as pd

from arithlens.plotting.canvas import (
    GREY,
    ORANGE,
    Drawing,
    Tables,
    shared_legend,
    subject_of,
    whiskers,
)
from arithlens.plotting.layout import grid


def predictions(tables: Tables) -> Drawing:
    table = tables["addition_predictions"]
    figure, axes = grid(subject_of(table), 1, 1, 0.22)
    ax, labels = axes[0, 0], [f"{row.problems} (n = {row.n:,})" for row in table.itertuples()]
    whiskers(ax, table, "observed", labels, label="observed")
    ax.plot(table.predicted, range(len(table)), "|", color=ORANGE, markersize=14, label="predicted")
    ax.set(xlim=(-0.02, 1.02), xlabel="share of whole sums wrong", ylabel="new sums")
    shared_legend(figure)
    return figure, table


def adapters(tables: Tables) -> Drawing:
    scores, gains = tables["addition_adapters"], tables["addition_adapter_gains"]
    title = f"{subject_of(scores)} (n = {scores.n.iloc[0]:,} fresh random sums)"
    figure, [[left, right]] = grid(title, 1, 2, 0.28)
    labels = [
        f"{row.trained_on}, seed {row.seed}" if row.trained_on != "nothing" else "nothing"
        for row in scores.itertuples()
    ]
    whiskers(left, scores, "accuracy", labels)
    left.set(xlabel="share of whole sums right", ylabel="tuned on")
    whiskers(right, gains, "gain", [f"{r.trained_on} − {r.against}" for r in gains.itertuples()])
    right.axvline(0, color=GREY, linewidth=1)
    right.set(xlabel="difference, over seeds")
    return figure, pd.concat([scores, gains], ignore_index=True)
