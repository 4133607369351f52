"""The correction experiment: every method in free decoding, on test problems and other lengths."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction.blind import Shuffled, stored_scores
from arithlens.addition.analyses.correction.costs import AHEAD, NOTE_KEPT, REPROMPTING, with_costs
from arithlens.addition.analyses.correction.evaluation import (
    Fitted,
    Problems,
    decode_fits,
    method_scores,
)
from arithlens.addition.analyses.correction.kept_notes import decode_with_notes
from arithlens.addition.analyses.correction.methods import (
    PAPER_DELTAS,
    Methods,
    fit_methods,
    stored_sweep,
)
from arithlens.addition.analyses.correction.reprompting import (
    note_table,
    reprompting_policy,
)
from arithlens.addition.analyses.correction.scores import error_type_table
from arithlens.addition.corrector import Corrector
from arithlens.addition.decoding.policies import probed
from arithlens.addition.probing.probe import Fit
from arithlens.addition.probing.refits import SeededFit, with_refits
from arithlens.addition.task.prompting import EXAMPLE, SumFormat
from arithlens.arithmetic.problems import MAX_DIGITS, natural_problems, problems_of
from arithlens.models.subject import Subject
from arithlens.settings.addition import Operation, distinct_problems
from arithlens.settings.analyses import Correction

# Choosing the best corrector and re-prompting cost extra passes. They get the first so many
# problems of their split, or a share of it if that is more.
COSTLY_PROBLEMS, COSTLY_SHARE = 80, 0.1
# How many problems check the re-prompting note.
NOTE_CHECKED = 20
TUNED = "dual stream, tuned"
TRANSFERRED = ("original", "replacement", TUNED, "operands only", "best")
ORACLES = {"R+C": "delta 0.0", "R+TC": "true carry", "TR+C": "true raw sum"}
TABLE2_METRICS = (
    "token_accuracy|true_digits|token_gain|tp_correction|own_wrong|fp_preservation|own_right"
)
TRANSFER_METRICS = "token_accuracy|token_gain|errors_removed"
COSTS = "passes|given|fits"


def _costly(problems: Problems) -> Problems:
    return problems[: max(COSTLY_PROBLEMS, int(COSTLY_SHARE * len(problems)))]


def best_setting(accuracy: pd.Series, delta: str) -> str:
    """Return the most accurate of the settings that a corrector can hold.

    A tie goes to the paper's check, at `delta`. It is `plain` if every method does harm.
    """
    return str(accuracy.reindex([delta, *AHEAD, "plain"]).idxmax())


def settings_by_method(methods: Methods, best: str, reprompts: bool = False) -> dict[str, str]:
    """Return the setting of each row of Table 6. A `best` that is a tolerance is the tuned one."""
    return {
        "original": "plain",
        **({REPROMPTING: REPROMPTING} if reprompts else {}),
        "steering": methods.tuned["steering"],
        "replacement": "replacement",
        **{f"dual stream {d:g}": f"delta {d}" for d in PAPER_DELTAS},
        TUNED: methods.tuned[TUNED],
        "weighed": methods.tuned["weighed"],
        "digit bias": "digit bias",
        "small margin": methods.tuned["small margin"],
        "operands only": "operands only",
        "column probe": "column probe",
        "best": best if best in (*AHEAD, "plain") else methods.tuned[TUNED],
    }


def blind_table(
    subject: Subject, form: SumFormat, folder: Path, settings: Correction, fit: Fit
) -> pd.DataFrame:
    """Return Tables 6 and 3 in one, from probes that are fitted on shuffled states."""
    stored = Shuffled(folder, by_last_digit=True)
    if (methods := fit_methods(subject, form, stored, settings, fit)) is None:
        return pd.DataFrame()
    names = settings_by_method(methods, methods.tuned[TUNED]) | ORACLES
    scores = stored_scores(stored, methods).rename_axis("setting").reset_index()
    return pd.DataFrame(names.items(), columns=["method", "setting"]).merge(scores)


def other_lengths(corrector: Corrector, count: int, seed: int) -> dict[int, Problems]:
    """Draw problems whose operands have one digit fewer, and one more."""
    operands, found = corrector.operands, {}
    operation: Operation = "subtract" if corrector.subtracts else "add"
    for digits in (corrector.digits - 1, corrector.digits + 1):
        if count and 1 <= digits <= MAX_DIGITS:
            size = min(count, distinct_problems(operands, digits) // 2)
            found[digits] = natural_problems(operands, digits, size, seed, operation).tolist()
    return found


def _fitted(subject: Subject, form: SumFormat, fits: list[Methods], best: str) -> list[Fitted]:
    """Return each fit's methods and oracles, and the first fit's tolerances under their names."""
    found: list[Fitted] = []
    for methods in fits:
        policies = {REPROMPTING: reprompting_policy(subject, form, probed(methods.probes["truth"]))}
        settings = settings_by_method(methods, best, form.chats) | ORACLES
        settings |= {name: name for name in fits[0].deltas}
        found.append(Fitted(policies | methods.policies, settings).only(settings))
    return found


def _with_notes_kept(
    subject: Subject, form: SumFormat, fits: list[Methods], problems: Problems
) -> pd.DataFrame:
    """Return the scores of the authors' re-prompting. Its gains are over their decoder, unaided."""
    settings = {"original": "plain", NOTE_KEPT: NOTE_KEPT}
    fitted = [
        Fitted({"plain": fit.policies["plain"], NOTE_KEPT: fit.policies["replacement"]}, settings)
        for fit in fits
    ]
    steps = decode_fits(subject, form, problems, fitted, decode_with_notes)
    return with_costs(method_scores(form, problems, fitted, steps)).loc[[NOTE_KEPT]]


def correction_study(
    subject: Subject,
    form: SumFormat,
    stored: Activations,
    position: int,
    settings: Correction,
    fit: SeededFit,
    seed: int = 0,
) -> tuple[Corrector, dict[str, pd.DataFrame]] | None:
    """Fit, tune and score every method, and return the best corrector with the tables.

    It is None if some split has too few rows to fit or score a probe. The corrector and all
    estimates are those of the first fit. The others only widen intervals.
    """
    fits: list[Methods] = []
    for each in with_refits(fit, settings.fits, seed):
        methods = fit_methods(subject, form, stored, settings, each, next(iter(fits), None))
        if methods is None:
            return None
        fits.append(methods)
    rows, deltas, probes, delta = stored.rows, fits[0].deltas, fits[0].probes, fits[0].tuned[TUNED]
    held, test = (
        problems_of(rows.expression[rows.split == split].unique())
        for split in ("validation", "test")
    )

    test = test[: settings.problems]
    reprompted = test[: settings.reprompted] if settings.reprompted else _costly(test)

    def scored(problems: Problems, fitted: list[Fitted], names: Iterable[str]) -> pd.DataFrame:
        fitted = [one.only(names) for one in fitted]
        return method_scores(form, problems, fitted, decode_fits(subject, form, problems, fitted))

    # Stored states never follow a wrong draft, so only decoding can say whether to read ahead.
    tried = {name: name for name in (*deltas, *AHEAD, "plain") if name in fits[0].policies}
    candidates = [Fitted(methods.policies, tried) for methods in fits]
    validation = scored(_costly(held), candidates, tried)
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
        best != "plain",
    )

    fitted = _fitted(subject, form, fits, best)
    steps = decode_fits(subject, form, test, fitted, reprompted=len(reprompted))
    scores = with_costs(method_scores(form, test, fitted, steps, len(reprompted)))
    table6 = scores.loc[list(settings_by_method(fits[0], best, form.chats))]
    if form.chats:
        kept = _with_notes_kept(subject, form, fits, reprompted)
        table6 = pd.concat([table6[:2], kept, table6[2:]])
    table6 = table6.reset_index()

    by_length = {corrector.digits: scores.loc[list(TRANSFERRED)]} | {
        digits: with_costs(scored(problems, fitted, TRANSFERRED))
        for digits, problems in other_lengths(corrector, settings.transfer_problems, seed).items()
    }
    transfer = pd.concat(
        table.reset_index().assign(tested_digits=digits, fitted=digits == corrector.digits)
        for digits, table in sorted(by_length.items())
    )
    sweep = pd.concat(
        table.loc[list(deltas)]
        .filter(regex="^(token|question)_accuracy|^questions|^setting")
        .assign(delta=list(deltas.values()), split=split)
        for split, table in (("validation", validation), ("test", scores))
    ).merge(stored_sweep(stored, fits))
    sweep["chosen"] = sweep.pop("setting") == delta
    in_table2 = f"^(method|setting|{TABLE2_METRICS}|{COSTS})(?!_over_operands)"
    notes = pd.DataFrame()
    if form.chats:
        notes = note_table(subject, form, test[:NOTE_CHECKED], position)
    # A policy decides the last digit of a token, so that is the one whose errors are counted.
    position = form.fixed_groups.token_end(int(rows.length.mode()[0]), position)
    return corrector, {
        "addition_table2": table6.filter(regex=in_table2),
        "addition_table3": scores.loc[list(ORACLES)].reset_index(),
        "addition_table5": error_type_table(steps[0][steps[0].policy == delta], position),
        "addition_table6": table6,
        "addition_tolerance": sweep.sort_values(["split", "delta"]),
        "addition_transfer": transfer.set_index(["tested_digits", "fitted", "method"])
        .filter(regex=f"^(questions|true_digits|{TRANSFER_METRICS}|{COSTS})(_low|_high)?$")
        .reset_index(),
        "addition_reprompting": notes,
    }
