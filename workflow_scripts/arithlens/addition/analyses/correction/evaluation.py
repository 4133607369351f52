"""Scoring methods in free decoding, with intervals that cover the problems and the probes' fit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import pandas as pd
from tqdm import tqdm

from arithlens.addition.analyses.correction.costs import REPROMPTING
from arithlens.addition.analyses.correction.scores import (
    LEAST,
    score_draws,
    score_table,
    with_truth,
)
from arithlens.addition.decoding.loop import Policy, decode
from arithlens.addition.probing.refits import widened
from arithlens.addition.task.prompting import SumFormat
from arithlens.models.parts import part_size
from arithlens.models.subject import Subject

# About how many tokens the methods run for one problem, together.
TOKENS_EACH = 250
Problems = Sequence[Sequence[int]]
Decoder = Callable[[Subject, SumFormat, Problems, Mapping[str, Policy]], Iterator[pd.DataFrame]]


@dataclass(frozen=True)
class Fitted:
    """One fit's policies by setting, and the setting that each method has in it."""

    policies: Mapping[str, Policy]
    settings: Mapping[str, str]

    def only(self, methods: Iterable[str]) -> "Fitted":
        settings = {method: self.settings[method] for method in methods}
        return Fitted({name: self.policies[name] for name in settings.values()}, settings)


def refitted(problems: int) -> int:
    """Return how many problems refits decode: half, up to 100, or a fifth if that is more."""
    return max(min(-(-problems // 2), 100), problems // 5)


def decode_fits(
    subject: Subject,
    form: SumFormat,
    problems: Problems,
    fits: Sequence[Fitted],
    decoder: Decoder = decode,
    reprompted: int | None = None,
) -> list[pd.DataFrame]:
    """Return each fit's steps, with the true digits. The fits share the passes that they agree on.

    Refits get only the first problems, and re-prompting the first `reprompted`, if that is given.
    """
    settings, policies, counts = {}, {}, {}
    for number, fit in enumerate(fits):
        for setting, policy in fit.policies.items():
            key = f"{number}: {setting}"
            subset = problems[:reprompted] if setting == REPROMPTING else problems
            settings[key], policies[key] = setting, policy
            counts[key] = refitted(len(subset)) if number else len(subset)

    def decoded(first: int, end: int) -> pd.DataFrame:
        active = {key: policy for key, policy in policies.items() if counts[key] >= end}
        part = pd.concat(decoder(subject, form, problems[first:end], active))
        return part.assign(problem=part.problem + first)

    parts, size = [], part_size(subject.weight_count, TOKENS_EACH)
    with tqdm(total=len(problems), desc="decoding", unit="problem") as bar:
        for start, stop in pairwise(sorted({0, *counts.values()})):
            for first in range(start, stop, size):
                end = min(first + size, stop)
                items = problems[first:end], list(policies)
                parts.append(subject.parts.table(items, partial(decoded, first, end)))
                bar.update(end - first)
    steps = with_truth(pd.concat(parts), list(map(form.answer, problems)))
    named = steps.assign(policy=steps.policy.map(settings))
    return [
        named[steps.policy.isin([f"{number}: {setting}" for setting in fit.policies])]
        for number, fit in enumerate(fits)
    ]


def _scores(
    form: SumFormat, problems: Problems, fits: Sequence[Fitted], steps: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    answers, shared = list(map(form.answer, problems)), refitted(len(problems))
    scores = score_table(steps[0], answers, list(fits[0].policies)).to_dict("index")
    draws = [
        score_draws(fit_steps, answers[:shared], list(fit.policies))
        for fit, fit_steps in zip(fits, steps, strict=True)
    ]
    rows = {}
    for method, setting in fits[0].settings.items():
        by_fit = [each[fit.settings[method]] for fit, each in zip(fits, draws, strict=True)]
        rows[method] = {"setting": setting, **widened(scores[setting], by_fit, LEAST)}
        rows[method]["passes"] = 1 + steps[0].retried[steps[0].policy == setting].mean()
    return pd.DataFrame.from_dict(rows, orient="index")


def method_scores(
    form: SumFormat,
    problems: Problems,
    fits: Sequence[Fitted],
    steps: Sequence[pd.DataFrame],
    reprompted: int | None = None,
) -> pd.DataFrame:
    """Return the first fit's scores by `method`, in intervals widened by the spread of all fits."""
    methods = list(fits[0].settings)
    others = [method for method in methods if method != REPROMPTING]
    table = _scores(form, problems, [fit.only(others) for fit in fits], steps)
    if REPROMPTING in methods:
        early = _scores(form, problems[:reprompted], fits, steps)
        table = pd.concat([table, early.loc[[REPROMPTING]]])
    return table.loc[methods].rename_axis("method")
