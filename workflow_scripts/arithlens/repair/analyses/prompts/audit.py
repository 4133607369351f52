"""What keeps a user's task from being over-read: its floor, its unchanged prompts, its answers."""

import pandas as pd

from arithlens.io.storage import as_text
from arithlens.repair.statistics.robustness import CELL, accuracy_table
from arithlens.stats.intervals import mean_summary

AT_FLOOR = "no elbow: clean accuracy is not shown to be above the floor"


def counted_accuracy(outcomes: pd.DataFrame, measure: str) -> pd.DataFrame:
    """With how many prompts at each rate came through their corruption `unchanged`."""
    keys = [*CELL, "rate"]
    same = (outcomes.own_clean == outcomes.own_corrupted).groupby([outcomes[k] for k in keys]).sum()
    return accuracy_table(outcomes).join(same.rename("unchanged"), on=keys).assign(measure=measure)


def is_at_floor(outcomes: pd.DataFrame, untrained: pd.DataFrame | None) -> bool:
    """Whether clean accuracy's interval reaches the untrained twin's, or one item in all."""
    clean = outcomes[outcomes.rate == 0]
    floor = 1 / clean["item"].nunique()
    if untrained is not None:
        floor = max(floor, untrained.correct[untrained.rate == 0].mean())
    return mean_summary("own", clean["item"], clean.correct)["own_low"] <= floor


def supported_elbows(elbows: pd.DataFrame, at_floor: bool, accuracy: pd.DataFrame) -> pd.DataFrame:
    """There is nothing to repair if the model is wrong on clean prompts, or none was changed."""
    if elbows.empty:
        return elbows.assign(note="")
    is_idle = ~elbows.regime.isin(accuracy.regime[accuracy.unchanged < accuracy.n])
    idle = ("no elbow for " + elbows.regime + ", which changed no prompt").where(is_idle, "")
    noted = elbows.assign(note=AT_FLOOR if at_floor else idle)
    fitted = elbows.filter(regex="^(elbow|depth|slope_|bend|gain|auc_peak_offset)")
    return noted.assign(**{name: own.where(noted.note == "") for name, own in fitted.items()})


def answer_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    texts = {
        "clean": "own_clean",
        "corrupted": "own_corrupted",
        "target": "expected",
        "answer": "answer",
    }
    return outcomes[[*CELL, "rate"]].assign(
        line=outcomes["item"],
        **{name: as_text(outcomes[own]) for name, own in texts.items()},
        correct=outcomes.correct,
        changed=outcomes.own_clean != outcomes.own_corrupted,
    )
