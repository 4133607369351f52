"""What pushing states along a trajectory does to the logits."""

import pandas as pd

from arithlens.addition.scatter import v_shape
from arithlens.plotting.canvas import GREY, Drawing, Tables, band, blank, subject_of
from arithlens.plotting.layout import grid

# Resampling fewer rows gives an interval that is far too narrow.
FEWEST_FOR_BAND = 10


def steering(tables: Tables) -> Drawing:
    overall, curves = tables["addition_steering"].iloc[0], tables["addition_steering_curves"]
    rows = tables.optional("addition_distances")
    figure, ((shape, push),) = grid(
        f"{subject_of(curves)}: the trajectory T{overall.trajectory}", 1, 2, 0.36, least=20
    )
    if rows.empty:
        blank(shape, "This task has no geometry analysis.")
    else:
        rows = rows[rows.trajectory == overall.trajectory]
        v_shape(shape, rows, 10)
        shape.set_title(f"Distance from the middle node (n = {len(rows):,})")
        shape.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
    for (digit, emitted, _), curve in curves.groupby(["digit", "emitted", "carry"]):
        label = f"true {digit}, emitted {emitted} (n = {curve.n.iloc[0]}"
        if curve.n.iloc[0] < FEWEST_FOR_BAND:
            label += ", too few for a band)"
            push.plot(curve.alpha, curve["shift"], ":", linewidth=1, label=label)
            continue
        push.fill_between(
            curve.alpha, curve.random_low, curve.random_high, color=GREY, alpha=0.2, linewidth=0
        )
        style = "-" if digit == emitted else "--"
        band(push, curve, "alpha", "shift", marker="", linestyle=style, label=f"{label})")
    if push.collections:
        push.collections[0].set_label("random directions")
    push.axhline(0, color="black", linewidth=0.6)
    push.set(
        title="Steering the last residual",
        xlabel=f"α, in distances between the nodes (one is {overall.distance:.3g})",
        ylabel=f"logit of {overall.to_digit} - logit of {overall.from_digit}",
    )
    push.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15))
    return figure, pd.concat([curves, rows])
