"""From a user's answers to the rows of digits on which the carry's error models are compared."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import NON_DIGIT, column_table, error_kind, sum_length
from arithlens.arithmetic.problems import MAX_DIGITS, MAX_OPERANDS
from arithlens.diagnosis.causes.matches import whole_operands
from arithlens.diagnosis.error_models.names import NO_CARRY_ERRORS
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.reading.numerals import Number, written
from arithlens.diagnosis.reading.problems import SUM, Problem, Unsupported
from arithlens.diagnosis.reading.responses import RIGHT, WRONG, Responses
from arithlens.diagnosis.scoring import can_do_task
from arithlens.diagnosis.wording import counted
from arithlens.stats.seeds import stream

# The error models are fitted to a random sample of the answers with at most about so many digits.
MOST_DIGITS = 150_000
# A model whose errors mostly have a cause does the task, if in a faulty way.
EXPLAINED_SHOWS_ABILITY = 0.5


def in_columns(
    problem: Problem | Unsupported, value: Number | None
) -> tuple[list[int], str] | None:
    """Return the operands and the answer as whole numbers, with the result turned positive.

    Return None if there is no answer, or the problem is no sum that 64-bit columns can hold.
    """
    if not isinstance(problem, Problem) or problem.operation != SUM or value is None:
        return None
    operands, scale = whole_operands(problem)
    if len(operands) > MAX_OPERANDS or max(map(abs, operands)) >= 10**MAX_DIGITS:
        return None
    sign = -1 if problem.truth < 0 else 1
    return [sign * operand for operand in operands], written(sign * value * 10**scale)


def digit_rows(
    problems: Sequence[Problem | Unsupported],
    values: Mapping[int, Number | None],
    by_place: bool = False,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the `answer_rows` of the `values` that answer some problems, and each row's operands.

    An answer is compared with the truth from its first digit on, or `by_place` from its last.
    """
    found = {index: in_columns(problems[index], value) for index, value in values.items()}
    sums = {index: pair for index, pair in found.items() if pair}
    most = max((len(terms) for terms, _ in sums.values()), default=2)
    padded = [terms + [0] * (most - len(terms)) for terms, _ in sums.values()]
    operands = np.array(padded, dtype=np.int64).reshape(-1, most)
    answers = [answer for _, answer in sums.values()]
    if by_place:
        lengths = sum_length(operands).tolist()
        answers = [answer.zfill(n)[-n:] for answer, n in zip(answers, lengths, strict=True)]
    rows = answer_rows(operands, answers)
    return rows.assign(problem=np.array(list(sums), int)[rows.problem]), operands[rows.problem]


def answer_rows(operands: np.ndarray, answers: Sequence[int | str | None]) -> pd.DataFrame:
    """Return a row per digit of each answer, from the left up to the first wrong one."""
    lengths, tables = sum_length(operands), []
    is_read = np.array([answer is not None for answer in answers], bool)
    for length in np.unique(lengths).tolist() or [1]:
        problems = np.flatnonzero((lengths == length) & is_read)
        rows, texts = (
            column_table(operands[problems], length),
            [str(answers[i]) for i in problems.tolist()],
        )
        digits = "".join(text[:length].ljust(length) for text in texts)
        emitted = np.frombuffer(digits.encode(), np.uint8).astype(int) - ord("0")
        rows.insert(6, "emitted", np.where(emitted < 0, NON_DIGIT, emitted))
        wrong = (rows.emitted != rows.digit).to_numpy().reshape(-1, length)
        rows["problem"] = np.repeat(problems, length)
        # 10 is not the answer 1, so a right last digit is wrong if more follow it.
        sizes = np.array(list(map(len, texts))).repeat(length)
        rows["runs_on"] = (sizes > length) & (rows.place == 0) & (rows.emitted == rows.digit)
        tables.append(rows[(wrong.cumsum(1) - wrong == 0).ravel()])
    rows = pd.concat(tables).sort_values("problem", kind="stable", ignore_index=True)
    kinds = error_kind(rows.digit.to_numpy(), rows.emitted.to_numpy())
    runs_on = rows.pop("runs_on").to_numpy(bool)
    return rows.assign(margin=np.nan, error=np.where(runs_on, "other", kinds))


def compare_error_models(
    responses: Responses, status: pd.Series, suspects: pd.Index, explained: float
) -> dict[str, pd.DataFrame]:
    """Return the tables of `find`, for the right answers and the `suspects` of a faulty carry."""
    read = [index for index, reply in enumerate(responses.replies) if reply.value is not None]
    order = stream("answers").permutation(len(read))
    sizes = np.cumsum([len(responses.problems[read[index]].text) // 2 for index in order])
    sample = sorted(read[index] for index in order[sizes <= MOST_DIGITS])
    values = {index: responses.replies[index].value for index in sample}
    can_do = explained >= EXPLAINED_SHOWS_ABILITY or can_do_task(
        digit_rows(responses.problems, values)[0]
    )
    kept = {*status.index[status == RIGHT], *suspects}
    values = {index: value for index, value in values.items() if index in kept}
    rows, operands = digit_rows(responses.problems, values, by_place=True)
    tables = find(rows, operands, can_do, leading=True)

    outcome = tables["addition_explanation"]
    if can_do and read and suspects.empty and len(read) == status.isin([RIGHT, WRONG]).sum():
        said = "No wrong answer is put down to the carry."
        outcome[["verdict", "left", "sentences"]] = [NO_CARRY_ERRORS, "", said]
    elif can_do and outcome.errors[0] < len(suspects):
        outcome["sentences"] += (
            f" That covers {outcome.errors[0]:,} of the {counted(len(suspects), 'answer')} that a "
            f"carry may explain: it takes sums of up to {MAX_OPERANDS} operands and {MAX_DIGITS} "
            "digits, and of many answers a sample."
        )
    return tables
