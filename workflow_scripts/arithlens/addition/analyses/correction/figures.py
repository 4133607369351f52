"""Correction during decoding."""

import pandas as pd

from arithlens.addition.analyses.correction.costs import labels
from arithlens.plotting.canvas import (
    BLUE,
    GREY,
    ORANGE,
    Drawing,
    Tables,
    band,
    blank,
    subject_of,
    whiskers,
)
from arithlens.plotting.layout import grid


def choice_note(validation: pd.DataFrame) -> str:
    """Return what the chosen tolerance says, given where it lies on the grid."""
    chosen, settled = validation[validation.chosen].iloc[0], validation.delta[validation.settled]
    if chosen.settled:
        return f"No limit on the carry is best.\nFrom δ = {chosen.delta:g} on, δ stops mattering."
    beyond = f"\nFrom {settled.min():g} on, δ stops mattering." if len(settled) else ""
    return f"δ = {chosen.delta:g} is best on validation.{beyond}"


def tolerance(tables: Tables) -> Drawing:
    sweep, methods = tables["addition_tolerance"], tables["addition_table6"]
    plain = methods.set_index("method").loc["original"]
    validation, test = (sweep[sweep.split == split] for split in ("validation", "test"))
    title = f"{subject_of(sweep)}: correction (n = {plain.questions:,} test problems)"
    figure, ((stored, free, gains),) = grid(title, 1, 3, 0.36, least=16)
    band(stored, validation, "delta", "digit_accuracy", color=ORANGE, label="validation problems")
    band(stored, test, "delta", "digit_accuracy", color=BLUE, label="test problems")
    stored.set(title=choice_note(validation), ylabel="digit accuracy, up to the first error")
    band(free, test, "delta", "token_accuracy", color=BLUE)
    free.axhline(plain.token_accuracy, color="black", linestyle=":", label="plain model, test")
    free.set(title="The check in free decoding", ylabel="token accuracy")
    for ax, label in ((stored, None), (free, "δ chosen on validation")):
        ax.axvline(sweep.delta[sweep.chosen].iloc[0], color=GREY, linestyle="--", label=label)
        ax.set_xlabel("tolerance δ")
    figure.legend(loc="outside lower center", ncols=4)
    others = methods[methods.method != "original"]
    fewer = others.questions.map(" (n = {:,})".format).where(others.questions < plain.questions, "")
    whiskers(gains, others, "token_gain", labels(others) + fewer)
    gains.axvline(0, color=GREY, linewidth=0.8)
    gains.set(title="Every method", xlabel="paired gain in token accuracy")
    return figure, pd.concat([sweep, methods])


def transfer(tables: Tables) -> Drawing:
    table = tables["addition_transfer"]
    lengths = table.groupby("tested_digits")
    figure, (axes,) = grid(
        f"{subject_of(table)}: the same probes at other lengths", 1, len(lengths), 0.24, least=18
    )
    for ax, (digits, rows) in zip(axes, lengths, strict=True):
        plain, others = rows[rows.method == "original"].iloc[0], rows[rows.method != "original"]
        ax.set_title(
            f"{digits} digits{', as fitted' if plain.fitted else ''} (n = {plain.questions:,})\n"
            f"plain token accuracy {plain.token_accuracy:.2f}"
        )
        if others.errors_removed.isna().all():
            blank(ax, "The plain model made no error.")
            continue
        whiskers(ax, others, "errors_removed", labels(others).str.replace(" (", "\n("))
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_xlabel("share of wrong\ndigits removed")
    return figure, table
