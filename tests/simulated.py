"""Data with a known answer, which tests of several folders share."""

from functools import partial

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from arithlens.addition.probing.mlp_probe import fit_mlp
from arithlens.arithmetic.columns import column_table, error_kind
from arithlens.arithmetic.problems import (
    natural_problems,
    problem_table,
)
from workspaces import study

FAMILIES = st.sampled_from(["constant", "subtract", "variable"])
RATES = np.arange(0, 100, 10)
SETTINGS = study().addition
MLP = partial(
    fit_mlp,
    settings=SETTINGS.probes.model_copy(update={"hidden": [64, 32], "learning_rate": 0.01}),
    seed=0,
)


def outcomes(thresholds):
    """Item i is right at the rates below its threshold."""
    table = pd.DataFrame({"item": range(len(thresholds))}).merge(
        pd.DataFrame({"rate": RATES}), how="cross"
    )
    return table.assign(
        family="constant", regime="zero", correct=table.rate < np.asarray(thresholds)[table["item"]]
    )


def simulated_rows(perceived_carry, operands=3, digits=6):
    problems = natural_problems(operands, digits, 3000, 0)
    rows = column_table(problems, digits + 1).join(
        problem_table(problems, [0.6, 0.2, 0.2], 0), on="problem"
    )
    emitted = (rows.raw_sum + perceived_carry(rows)).to_numpy().astype(int) % 10
    return rows.assign(emitted=emitted, error=error_kind(rows.digit.to_numpy(), emitted))


def noisy(rows):
    return np.floor(rows.potential + np.random.default_rng(0).normal(0, 0.15, len(rows)))


def by_recurrence(family, start, step, count):
    values = [start]
    for t in range(count - 1):
        values.append(
            values[-1] + {"constant": step, "subtract": -step, "variable": step + t}[family]
        )
    return np.array(values)
