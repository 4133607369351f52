"""From one model's stored measurements to its tables."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from arithlens.io.storage import load_table
from arithlens.repair.statistics.baselines import baseline_table
from arithlens.repair.statistics.layer_curves import elbow_table, readout_means
from arithlens.repair.statistics.repairability import (
    auc_peaks,
    auc_table,
    linearity_scores,
    pairwise_auc_table,
    residual_table,
    scaling_table,
)
from arithlens.repair.statistics.robustness import CONDITION
from arithlens.spec.declarations import NULL
from arithlens.stats.seeds import stream

LABELS = ["item", *CONDITION, "rate", "correct", "margin"]


def labelled(measured: Path, outcomes: Path) -> pd.DataFrame:
    """Load readouts or linearity, with each prompt's labels and outcome."""
    labels = load_table(outcomes).set_index("example")[LABELS]
    labels = labels.astype(dict.fromkeys(CONDITION, "category"))
    return load_table(measured).join(labels, on="example")


def curvature_tables(linearity: pd.DataFrame, keys: list[str]) -> dict[str, pd.DataFrame]:
    """Return the tables of the linearity test, with residuals averaged within `keys`."""
    scores = linearity_scores(linearity)
    return {
        "auc": auc_table(scores),
        "pairwise_auc": pairwise_auc_table(scores),
        "residuals": residual_table(linearity[linearity.rate > 0], [*keys, "correct"]),
        "residuals_by_rate": residual_table(linearity, [*keys, "rate"]),
        "scaling": scaling_table(linearity),
        "rivals": baseline_table(scores),
    }


def curvature_nulls(linearity: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the null tables that claims read, with outcomes shuffled within each condition."""
    prompts, rng = linearity.drop_duplicates("example").set_index("example"), stream("outcomes")
    permuted = prompts.groupby(CONDITION, observed=True).correct.transform(rng.permutation)
    shuffled = linearity.assign(correct=linearity.example.map(permuted).astype(bool))
    scores = linearity_scores(shuffled)
    return {
        f"{NULL}auc": auc_table(scores),
        f"{NULL}scaling": scaling_table(shuffled),
        f"{NULL}rivals": baseline_table(scores),
    }


def depth_tables(readouts: pd.DataFrame, linearity: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {
        "readouts": readout_means(readouts),
        "elbow": elbow_table(readouts, auc_peaks(linearity_scores(linearity))),
    }


def stacked(prefix: str, parts: Sequence[dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """Concatenate the tables of several measurement jobs, each under its full name."""

    def full_name(name: str) -> str:
        null = NULL if name.startswith(NULL) else ""
        return f"{null}{prefix}_{name.removeprefix(NULL)}"

    return {full_name(name): pd.concat([part[name] for part in parts]) for name in parts[0]}
