"""Where sums that do and do not outgrow their operands go wrong."""

import pandas as pd

from arithlens.plotting.canvas import GREY, PALETTE, Drawing, Tables, band, blank, shared_legend
from arithlens.plotting.layout import grid

RESULTS = {"fits": "as long as its operands", "outgrows": "longer than its operands"}


def misalignment(tables: Tables) -> Drawing:
    sums, first, probes = (
        tables[name]
        for name in ("addition_outgrown", "addition_first_wrong", "addition_token_digits")
    )
    title = f"{sums.model.iloc[0]}: sums that do and do not outgrow their operands"
    figure, axes = grid(title, len(sums), 2, 0.3, least=18)
    for (errors, layers), task in zip(axes, sums.itertuples(), strict=True):
        errors.set_title(
            f"{task.operands} × {task.digits}, the sum {RESULTS[task.result]}\n"
            f"{task.wrong:.0%} wrong (n = {task.n:,})"
        )
        if task.n_wrong:
            at = first[first.task == task.task]
            below, above = at.share - at.share_low, at.share_high - at.share
            errors.bar(at.position, at.share, yerr=[below.clip(0), above.clip(0)], color=GREY)
            errors.set(xlabel="position of the first wrong digit", ylabel="share of wrong answers")
            errors.set(ylim=(0, 1), xticks=at.position)
        else:
            blank(errors, "No answer was wrong.")
        read = probes[probes.task == task.task] if len(probes) else probes
        if read.empty:
            blank(layers, "Too few answers have a second token.")
            continue
        for offset, rows in read.groupby("offset"):
            is_next = offset == rows.width.iloc[0]
            label = "the digit after it" if is_next else f"its digit {offset + 1}"
            band(layers, rows, "layer", "accuracy", color=PALETTE[offset], label=label)
        layers.axhline(0.1, color=GREY, linestyle=":", label="chance")
        layers.set(title=f"Probes (n = {read.n.min():,} or more)", ylim=(0, 1))
        layers.set(xlabel="layer", ylabel="accuracy")
    shared_legend(figure, "the token")
    return figure, pd.concat([first, probes])
