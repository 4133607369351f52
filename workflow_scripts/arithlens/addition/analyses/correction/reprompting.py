"""Re-prompting as the paper's text has it, and a check that its note reaches the model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from arithlens.addition.decoding.loop import Policy, Step, decode, ending_in
from arithlens.addition.decoding.policies import Stream
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.arithmetic.problems import expression
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.stats.intervals import mean_summary

REPROMPT = (
    "{token}\nThat step looks incorrect. Let's re-do just this step: {expression} = {written}"
)
# How far the digit that is shown as the first try lies above the model's own.
SHOWN = {"its own digit": 0, "a planted digit": 1}


def second_try(
    subject: Subject, form: SumFormat, step: Step, rows: np.ndarray, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the top token's last digit, and the digits' logits, after `first` and the note."""
    notes = [
        REPROMPT.format(
            token=ending_in(step.token[row], digit),
            expression=expression(step.operands[row]),
            written=step.written[row],
        )
        for row, digit in zip(rows, first.tolist(), strict=True)
    ]
    tokens = form.text.encode(notes, special=False)
    digits = subject.tensor(form.neighbours(step.token[rows]))
    second, digit_logits = np.empty_like(rows), np.empty((len(rows), 10))

    def retry(batch: list[int]) -> None:
        cache = step.cache.select(subject.tensor(rows[batch].tolist()))
        ids = subject.tensor([tokens[i] for i in batch])
        logits = subject.logits(subject.run(ids, cache, last=1).final[:, 0])
        second[batch] = form.as_digits(logits.argmax(-1))
        digit_logits[batch] = logits.gather(1, digits[batch]).cpu().numpy()

    list(by_length([len(note) for note in tokens], subject.batch_tokens, retry))
    return second, digit_logits


def reprompting_policy(subject: Subject, form: SumFormat, digit: Stream) -> Policy:
    """Return a policy that asks again where the probe disagrees, and takes any second digit."""

    def policy(step: Step, rows: np.ndarray) -> np.ndarray:
        def retry(at: np.ndarray, first: np.ndarray) -> np.ndarray:
            return second_try(subject, form, step, at, first)[0]

        chosen = step.emitted[rows]
        doubted = chosen != digit(step)[rows]
        second = np.array(step.once_each("retry", rows[doubted], chosen[doubted], retry))
        chosen[doubted] = np.where(second == NON_DIGIT, chosen[doubted], second)
        step.retried.extend(rows[doubted])
        return chosen

    return policy


def note_table(
    subject: Subject, form: SumFormat, problems: Sequence[Sequence[int]], index: int
) -> pd.DataFrame:
    """Measure what the note does to the token that holds digit number `index` of each answer.

    A model that repeats its first try changes nothing, just as one that never saw the note would.
    A planted first try tells them apart: only the first model follows it.
    """
    found = {}

    def observe(step: Step, every: np.ndarray) -> np.ndarray:
        holds = (np.strings.str_len(step.written) <= index) & (index <= step.index)
        rows = every[holds[every]]
        emitted = step.emitted[rows]
        for name, offset in SHOWN.items() if len(rows) else ():
            shown = (emitted + offset) % 10
            second, logits = second_try(subject, form, step, rows, shown)
            outcomes = {
                "changed": (second != emitted) & (second != NON_DIGIT),
                "repeated": second == shown,
                "no_digit": second == NON_DIGIT,
                "logit_shift": (logits - step.digit_logits[rows]).std(1),
            }
            for k, problem in enumerate(map(expression, step.operands[rows])):
                found[name, problem] = {"first_try": name} | {o: v[k] for o, v in outcomes.items()}
        return step.emitted[every]

    list(decode(subject, form, problems, {"observe": observe}))
    table = []
    for name, group in pd.DataFrame([*found.values()]).groupby("first_try") if found else ():
        table.append({"first_try": name, "n": len(group)})
        for outcome in group.columns[1:]:
            table[-1] |= mean_summary(outcome, np.arange(len(group)), group[outcome])
    return pd.DataFrame(table)
