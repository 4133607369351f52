"""Correction during decoding."""

import pandas as pd

from arithlens.plotting.canvas import GREY, Drawing, Tables, band, grid, subject_of, whiskers


def tolerance(tables: Tables) -> Drawing:
    sweep, methods = tables["addition_tolerance"], tables["addition_table6"]
    plain = methods.set_index("method").loc["original"]
    figure, ((token, question, gains),) = grid(
        f"{subject_of(sweep)}: free decoding (n = {plain.questions:,} test problems)", 1, 3, 0.3
    )
    for ax, metric in ((token, "token_accuracy"), (question, "question_accuracy")):
        for split, own in sweep.groupby("split"):
            band(ax, own, "delta", metric, label=f"{split} problems")
        ax.axhline(plain[metric], color="black", linestyle=":", label="plain model, test")
        ax.axvline(
            sweep.delta[sweep.chosen].iloc[0],
            color=GREY,
            linestyle="--",
            label="δ chosen on validation",
        )
        ax.set(xlabel="tolerance δ", ylabel=metric.replace("_", " "))
    figure.legend(*token.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    others = methods[methods.method != "original"]
    whiskers(gains, others, "token_gain", others.method)
    gains.axvline(0, color=GREY, linewidth=0.8)
    gains.set_xlabel("paired gain in token accuracy")
    return figure, pd.concat([sweep, methods])
