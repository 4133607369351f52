"""The correction experiment: fit probes, tune on validation problems, score on test problems."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from arithlens.addition.activations import Activations
from arithlens.addition.correction import policies as rules
from arithlens.addition.correction.corrector import Corrector
from arithlens.addition.correction.decoding import Policy, decode, plain
from arithlens.addition.correction.scores import error_type_table, score_table, with_truth
from arithlens.addition.probe import Fit, fit_linear
from arithlens.addition.probing import TARGETS, Experiment
from arithlens.addition.problems import operands_of
from arithlens.addition.prompting import SumFormat
from arithlens.models.subject import Subject
from arithlens.settings.addition import Correction

# The tolerances that the paper's tables show.
PAPER_DELTAS = (0.0, 0.05, 0.1)
# The weighed rule's choices of how far to trust the model's own probabilities.
TRUSTS = (0.0, 0.25, 0.5, 1.0, 2.0)
TABLE2_METRICS = (
    "token_accuracy",
    "true_digits",
    "token_gain",
    "tp_correction",
    "own_wrong",
    "fp_preservation",
    "own_right",
)


@dataclass(frozen=True)
class Decoded:
    steps: pd.DataFrame
    scores: pd.DataFrame


def _decode(
    subject: Subject,
    form: SumFormat,
    rows: pd.DataFrame,
    split: str,
    policies: Mapping[str, Policy],
) -> Decoded:
    problems = operands_of(rows[rows.split == split].expression.unique()).tolist()
    answers, batches = [form.answer(problem) for problem in problems], []
    with tqdm(total=len(problems), desc=f"decoding {split}", unit="problem") as bar:
        for batch in decode(subject, form, problems, policies):
            batches.append(batch)
            bar.update(batch.problem.nunique())
    steps = with_truth(pd.concat(batches), answers)
    return Decoded(steps, score_table(steps, answers, list(policies)))


def correction_study(
    subject: Subject,
    form: SumFormat,
    stored: Activations,
    position: int,
    settings: Correction,
    fit: Fit,
) -> tuple[Corrector, dict[str, pd.DataFrame]] | None:
    """None if some split has too few rows to fit or score a probe."""
    rows, states = stored.read("normed")
    experiments = {
        name: Experiment.of(rows, TARGETS[name](rows), None, 0)
        for name in ("raw_sum", "potential", "truth")
    }
    if not experiments["truth"].possible:
        return None
    probes = {
        name: experiment.fit(fit, states)
        for name, experiment in tqdm(experiments.items(), desc="fitting probes")
    }
    linear = experiments["truth"].fit(fit_linear, states)
    held = experiments["potential"].splits[1]
    spread = float(
        np.sqrt(np.square(probes["potential"].predict(states[held]) - rows.potential[held]).mean())
    )

    raw_sum, potential, digit = (rules.probed(probe) for probe in probes.values())
    # Ties go to the first choice, so each list starts with the one that intervenes least.
    deltas = {f"delta {d}": d for d in sorted({*settings.deltas, *PAPER_DELTAS}, reverse=True)}
    strengths = {f"lambda {s}": s for s in sorted(settings.strengths)}
    trusts = {f"trust {t}": t for t in reversed(TRUSTS)}
    tuned = {
        **{name: rules.dual_stream_policy(raw_sum, potential, d) for name, d in deltas.items()},
        **{name: rules.steering_policy(subject, form, linear, s) for name, s in strengths.items()},
        **{
            name: rules.weighed_policy(probes["raw_sum"], potential, spread, t)
            for name, t in trusts.items()
        },
    }
    validation = _decode(subject, form, rows, "validation", tuned).scores
    delta, trust = (
        str(validation.token_accuracy[list(names)].idxmax()) for names in (deltas, trusts)
    )
    strength = str(validation.question_accuracy[list(strengths)].idxmax())

    policies: dict[str, Policy] = {
        "plain": plain,
        "replacement": rules.replacement_policy(digit),
        "true carry": rules.dual_stream_policy(raw_sum, rules.true_potential(form), 0),
        "true raw sum": rules.dual_stream_policy(rules.true_raw_sum(form), potential, 0),
        **{name: tuned[name] for name in (*deltas, strength, trust)},
    }
    if form.chats:
        policies["re-prompting"] = rules.reprompting_policy(subject, form, digit)
    test = _decode(subject, form, rows, "test", policies)

    def table(methods: Mapping[str, str]) -> pd.DataFrame:
        shown = {method: policy for method, policy in methods.items() if policy in policies}
        named = test.scores.loc[list(shown.values())].rename_axis("setting").reset_index()
        return pd.concat([pd.DataFrame({"method": list(shown)}), named], axis=1)

    table6 = table(
        {
            "original": "plain",
            "re-prompting": "re-prompting",
            "steering": strength,
            "replacement": "replacement",
            **{f"dual stream {d:g}": f"delta {d}" for d in PAPER_DELTAS},
            "dual stream, tuned": delta,
            "weighed": trust,
        }
    )
    sweep = pd.concat(
        scores.loc[list(deltas)]
        .filter(regex="^(token|question)_accuracy|^questions")
        .assign(delta=list(deltas.values()), split=split)
        for split, scores in (("validation", validation), ("test", test.scores))
    )
    operands = operands_of(rows.expression[:1])[0]
    corrector = Corrector(
        probes["raw_sum"],
        probes["potential"],
        deltas[delta],
        len(operands),
        len(str(operands[0])),
        form.prompt,
        stored.anchors,
    )
    return corrector, {
        "addition_table2": table6[
            [c for c in table6 if c.startswith(("method", "setting", *TABLE2_METRICS))]
        ],
        "addition_table3": table(
            {"R+C": "delta 0.0", "R+TC": "true carry", "TR+C": "true raw sum"}
        ),
        "addition_table5": error_type_table(test.steps[test.steps.policy == delta], position),
        "addition_table6": table6,
        "addition_tolerance": sweep.assign(chosen=sweep.delta == deltas[delta]).sort_values(
            ["split", "delta"]
        ),
    }
