"""Guards against over-reading a user's task: chance accuracy, unchanged prompts, raw answers."""

import pandas as pd

from arithlens.io.storage import as_text
from arithlens.repair.statistics.robustness import CONDITION, accuracy_table
from arithlens.stats.intervals import mean_summary

NEAR_CHANCE = "no elbow: clean accuracy is not shown to be above the floor"


def counted_accuracy(outcomes: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return the accuracy table, with how many prompts each rate of corruption left `unchanged`."""
    keys = [*CONDITION, "rate"]
    same = (outcomes.own_clean == outcomes.own_corrupted).groupby([outcomes[k] for k in keys]).sum()
    return accuracy_table(outcomes).join(same.rename("unchanged"), on=keys).assign(measure=measure)


def is_near_chance(outcomes: pd.DataFrame, untrained: pd.DataFrame | None) -> bool:
    """Return whether clean accuracy's interval reaches the random-weight control's, or one item."""
    clean = outcomes[outcomes.rate == 0]
    chance = 1 / clean["item"].nunique()
    if untrained is not None:
        chance = max(chance, untrained.correct[untrained.rate == 0].mean())
    return mean_summary("accuracy", clean["item"], clean.correct)["accuracy_low"] <= chance


def supported_elbows(
    elbows: pd.DataFrame, near_chance: bool, accuracy: pd.DataFrame
) -> pd.DataFrame:
    """Blank the elbows where there is nothing to repair: clean prompts fail, or none changed."""
    if elbows.empty:
        return elbows.assign(note="")
    is_idle = ~elbows.regime.isin(accuracy.regime[accuracy.unchanged < accuracy.n])
    idle = ("no elbow for " + elbows.regime + ", which changed no prompt").where(is_idle, "")
    noted = elbows.assign(note=NEAR_CHANCE if near_chance else idle)
    fitted = elbows.filter(regex="^(elbow|depth|slope_|bend|gain|auc_peak_offset)")
    return noted.assign(**{name: column.where(noted.note == "") for name, column in fitted.items()})


def answer_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    return outcomes[[*CONDITION, "rate"]].assign(
        line=outcomes["item"],
        clean=as_text(outcomes.own_clean),
        corrupted=as_text(outcomes.own_corrupted),
        target=as_text(outcomes.expected),
        answer=as_text(outcomes.answer),
        correct=outcomes.correct,
        changed=outcomes.own_clean != outcomes.own_corrupted,
    )
