"""From one model's stored measurements to its tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from arithlens.grouping import Row, tabulate
from arithlens.intervals import mean_summary
from arithlens.repair.depth import elbow_table, readout_means
from arithlens.repair.repairability import (
    auc_table,
    linearity_scores,
    pairwise_auc_table,
    residual_table,
    scaling_table,
)
from arithlens.repair.robustness import CELL, accuracy_table, robustness_table
from arithlens.storage import load_table

LABELS = ["item", *CELL, "rate", "correct"]


def _labelled(folder: Path, name: str, outcomes: pd.DataFrame) -> pd.DataFrame:
    labels = outcomes.set_index("example")[LABELS].astype(dict.fromkeys(CELL, "category"))
    return load_table(folder / f"{name}.parquet").join(labels, on="example")


def summarise(folder: Path, residuals_by_family: bool = False) -> dict[str, pd.DataFrame]:
    """The tables of one measurement job."""
    outcomes = load_table(folder / "outcomes.parquet")
    linearity = _labelled(folder, "linearity", outcomes)
    scores = linearity_scores(linearity)
    cell = CELL if residuals_by_family else ["regime"]
    tables = {
        "accuracy": accuracy_table(outcomes),
        "auc": auc_table(scores),
        "pairwise_auc": pairwise_auc_table(scores),
        "residuals": residual_table(linearity[linearity.rate > 0], [*cell, "correct"]),
        "residuals_by_rate": residual_table(linearity, [*cell, "rate"]),
        "scaling": scaling_table(linearity),
    }
    if (folder / "readouts.parquet").exists():
        readouts = _labelled(folder, "readouts", outcomes)
        tables["robustness"] = robustness_table(outcomes)
        tables["readouts"] = readout_means(readouts)
        tables["elbow"] = _with_auc_peak(elbow_table(readouts), tables["auc"])
    if (folder / "items.parquet").exists():
        tables["items"] = load_table(folder / "items.parquet")
    if "survivors" in outcomes:
        tables["by_step"] = accuracy_table(outcomes, [*CELL, "step"])
        tables["survivors"] = accuracy_table(outcomes[outcomes.rate > 0], [*CELL, "survivors"])
    return tables


def _with_auc_peak(elbows: pd.DataFrame, aucs: pd.DataFrame) -> pd.DataFrame:
    if elbows.empty:
        return elbows
    peaks = aucs.dropna(subset="pooled").sort_values("pooled").groupby(CELL).layer.last()
    elbows = elbows.join(peaks.rename("auc_peak"), on=CELL)
    return elbows.assign(auc_peak_offset=elbows.auc_peak - elbows.elbow)


def summarise_all(
    folders: Sequence[Path], prefix: str, residuals_by_family: bool = False
) -> dict[str, pd.DataFrame]:
    parts = [summarise(folder, residuals_by_family) for folder in folders]
    return {f"{prefix}_{name}": pd.concat([part[name] for part in parts]) for name in parts[0]}


def paired_differences(base: Path, other: Path) -> pd.DataFrame:
    """`other` minus `base` on the prompts that both were measured on.

    Repair Difference and Token Agreement are the last layer's, so depths need not match.
    """

    def per_prompt(folder: Path) -> pd.DataFrame:
        outcomes, readouts = (load_table(folder / f"{n}.parquet") for n in ("outcomes", "readouts"))
        last = readouts[(readouts.layer == readouts.layer.max()) & (readouts.readout == "resid")]
        final = last.groupby("example").agg(rd=("rd", "mean"), agreement=("agrees", "mean"))
        joined = outcomes.join(final, on="example").assign(accuracy=outcomes.correct.astype(float))
        return joined.set_index(["item", *CELL, "rate"])[["accuracy", "rd", "agreement"]]

    def rows(group: pd.DataFrame) -> Iterator[Row]:
        for measure in ("accuracy", "rd", "agreement"):
            difference = mean_summary("difference", group["item"], group[measure], main=True)
            yield {"measure": measure, "n": len(group), **difference}

    differences = (per_prompt(other) - per_prompt(base)).dropna().reset_index()
    return tabulate(differences, [*CELL, "rate"], rows)
