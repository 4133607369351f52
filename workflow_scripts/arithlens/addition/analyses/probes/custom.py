"""Linear probes for a target that the user wrote."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.probing.experiment import Experiment
from arithlens.addition.probing.probe import Probe, fit_linear
from arithlens.errors import InputError
from arithlens.stats.intervals import mean_summary, summary, unit_means

Target = Callable[[pd.DataFrame], object]
MOST_CLASSES = 1000


def _values(function: Target, rows: pd.DataFrame) -> pd.Series:
    given = function(rows.copy())
    if np.asarray(given).shape != (len(rows),):
        raise InputError(
            f"The probe target {function.__name__} must return one label for each of the "
            f"{len(rows)} rows."
        )
    # A function that sorted its rows still has each one's number.
    if isinstance(given, pd.Series) and given.index.sort_values().equals(rows.index):
        return given.sort_index().infer_objects()
    return pd.Series(np.asarray(given)).infer_objects()


def kind_of(function: Target, rows: pd.DataFrame) -> str:
    """Return whether a target's labels are `classes` or `numbers`.

    Floats are numbers, unless they are whole ones that only a missing label made floats.
    """
    values = _values(function, rows)
    is_whole = values.dtype.kind != "f" or (values.hasnans and (values.dropna() % 1 == 0).all())
    return "classes" if is_whole else "numbers"


def custom_labels(function: Target, rows: pd.DataFrame, kind: str) -> pd.Series:
    labels, name = _values(function, rows).dropna(), function.__name__
    if kind == "numbers":
        numbers = pd.to_numeric(labels, errors="coerce").astype(float)
        if not np.isfinite(numbers).all():
            raise InputError(f"The probe target {name} gives labels that are not finite numbers.")
        return numbers
    if labels.nunique() > MOST_CLASSES:
        raise InputError(
            f"The probe target {name} has over {MOST_CLASSES:,} classes. Give it the kind numbers."
        )
    return pd.Series(pd.factorize(labels, sort=True)[0], labels.index)


def regression_report(
    experiment: Experiment, states: np.ndarray, untrained: np.ndarray | None, seed: int
) -> dict[str, object]:
    """Return `Experiment.report` for numbers. R² is against guessing the training rows' mean."""
    labels, rows, test = experiment.labels, experiment.rows, experiment.test
    constant = labels[experiment.splits[0]].mean()

    def r2(name: str, probe: Probe, inputs: np.ndarray, at: np.ndarray) -> dict[str, float]:
        misses = (labels[at] - probe.predict(inputs[at]), labels[at] - constant)
        left, whole = (unit_means(rows.problem[at], np.square(miss)) for miss in misses)
        return summary(name, 1 - left / np.where(whole > 0, whole, np.nan))

    probe, errors = experiment.fit(fit_linear, states), test[rows.error[test] != "none"]
    row: dict[str, object] = {
        "n": len(test),
        "accuracy": np.nan,
        **r2("r2", probe, states, test),
        **r2("shuffled_r2", experiment.shuffled(seed).fit(fit_linear, states), states, test),
        "n_errors": len(errors),
        **r2("on_errors_r2", probe, states, errors),
        **mean_summary(
            "absolute_error", rows.problem[test], abs(labels[test] - probe.predict(states[test]))
        ),
        **mean_summary("constant_error", rows.problem[test], abs(labels[test] - constant)),
    }
    if untrained is not None:
        row |= r2("untrained_r2", experiment.fit(fit_linear, untrained), untrained, test)
    return row


def custom_probe_table(
    stored: Activations,
    untrained: Activations | None,
    function: Target,
    kind: str | None,
    seed: int,
) -> pd.DataFrame:
    """Probe for a user's target at each stored layer, and then on the final state.

    The final state has no random-weight control, which is stored for too few rows.
    """
    kind, table = kind or kind_of(function, stored.rows), []
    for layer in [*stored.notes["layers"], np.nan]:
        is_final = np.isnan(layer)
        rows, states = stored.read("normed" if is_final else f"resid.{layer}")
        control = None if is_final or untrained is None else untrained.read(f"resid.{layer}")[1]
        experiment = Experiment.of(rows, custom_labels(function, rows, kind), None, seed)
        if kind == "numbers" and experiment.possible:
            report = regression_report(experiment, states, control, seed)
        else:
            report = experiment.report(fit_linear, states, control, seed)
        table.append({"state": "final" if is_final else "resid", "layer": layer, **report})
    return pd.DataFrame(table).assign(kind=kind)
