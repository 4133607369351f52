"""Whether wrong tokens hold the right digits of other columns, and which digits the states hold.

Every function takes a row for each token of the true answers, as `Activations` has with `all_rows`.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.addition.probing.experiment import Experiment
from arithlens.addition.probing.probe import fit_linear
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.arithmetic.problems import operands_of
from arithlens.stats.draws import draw_columns
from arithlens.stats.intervals import mean_summary


def later_tokens(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of full width, other than an answer's first."""
    return rows[(rows.width == rows.width.max()) & (rows.position >= rows.width)]


def sum_digits(rows: pd.DataFrame, offset: int, count: int = 1) -> np.ndarray:
    """Return `count` digits of each true sum as a number, from `offset` after its token's start."""
    last = rows.place + rows.width - offset - count
    return np.asarray(operands_of(rows.expression).sum(1) // 10 ** last.to_numpy() % 10**count)


def sums_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the share of wrong answers, and how often a wrong later token is shifted by a digit.

    It `skips` one if it begins with the true token's other digits, and `repeats` one if it begins
    with the digit before the true token and those that follow. Its last digit is not compared.
    """
    is_wrong = rows.error != "none"
    answers = is_wrong.groupby(rows.problem).agg(["any", "first"])
    later = later_tokens(rows)
    wrong = later[is_wrong[later.index] & (later.emitted != NON_DIGIT) & (later.width > 1)]
    row = {"n": len(answers), "n_wrong": answers["any"].sum(), "n_wrong_tokens": len(wrong)}
    row |= mean_summary("wrong", answers.index, answers["any"])
    row |= mean_summary("first_token_wrong", answers.index, answers["first"])
    for name, offset in (("skips", 1), ("repeats", -1)):
        count = int(rows.width.max()) - 1
        shifted = sum_digits(wrong, offset, count) if len(wrong) else np.empty(0)
        row |= mean_summary(name, wrong.problem, wrong.emitted // 10 == shifted)
    return pd.DataFrame([row])


def first_wrong_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the share of the wrong answers whose first wrong digit is at each position.

    A token that is no number, or has the right value and goes on, is wrong from its start.
    """
    errors = rows[(rows.error != "none") & ~rows.after_error]
    places = np.arange(1, rows.width.max() + 1)[:, None]
    agree = errors.digit.to_numpy() // 10**places == errors.emitted.to_numpy() // 10**places
    is_number = (errors.emitted != NON_DIGIT) & (errors.emitted != errors.digit)
    width = errors.width.to_numpy()
    # How many of the token's last digits must be dropped before the two agree.
    spoilt = np.where(is_number, (1 + (~agree).sum(0)).clip(max=width), width)
    first, length = errors.position + 1 - spoilt, rows.length.max()
    return pd.DataFrame(
        {"position": position, "n": len(errors), "chance": 1 / length}
        | mean_summary("share", errors.problem, first == position)
        for position in (range(length) if len(errors) else ())
    )


def probe_table(
    rows: pd.DataFrame, layers: Iterable[tuple[int, np.ndarray]], depth: int
) -> pd.DataFrame:
    """Probe later tokens' states for each of the token's digits, and for the one after it."""
    later, experiments, table = later_tokens(rows), {}, []
    width = int(rows.width.max())
    for offset in range(width + 1):
        some = later[later.place + width > offset]
        if len(some):
            labels = pd.Series(sum_digits(some, offset), some.index)
            experiments[offset] = Experiment.of(rows, labels, None, 0)
    for layer, states in tqdm(layers, "probing", depth, unit="layer"):
        for offset, experiment in experiments.items():
            if experiment.possible:
                probe = experiment.fit(fit_linear, states)
                sizes = {"n": len(experiment.test), "n_train": len(experiment.splits[0])}
                table.append(
                    {"layers": depth, "layer": layer, "offset": offset, "width": width, **sizes}
                    | experiment.score("accuracy", probe, states)
                    | draw_columns(experiment.draws(probe, states), "accuracy")
                )
    return pd.DataFrame(table)
