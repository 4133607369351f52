"""Probes on the final state: Table 1, and the full raw sum."""

import numpy as np
import pandas as pd

from arithlens.addition.probing.experiment import TARGETS, Experiment
from arithlens.addition.probing.probe import Probe, fit_linear
from arithlens.addition.probing.refits import SeededFit, widened, with_refits
from arithlens.arithmetic.columns import OFF_BY_ONE
from arithlens.stats.intervals import (
    auc,
    mean_summary,
    resample,
    share_summary,
    summaries,
    unit_means,
)

FITS = 5
KINDS = {"carry": "carry", "non-carry": "non_carry"}


def table1(
    rows: pd.DataFrame, states: np.ndarray, untrained: np.ndarray, seed: int
) -> pd.DataFrame:
    """Score a linear probe for each target, on a balanced set of rows.

    `without_probe` is what the model's output gives away: its own digit as a guess at the truth,
    and its logit margin as a guess at correctness.
    """
    table = []
    for name, target in TARGETS.items():
        labels = target(rows)
        balance = rows.carry if name == "potential" else labels
        experiment = Experiment.of(rows, labels, balance, seed)
        row = {"target": name, **experiment.report(fit_linear, states, untrained, seed)}
        test = rows.iloc[experiment.test]
        if name == "truth" and experiment.possible:
            row |= mean_summary("without_probe", test.problem, test.emitted == test.digit)
        if name == "correct" and experiment.possible:
            margin = rows[["margin"]].to_numpy()
            row |= experiment.score("without_probe", experiment.fit(fit_linear, margin), margin)
        table.append(row)
    return pd.DataFrame(table)


def _error_kinds(experiment: Experiment, probe: Probe, states: np.ndarray) -> pd.DataFrame:
    """Label each wrong test row a `carry` error if the probe still reads its raw sum."""
    wrong = experiment.rows.loc[experiment.errors]
    return wrong[
        ["problem", "position", "digit", "emitted", "raw_sum", "potential", "error"]
    ].assign(
        kind=np.where(probe.predict(states[wrong.index]) == wrong.raw_sum, "carry", "non-carry"),
        boundary_distance=(wrong.potential - wrong.potential.round()).abs(),
    )


def _raw_sum_draws(
    experiment: Experiment, probe: Probe, states: np.ndarray, classes: int
) -> dict[str, np.ndarray]:
    test, errors = experiment.rows.iloc[experiment.test], _error_kinds(experiment, probe, states)
    chances, weights = probe.probabilities(states[experiment.test], classes), resample(test.problem)
    against_rest = [auc(weights, chances[:, k], test.raw_sum == k) for k in test.raw_sum.unique()]
    draws = {"auc": np.ma.masked_invalid(against_rest).mean(0).filled(np.nan)}
    distance, off_by_one = errors.boundary_distance, errors.error.isin(OFF_BY_ONE)
    for kind, name in KINDS.items():
        at = errors.kind == kind
        draws[f"{name}_boundary_distance"] = unit_means(errors.problem, distance, at)
        draws[f"{name}_off_by_one"] = unit_means(errors.problem, off_by_one, at)
    return experiment.draws(probe, states) | draws


def raw_sum_tables(
    rows: pd.DataFrame,
    states: np.ndarray,
    untrained: np.ndarray | None,
    operands: int,
    fit: SeededFit,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """Probe the raw sum itself, on as many wrong rows as right ones, and classify the errors.

    The estimates are those of the first fit. The others only widen the intervals.
    """
    experiment = Experiment.of(rows, rows.raw_sum, TARGETS["correct"](rows), seed)
    classes, errors = 9 * operands + 1, pd.DataFrame()
    fits = with_refits(fit, FITS, seed) if experiment.possible else []
    probes = [experiment.fit(each, states) for each in fits]
    row = {"classes": classes, **experiment.report(fit, states, untrained, seed, *probes[:1])}
    if probes:
        errors = _error_kinds(experiment, probes[0], states)
        draws = [_raw_sum_draws(experiment, probe, states, classes) for probe in probes]
        counts = {f"n_{name}": int((errors.kind == kind).sum()) for kind, name in KINDS.items()}
        sizes = {"auc": len(experiment.test)}
        sizes |= {f"{name}_off_by_one": counts[f"n_{name}"] for name in KINDS.values()}
        row = {**row, **counts, **summaries({k: v for k, v in draws[0].items() if k not in row})}
        for name, size in sizes.items():
            row |= share_summary(name, draws[0][name], size)
        row = widened(row, draws)
    return {"addition_raw_sum": pd.DataFrame([row]), "addition_error_kinds": errors}
