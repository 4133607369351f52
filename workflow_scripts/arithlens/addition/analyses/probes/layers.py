"""Probes at every stored layer, over all answer positions."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.addition.activations import Activations
from arithlens.addition.probing.experiment import TARGETS, Experiment
from arithlens.addition.probing.probe import fit_linear
from arithlens.addition.probing.refits import (
    Draws,
    SeededFit,
    fit_margin,
    wider_interval,
    with_refits,
)
from arithlens.stats.draws import draw_columns
from arithlens.stats.intervals import mean_summary, unit_means
from arithlens.stats.proportions import Z
from arithlens.stats.seeds import derive_seed, stream

FEWEST_SHUFFLES = 12
# Each target's probe is fitted again this often, at layers spread evenly over the depth.
REFITS = 8
# Each layer's probes take at most so many rows, or as many as there are up to the first errors.
MOST_ROWS = 1000


def probed_rows(stored: Activations, seed: int) -> tuple[pd.DataFrame, pd.Index]:
    """Return a random sample of the rows that have every layer, and their index in the store.

    `stored` must have been opened with `all_rows`.
    """
    rows = stored.layer_rows
    size = max(MOST_ROWS, (~rows.after_error).sum())
    rows = rows[stream(seed, "probed rows").permutation(len(rows)) < size]
    return rows.reset_index(drop=True), rows.index


def layer_probe_table(
    stored: Activations, untrained: Activations, fit: SeededFit, seed: int
) -> pd.DataFrame:
    """Probe the residual for all six targets, and the attention and MLP outputs for the carry.

    One shuffle of the labels can score far from chance. Each layer has its own, and more if there
    are few layers; `shuffles` is the mean and the range of those of all layers. The spread
    between fits is pooled over the layers too, and widens every layer's interval.
    """
    table, layers = [], stored.notes["layers"]
    refitted = [layers[len(layers) * (2 * k + 1) // (2 * REFITS)] for k in range(REFITS)]
    by_fit: dict[object, list[list[Draws]]] = defaultdict(list)
    resampled: dict[object, np.ndarray] = {}
    by_shuffle: dict[object, list[Any]] = defaultdict(list)
    shuffles = -(-FEWEST_SHUFFLES // len(layers))
    rows, index = probed_rows(stored, seed)
    for layer in tqdm(layers, desc="probing", unit="layer"):
        for component in stored.notes["components"]:
            states, control = (s.take(f"{component}.{layer}", index) for s in (stored, untrained))
            for name in TARGETS if component == "resid" else ["carry"]:
                labels = TARGETS[name](rows)
                # Most digits are right, so an unbalanced probe would score by always saying so.
                balance = labels if name == "correct" else None
                experiment = Experiment.of(rows, labels, balance, seed)
                first, *others = (derive_seed(seed, "shuffle", layer, k) for k in range(shuffles))
                fits = with_refits(fit, 1 + refitted.count(layer), derive_seed(seed, layer))
                probes = [experiment.fit(refit, states) for refit in fits if experiment.possible]
                report = experiment.report(fit, states, control, first, *probes[:1])
                table.append({"target": name, "component": component, "layer": layer, **report})
                if experiment.possible:
                    by_fit[name, component].append([experiment.draws(p, states) for p in probes])
                    resampled[name, component, layer] = by_fit[name, component][-1][0]["accuracy"]
                    shuffled = (experiment.shuffled(other).fit(fit, states) for other in others)
                    hits = (experiment.hits(probe, states, experiment.test) for probe in shuffled)
                    by_shuffle[name, component] += [report["shuffled"], *map(np.mean, hits)]
    for row in table:
        if scores := by_shuffle[row["target"], row["component"]]:
            row |= {"n_shuffles": len(scores), "shuffles": np.mean(scores)}
            row |= {"shuffles_low": min(scores), "shuffles_high": max(scores)}
        if row["n"]:
            pooled = by_fit[row["target"], row["component"]]
            row["fits"] = 1 + sum(len(draws) - 1 for draws in pooled)
            margins = {
                name: fit_margin(*([one[name] for one in draws] for draws in pooled))
                for name in pooled[0][0]
            }
            for name, margin in margins.items():
                row |= wider_interval(row, name, margin)
            # Each probe has a start of its own, so that part of the error is not shared.
            key = row["target"], row["component"], row["layer"]
            starts = stream(seed, *key).normal(0, margins["accuracy"] / Z, len(resampled[key]))
            row |= draw_columns({"accuracy": resampled[key] + starts}, "accuracy")
    return pd.DataFrame(table)


def lens_table(stored: Activations, untrained: Activations, seed: int) -> pd.DataFrame:
    """Score linear probes beside the logit lens's top digit, on the same test rows."""
    table, (rows, index) = [], probed_rows(stored, seed)
    for layer in tqdm(stored.notes["layers"], desc="probing", unit="layer"):
        states, control = (s.take(f"resid.{layer}", index) for s in (stored, untrained))
        lens = stored.take(f"lens.{layer}", index).argmax(1)
        for name in ("truth", "output"):
            experiment = Experiment.of(rows, TARGETS[name](rows), None, seed)
            problems = rows.problem[experiment.test]
            hits = lens[experiment.test] == experiment.labels[experiment.test]
            probe = experiment.fit(fit_linear, states) if experiment.possible else None
            row = {"target": name, "layer": layer}
            row |= experiment.report(fit_linear, states, control, seed, probe)
            row |= mean_summary("lens", problems, hits)
            if probe:
                draws = experiment.draws(probe, states) | {"lens": unit_means(problems, hits)}
                row |= draw_columns(draws, "accuracy lens")
            table.append(row)
    return pd.DataFrame(table)
