"""The correction experiment: every method in free decoding, on test problems and other lengths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from arithlens.addition.activations import Activations
from arithlens.addition.correction.blind import Shuffled, stored_scores
from arithlens.addition.correction.corrector import Corrector
from arithlens.addition.correction.decoding import Policy, decode, plain
from arithlens.addition.correction.methods import AHEAD, PAPER_DELTAS, Methods, fit_methods
from arithlens.addition.correction.policies import probed
from arithlens.addition.correction.reprompting import note_table, reprompting_policy
from arithlens.addition.correction.scores import error_type_table, score_table, with_truth
from arithlens.addition.probe import Fit
from arithlens.addition.problems import MAX_DIGITS, natural_problems, problems_of
from arithlens.addition.prompting import EXAMPLE, SumFormat
from arithlens.models.subject import Subject
from arithlens.settings.addition import Correction, Operation, distinct_problems

# What costs passes of its own gets the first so many problems of its split, or a share if more.
VALIDATED, REPROMPTED, NOTE_CHECKED, COSTLY_SHARE = 80, 80, 20, 0.1
TRANSFERRED = ("original", "replacement", "dual stream, tuned", "operands only", "best")
ORACLES = {"R+C": "delta 0.0", "R+TC": "true carry", "TR+C": "true raw sum"}
TABLE2_METRICS = (
    "token_accuracy",
    "true_digits",
    "token_gain",
    "tp_correction",
    "own_wrong",
    "fp_preservation",
    "own_right",
)
Problems = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Decoder:
    subject: Subject
    form: SumFormat

    def steps(
        self, problems: Problems, policies: Mapping[str, Policy], first: int = 0
    ) -> pd.DataFrame:
        """The problems are numbered from `first`."""
        batches = []
        with tqdm(total=len(problems), desc="decoding", unit="problem") as bar:
            for batch in decode(self.subject, self.form, problems, policies):
                batches.append(batch.assign(problem=batch.problem + first))
                bar.update(batch.problem.nunique())
        return pd.concat(batches)

    def judged(self, steps: pd.DataFrame, problems: Problems) -> pd.DataFrame:
        return with_truth(steps, [self.form.answer(problem) for problem in problems])

    def scores(
        self, problems: Problems, policies: Mapping[str, Policy], steps: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """From `steps`, if they have been decoded already."""
        steps = self.steps(problems, policies) if steps is None else steps
        answers = [self.form.answer(problem) for problem in problems]
        return score_table(self.judged(steps, problems), answers, list(policies))


def _first(problems: Problems, count: int) -> Problems:
    return problems[: max(count, int(COSTLY_SHARE * len(problems)))]


def _named(scores: pd.DataFrame, methods: Mapping[str, str]) -> pd.DataFrame:
    shown = {method: setting for method, setting in methods.items() if setting in scores.index}
    named = scores.loc[list(shown.values())].rename_axis("setting").reset_index()
    return pd.concat([pd.DataFrame({"method": list(shown)}), named], axis=1)


def _on_test(
    decoder: Decoder, problems: Problems, policies: Mapping[str, Policy], again: Policy | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Steps and scores. Re-prompting, `again`, is run and scored on the first problems alone."""
    if again is None:
        steps = decoder.steps(problems, policies)
        return steps, decoder.scores(problems, policies, steps)
    early, with_note = _first(problems, REPROMPTED), {**policies, "re-prompting": again}
    steps = decoder.steps(early, with_note)
    noted = decoder.scores(early, with_note, steps).loc[["re-prompting"]]
    if later := problems[len(early) :]:
        steps = pd.concat([steps, decoder.steps(later, policies, len(early))])
    return steps, pd.concat([decoder.scores(problems, policies, steps), noted])


def best_setting(accuracy: pd.Series, delta: str) -> str:
    """Of those that a corrector can hold. A tie goes to the paper's check, at `delta`."""
    return str(accuracy[[delta, *AHEAD]].idxmax())


def settings_by_method(methods: Methods, best: str) -> dict[str, str]:
    return {
        "original": "plain",
        "re-prompting": "re-prompting",
        "steering": methods.tuned["steering"],
        "replacement": "replacement",
        **{f"dual stream {d:g}": f"delta {d}" for d in PAPER_DELTAS},
        "dual stream, tuned": methods.tuned["dual stream, tuned"],
        "weighed": methods.tuned["weighed"],
        "digit bias": "digit bias",
        "small margin": methods.tuned["small margin"],
        "operands only": "operands only",
        "column probe": "column probe",
        "best": best,
    }


def blind_table(
    subject: Subject, form: SumFormat, folder: Path, settings: Correction, fit: Fit
) -> pd.DataFrame:
    """Tables 6 and 3 in one, from probes that can have learnt nothing of a row."""
    stored = Shuffled(folder)
    if (methods := fit_methods(subject, form, stored, settings, fit)) is None:
        return pd.DataFrame()
    names = settings_by_method(methods, methods.tuned["dual stream, tuned"]) | ORACLES
    return _named(stored_scores(stored, methods), names)


def other_lengths(corrector: Corrector, count: int, seed: int) -> dict[int, Problems]:
    """Problems whose operands have one digit fewer, and one more."""
    operands, found = corrector.operands, {}
    operation: Operation = "subtract" if corrector.subtracts else "add"
    for digits in (corrector.digits - 1, corrector.digits + 1):
        if count and 1 <= digits <= MAX_DIGITS:
            size = min(count, distinct_problems(operands, digits) // 2)
            found[digits] = natural_problems(operands, digits, size, seed, operation).tolist()
    return found


def correction_study(
    subject: Subject,
    form: SumFormat,
    stored: Activations,
    position: int,
    settings: Correction,
    fit: Fit,
    seed: int = 0,
) -> tuple[Corrector, dict[str, pd.DataFrame]] | None:
    """None if some split has too few rows to fit or score a probe."""
    methods = fit_methods(subject, form, stored, settings, fit)
    if methods is None:
        return None
    rows, decoder = stored.rows, Decoder(subject, form)
    held, test = (
        problems_of(rows.expression[rows.split == split].unique())
        for split in ("validation", "test")
    )
    policies, deltas, probes = {"plain": plain, **methods.policies}, methods.deltas, methods.probes

    # Stored states never follow a wrong draft, so only decoding can say whether to read ahead.
    validation = decoder.scores(
        _first(held, VALIDATED), {name: policies[name] for name in (*deltas, *AHEAD)}
    )
    delta = methods.tuned["dual stream, tuned"]
    best = best_setting(validation.token_accuracy, delta)
    corrector = Corrector(
        probes["raw_sum"],
        probes["potential"],
        deltas[delta],
        len(test[0]),
        len(str(test[0][0])),
        form.prompt,
        stored.anchors,
        probes["column"] if best in AHEAD else None,
        AHEAD.get(best, False),
        min(test[0]) < 0,
        form.render(EXAMPLE),
    )

    again = reprompting_policy(subject, form, probed(probes["truth"])) if form.chats else None
    steps, scores = _on_test(decoder, test, policies, again)
    settings_of = settings_by_method(methods, best)
    table6 = _named(scores, settings_of)

    moved = {method: settings_of[method] for method in TRANSFERRED}
    by_length = {corrector.digits: scores} | {
        digits: decoder.scores(problems, {name: policies[name] for name in moved.values()})
        for digits, problems in other_lengths(corrector, settings.transfer_problems, seed).items()
    }
    transfer = pd.concat(
        _named(own, moved).assign(tested_digits=digits, fitted=digits == corrector.digits)
        for digits, own in sorted(by_length.items())
    )
    sweep = pd.concat(
        own.loc[list(deltas)]
        .filter(regex="^(token|question)_accuracy|^questions")
        .assign(delta=list(deltas.values()), split=split, setting=list(deltas))
        for split, own in (("validation", validation), ("test", scores))
    ).merge(methods.sweep)
    sweep["chosen"] = sweep.pop("setting") == delta
    return corrector, {
        "addition_table2": table6.filter(
            regex=f"^(method|setting|{'|'.join(TABLE2_METRICS)})(?!_over_operands)"
        ),
        "addition_table3": _named(scores, ORACLES),
        "addition_table5": error_type_table(
            decoder.judged(steps[steps.policy == delta], test), position
        ),
        "addition_table6": table6,
        "addition_tolerance": sweep.sort_values(["split", "delta"]),
        "addition_transfer": transfer.set_index(["tested_digits", "fitted", "method"])
        .filter(
            regex="^(questions|true_digits|token_accuracy|token_gain|errors_removed)(_low|_high)?$"
        )
        .reset_index(),
        "addition_reprompting": (
            note_table(subject, form, test[:NOTE_CHECKED], position)
            if form.chats
            else pd.DataFrame()
        ),
    }
