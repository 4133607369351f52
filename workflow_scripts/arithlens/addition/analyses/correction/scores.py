"""Scoring decoded sums. True digits are aligned from the left, and a missing digit is wrong.

A whole answer is right only if it also ends where the sum does.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import OFF_BY_ONE, error_kind
from arithlens.stats.intervals import gain_summary, resample, share_summary, summary

# Each metric's numerator and denominator among the counts.
METRICS = {
    "token_accuracy": ("right", "true_digits"),
    "question_accuracy": ("whole", "questions"),
    "modified_rate": ("modified", "steps"),
    "tp_correction": ("repaired", "own_wrong"),
    "fp_preservation": ("kept", "own_right"),
}
# Each paired gain's metric, and the policy that it is over.
GAINS = {
    "token_gain": ("token_accuracy", "plain"),
    "question_gain": ("question_accuracy", "plain"),
    "token_gain_over_replacement": ("token_accuracy", "replacement"),
    "token_gain_over_strict": ("token_accuracy", "delta 0.0"),
    "token_gain_over_operands": ("token_accuracy", "operands only"),
}
# The statistics that can be below 0, and how far.
LEAST = dict.fromkeys(GAINS, -1.0) | {"errors_removed": -np.inf}


def with_truth(steps: pd.DataFrame, answers: Sequence[str]) -> pd.DataFrame:
    """Add the true `digit` (NaN past the answer's end) and its `position` in the unpadded sum."""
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
    """Return one policy's counts per problem. Padding counts towards whole answers only."""
    counted = steps.position >= 0
    right, was_right = steps.chosen == steps.digit, steps.emitted == steps.digit
    flags = pd.DataFrame(
        {
            "written": True,
            "matching": right & np.logical_not(steps.get("runs_on", False)),
            "right": counted & right,
            "steps": ~(steps.position < 0),
            "modified": ~(steps.position < 0) & (steps.chosen != steps.emitted),
            "own_wrong": counted & ~was_right,
            "repaired": counted & ~was_right & right,
            "own_right": counted & was_right,
            "kept": counted & was_right & right,
        }
    )
    counts = flags.groupby(steps.problem).sum().reindex(range(len(answers)), fill_value=0)
    lengths = [len(answer) for answer in answers]
    return counts.assign(
        whole=(counts.written == lengths) & (counts.matching == lengths),
        questions=1,
        true_digits=[len(str(int(answer))) for answer in answers],
    ).astype(int)


def _shares(counts: pd.DataFrame, weights: np.ndarray) -> dict[str, np.ndarray]:
    totals = dict(zip(counts, (weights @ counts.to_numpy(float)).T, strict=True))
    return {
        metric: totals[top] / np.where(totals[bottom] > 0, totals[bottom], np.nan)
        for metric, (top, bottom) in METRICS.items()
    }


def _counts(
    steps: pd.DataFrame, answers: Sequence[str], policies: Sequence[str]
) -> dict[str, pd.DataFrame]:
    rows = steps.groupby("policy").indices
    return {name: problem_counts(steps.iloc[rows.get(name, [])], answers) for name in policies}


def _draws(counts: Mapping[str, pd.DataFrame], problems: int) -> dict[str, dict[str, np.ndarray]]:
    weights = resample(np.arange(problems)).astype(float)
    draws = {name: _shares(table, weights) for name, table in counts.items()}
    for scores in draws.values():
        for gain, (metric, baseline) in GAINS.items():
            if baseline in draws:
                scores[gain] = scores[metric] - draws[baseline][metric]
        if "plain" in draws:
            before, after = (1 - each["token_accuracy"] for each in (draws["plain"], scores))
            scores["errors_removed"] = 1 - after / np.where(before > 0, before, np.nan)
    return draws


def score_draws(
    steps: pd.DataFrame, answers: Sequence[str], policies: Sequence[str]
) -> dict[str, dict[str, np.ndarray]]:
    """Return, by policy, each statistic of `score_table` in each resample of the problems."""
    return _draws(_counts(steps, answers, policies), len(answers))


def score_table(
    steps: pd.DataFrame, answers: Sequence[str], policies: Sequence[str]
) -> pd.DataFrame:
    """Return every metric with its denominator, and paired gains over `plain` and other baselines.

    `errors_removed` is the share of the plain model's wrong digits by which a policy's are fewer.
    """
    counts, table = _counts(steps, answers, policies), []
    for name, by_statistic in _draws(counts, len(answers)).items():
        row: dict[str, object] = {}
        for statistic, draws in by_statistic.items():
            if statistic in METRICS:
                sizes = counts[name][METRICS[statistic][1]]
                row |= share_summary(statistic, draws, (sizes > 0).sum())
                row[METRICS[statistic][1]] = sizes.sum()
            elif statistic in GAINS and GAINS[statistic][1] != name:
                row |= gain_summary(statistic, draws, len(answers))
            else:
                row |= summary(statistic, draws)
        table.append(row)
    return pd.DataFrame(table, index=list(counts))


def error_type_table(steps: pd.DataFrame, position: int) -> pd.DataFrame:
    """Count the model's wrong digits at one position by kind, and how many the policy fixed."""
    wrong = steps[(steps.position == position) & (steps.emitted != steps.digit)]
    near = np.isin(error_kind(wrong.digit.to_numpy(), wrong.emitted.to_numpy()), OFF_BY_ONE)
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
