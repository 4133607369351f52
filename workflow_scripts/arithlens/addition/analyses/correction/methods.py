"""Fitting every method's probes on training problems, and tuning it on validation problems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction import baselines
from arithlens.addition.analyses.correction.costs import AHEAD
from arithlens.addition.analyses.correction.tuning import most_right, stored_choices, tune_tolerance
from arithlens.addition.decoding import policies as rules
from arithlens.addition.decoding.lookahead import ColumnProbe, column_classes, column_policy
from arithlens.addition.decoding.loop import Policy, plain
from arithlens.addition.probing.experiment import TARGETS, Experiment
from arithlens.addition.probing.probe import Fit, Probe, fit_linear
from arithlens.addition.probing.refits import widened
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic import columns
from arithlens.arithmetic.problems import operands_of
from arithlens.models.subject import Subject
from arithlens.settings.analyses import Correction
from arithlens.stats.intervals import share_summary, unit_means

# The tolerances that the paper's tables show.
PAPER_DELTAS = (0.0, 0.05, 0.1)
# The weighed rule's choices of how far to trust the model's own probabilities.
TRUSTS = (0.0, 0.25, 0.5, 1.0, 2.0)
# The small-margin baseline's choices, in logits.
MARGINS = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True)
class Methods:
    """One fit of every correction method.

    `policies` are named by setting, and `tuned` gives each tuned method's setting. `deltas` are the
    tolerances by setting, and `settled` says which act as no limit does.
    """

    probes: dict[str, Probe]
    policies: dict[str, Policy]
    tuned: dict[str, str]
    deltas: dict[str, float]
    settled: pd.Series


def fit_methods(
    subject: Subject,
    form: SumFormat,
    stored: Activations,
    settings: Correction,
    fit: Fit,
    first: Methods | None = None,
) -> Methods | None:
    """Fit and tune every method, or return None if some split has too few rows for a probe.

    A refit is given the `first` fit. It shares that one's linear probe, which has no random start,
    and has a policy for each of its tolerances too.
    """
    (rows, states), (_, logits) = stored.read("normed"), stored.read("digit_logits")
    labels = {name: TARGETS[name](rows) for name in ("raw_sum", "potential", "truth")}
    experiments = {
        name: Experiment.of(rows, target, None, 0)
        for name, target in (labels | {"column": column_classes(rows)}).items()
    }
    if not experiments["truth"].possible:
        return None
    probes = {name: each.fit(fit, states) for name, each in tqdm(experiments.items(), "fitting")}
    linear = first.probes["linear"] if first else experiments["truth"].fit(fit_linear, states)
    seen = baselines.operand_digits(operands_of(rows.expression), rows.place.to_numpy())
    training, held, _ = experiments["truth"].splits
    misses = probes["potential"].predict(states[held]) - rows.potential[held]
    spread = float(np.sqrt(np.square(misses).mean()))
    raw_sum, potential, digit = (rules.probed(probes[name]) for name in labels)

    # Ties go to the first choice, so each starts with the one that intervenes least.
    choices = {
        "steering": {
            f"lambda {s}": rules.steering_policy(subject, form, linear, s)
            for s in sorted(settings.strengths)
        },
        "weighed": {
            f"trust {t}": rules.weighed_policy(probes["raw_sum"], potential, spread, t)
            for t in reversed(TRUSTS)
        },
        "small margin": {f"margin {m}": baselines.margin_policy(digit, m) for m in MARGINS},
    }

    def on(split: str, policies: Mapping[str, Policy]) -> pd.DataFrame:
        return stored_choices(rows[rows.split == split], states, logits, policies)

    def checks(deltas: Mapping[str, float]) -> dict[str, Policy]:
        return {name: rules.dual_stream_policy(raw_sum, potential, d) for name, d in deltas.items()}

    tuned = {name: most_right(on("validation", grid), rows.digit) for name, grid in choices.items()}
    deltas, settled, tuned["dual stream, tuned"] = tune_tolerance(
        [*settings.deltas, *PAPER_DELTAS], lambda grid: on("validation", checks(grid)), rows.digit
    )

    column = ColumnProbe(probes["column"])
    of_operands = ColumnProbe(experiments["column"].fit(fit, seen))
    bias = baselines.fit_bias(logits[training], rows.digit.to_numpy()[training])
    true_raw_sum = rules.oracle(form, columns.raw_sum)
    true_potential = rules.oracle(form, columns.carry_potential)
    policies = {
        "plain": plain,
        **checks(deltas | (first.deltas if first else {})),
        **{tuned[method]: grid[tuned[method]] for method, grid in choices.items()},
        **{
            name: column_policy(subject, form, column, ahead)
            for name, ahead in AHEAD.items()
            if form.has_digit_tokens or not ahead
        },
        "replacement": rules.replacement_policy(digit),
        "true carry": rules.dual_stream_policy(raw_sum, true_potential, 0),
        "true raw sum": rules.dual_stream_policy(true_raw_sum, potential, 0),
        "digit bias": baselines.bias_policy(bias),
        "operands only": baselines.operands_policy(form, of_operands),
    }
    return Methods(probes | {"linear": linear}, policies, tuned, deltas, settled)


def stored_sweep(stored: Activations, fits: Sequence[Methods]) -> pd.DataFrame:
    """Return the first fit's `digit_accuracy` on the stored rows, by tolerance and `split`."""
    (rows, states), (_, logits) = stored.read("normed"), stored.read("digit_logits")
    table, deltas = [], fits[0].deltas
    for split in ("validation", "test"):
        held = rows[rows.split == split]
        chosen = [
            stored_choices(held, states, logits, {name: fit.policies[name] for name in deltas})
            for fit in fits
        ]
        for name in deltas:
            draws = [unit_means(held.problem, each[name] == held.digit) for each in chosen]
            row = {"setting": name, "split": split, "settled": fits[0].settled[name]}
            row |= share_summary("digit_accuracy", draws[0], held.problem.nunique())
            table.append(widened(row, [{"digit_accuracy": each} for each in draws]))
    return pd.DataFrame(table)
