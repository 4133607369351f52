"""Scoring decoded sums. True digits are aligned from the left, and a missing digit is wrong."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from arithlens.addition.columns import OFF_BY_ONE, error_kind
from arithlens.intervals import resample, summary

# Each metric's numerator and denominator among the counts.
METRICS = {
    "token_accuracy": ("right", "true_digits"),
    "question_accuracy": ("whole", "questions"),
    "modified_rate": ("modified", "steps"),
    "tp_correction": ("repaired", "own_wrong"),
    "fp_preservation": ("kept", "own_right"),
}


def with_truth(steps: pd.DataFrame, answers: Sequence[str]) -> pd.DataFrame:
    """Adds the true `digit` (NaN past the answer's end) and its `position` in the unpadded sum."""
    truth = pd.DataFrame(
        [
            (problem, index, int(digit), index - len(answer) + len(str(int(answer))))
            for problem, answer in enumerate(answers)
            for index, digit in enumerate(answer)
        ],
        columns=["problem", "index", "digit", "position"],
    )
    return steps.merge(truth, how="left")


def problem_counts(steps: pd.DataFrame, answers: Sequence[str]) -> pd.DataFrame:
    """One policy's counts per problem. Padding counts towards whole answers only."""
    counted = steps.position >= 0
    right, own_right = steps.chosen == steps.digit, steps.own == steps.digit
    flags = pd.DataFrame(
        {
            "written": True,
            "matching": right,
            "right": counted & right,
            "steps": ~(steps.position < 0),
            "modified": ~(steps.position < 0) & (steps.chosen != steps.own),
            "own_wrong": counted & ~own_right,
            "repaired": counted & ~own_right & right,
            "own_right": counted & own_right,
            "kept": counted & own_right & right,
        }
    )
    counts = flags.groupby(steps.problem).sum().reindex(range(len(answers)), fill_value=0)
    lengths = [len(answer) for answer in answers]
    return counts.assign(
        whole=(counts.written == lengths) & (counts.matching == lengths),
        questions=1,
        true_digits=[len(str(int(answer))) for answer in answers],
    ).astype(int)


def _draws(counts: pd.DataFrame, metric: str) -> np.ndarray:
    top, bottom = (resample(counts.index) @ counts[list(METRICS[metric])].to_numpy()).T
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def score_table(
    steps: pd.DataFrame, answers: Sequence[str], policies: Sequence[str]
) -> pd.DataFrame:
    """Every metric with its denominator, and paired gains over `plain` and `replacement`."""
    counts = {name: problem_counts(steps[steps.policy == name], answers) for name in policies}
    table = []
    for own in counts.values():
        row: dict[str, object] = {}
        for metric, (_, denominator) in METRICS.items():
            row |= {**summary(metric, _draws(own, metric)), denominator: own[denominator].sum()}
        for column, metric, rival in (
            ("token_gain", "token_accuracy", "plain"),
            ("question_gain", "question_accuracy", "plain"),
            ("token_gain_over_replacement", "token_accuracy", "replacement"),
            ("token_gain_over_strict", "token_accuracy", "delta 0.0"),
        ):
            if rival in counts:
                row |= summary(column, _draws(own, metric) - _draws(counts[rival], metric))
        table.append(row)
    return pd.DataFrame(table, index=list(policies))


def error_type_table(steps: pd.DataFrame, position: int) -> pd.DataFrame:
    """The model's own wrong digits at one position, by kind, and how many the policy fixed."""
    wrong = steps[(steps.position == position) & (steps.own != steps.digit)]
    near = np.isin(error_kind(wrong.digit.to_numpy(), wrong.own.to_numpy()), OFF_BY_ONE)
    fixed = (wrong.chosen == wrong.digit).to_numpy()
    kinds = {"off by one": near, "other": ~near, "total": near | ~near}
    return pd.DataFrame(
        {
            "position": position,
            "error_type": kind,
            "fixed": (at & fixed).sum(),
            "unfixed": (at & ~fixed).sum(),
            "total": at.sum(),
        }
        for kind, at in kinds.items()
    )
