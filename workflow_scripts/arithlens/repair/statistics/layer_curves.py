"""The readouts across depth: their means, and the elbow in Repair Difference."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arithlens.repair.statistics.robustness import CONDITION
from arithlens.stats.draws import draw_columns
from arithlens.stats.grouping import Row, tabulate
from arithlens.stats.intervals import gain_summary, means, resample, share_summary, summaries

MEASURES = ["ld_a", "ld_b", "rd", "agreement", "over_correction", "kl"]
SHARES = ["agreement", "over_correction"]
# The columns of the elbow table that claims read.
JUDGED = (
    "depth slope_before bend gain agreement_dip agreement_last_gain over_correction "
    "over_correction_lead auc_peak_offset"
)


def _by_layer(rows: pd.DataFrame, measures: list[str]) -> dict[str, np.ndarray]:
    """Return each measure's mean per resample and layer. Rows are sorted by prompt, then layer."""
    rows = rows.assign(agreement=rows.agrees, over_correction=rows.rd > 0)
    layers = rows.layer.max() + 1
    weights = resample(rows["item"].to_numpy()[::layers])
    return {name: means(weights, rows[name].to_numpy().reshape(-1, layers)) for name in measures}


def readout_means(readouts: pd.DataFrame) -> pd.DataFrame:
    def rows(group: pd.DataFrame) -> Iterator[Row]:
        curves, items = _by_layer(group, MEASURES), group["item"].nunique()
        for layer in range(group.layer.max() + 1):
            draws = {name: curve[:, layer] for name, curve in curves.items()}
            row = {"layer": layer, "n": int((group.layer == layer).sum()), **summaries(draws)}
            for name in SHARES:
                row |= share_summary(name, draws[name], items)
            yield row

    return tabulate(readouts, [*CONDITION, "rate", "readout"], rows)


@dataclass(frozen=True)
class Elbow:
    """One entry per curve. `gain` is the share of a straight line's squared error removed."""

    layer: np.ndarray
    slope_before: np.ndarray
    slope_after: np.ndarray
    gain: np.ndarray


def fit_elbow(curves: np.ndarray) -> Elbow:
    """Fit two joined lines to each curve [curves, layers], breaking at a whole inner layer."""
    x = np.arange(curves.shape[1])

    def fit(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        design = np.column_stack([np.ones_like(x), x, *columns])
        coefficients = np.linalg.pinv(design) @ curves.T
        return coefficients, np.square(design @ coefficients - curves.T).sum(0)

    fits = [fit((x - at).clip(0)) for at in x[1:-1]]
    coefficients, errors = map(np.array, zip(*fits, strict=True))
    best = errors.argmin(0)
    _, slope, bend = coefficients[best, :, np.arange(len(curves))].T
    line_error = fit()[1]
    is_straight = line_error <= 1e-20 * np.square(curves).sum(1)
    gain = 1 - errors.min(0) / np.where(is_straight, np.inf, line_error) - is_straight
    return Elbow(best + 1, slope, slope + bend, gain)


def elbow_table(readouts: pd.DataFrame, peaks: Mapping[Hashable, np.ndarray]) -> pd.DataFrame:
    """Return the elbow of mean Repair Difference over all corrupted prompts. Needs three layers.

    `peaks` is `auc_peaks` of the same prompts, so that each resample's two layers are paired.
    """

    def row(group: pd.DataFrame) -> Iterator[Row]:
        curves = _by_layer(group, ["rd", "agreement", "over_correction"])
        layers = curves["rd"].shape[1]
        if layers < 3:
            return
        elbow = fit_elbow(curves["rd"])
        agreement, over = curves["agreement"], curves["over_correction"]
        peak = peaks[tuple(group[CONDITION].iloc[0])]
        draws = {
            "elbow": elbow.layer,
            "depth": (elbow.layer + 1) / layers,
            "slope_before": elbow.slope_before,
            "slope_after": elbow.slope_after,
            "bend": elbow.slope_after - elbow.slope_before,
            "gain": elbow.gain,
            "agreement_dip": agreement[:, [0, -1]].min(1) - agreement[:, 1:-1].min(1),
            "agreement_last_gain": agreement[:, -1] - agreement[:, -2],
            "over_correction": over.mean(1),
            "over_correction_lead": over[:, 0] - over[:, 1:].max(1),
            "auc_peak_offset": peak - elbow.layer,
        }
        count = group["item"].nunique()
        found = summaries(draws) | share_summary("over_correction", over.mean(1), count)
        for name in ("agreement_dip", "agreement_last_gain", "over_correction_lead"):
            found |= gain_summary(name, draws[name], count)
        judged = draw_columns(draws, JUDGED)
        yield {"layers": layers, **found, "n": count, "auc_peak": peak[0], **judged}

    return tabulate(readouts[readouts.rate > 0], [*CONDITION, "readout"], row)
