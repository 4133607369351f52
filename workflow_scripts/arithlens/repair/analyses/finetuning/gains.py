"""What fine-tuning on corrupted sequences gains, beside the base model and a clean-data control."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from arithlens.repair.statistics.robustness import (
    CONDITION,
    accuracy_curves,
    accuracy_table,
    curve_summary,
)
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import gain_summary, summary

# `data` is what a copy was tuned on: corrupted, clean, or none for the base model.
COPY = ["data", "tuned_rate"]


def finetuning_tables(outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the tables, averaged over seeds, with paired intervals that resample sequences."""

    def rows(condition: pd.DataFrame) -> Iterator[Row]:
        copies = dict(list(condition.groupby(COPY)))
        curves = {copy: accuracy_curves(group) for copy, group in copies.items()}
        base = curves["none", 0][1]
        for (data, tuned_rate), (rates, curve) in curves.items():
            group = copies[data, tuned_rate]
            control = curves.get(("clean", tuned_rate), curves["none", 0])[1]
            other_rates = [
                c.mean(1)
                for (d, r), (_, c) in curves.items()
                if d == "corrupted" and r != tuned_rate
            ]
            items = group["item"].nunique()
            draws = {
                "gain": (curve - base).mean(1),
                "gain_over_control": (curve - control).mean(1),
                "lead": curve.mean(1) - np.max(other_rates or [base.mean(1)], axis=0),
                "clean_cost": base[:, 0] - curve[:, 0],
            }
            # The base model differs from itself by exactly 0.
            summarise = summary if data == "none" else partial(gain_summary, units=items)
            yield {
                "data": data,
                "tuned_rate": tuned_rate,
                "seeds": group.seed.nunique(),
                "steps": group.steps.mean(),
                "n": items,
                **curve_summary(rates, curve, items),
                "seed_deviation": group.groupby("seed").correct.mean().std(),
                **summarise("gain", draws["gain"]),
                **summary("gain_over_control", draws["gain_over_control"]),
                **summary("lead", draws["lead"]),
                **summarise("clean_cost", draws["clean_cost"]),
                **draw_columns(draws, " ".join(draws)),
            }

    return {
        "finetune_accuracy": accuracy_table(outcomes, [*COPY, *CONDITION, "rate"]),
        "finetune_robustness": tabulate(outcomes, CONDITION, rows),
    }
