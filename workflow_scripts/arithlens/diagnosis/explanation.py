"""Why a model gets sums wrong, from its answers alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from arithlens.arithmetic.columns import NON_DIGIT, column_table, error_kind, sum_length
from arithlens.diagnosis.answers import read_answer
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.numerals import fault_of, plain_signs, sum_in, whole_number
from arithlens.diagnosis.sentences import about_answers
from arithlens.errors import InputError
from arithlens.io.user_files import MAX_ROWS


@dataclass(frozen=True, repr=False)
class Explanation:
    """What `explain_errors` found. Printing it gives a few plain sentences.

    `verdict` is the error model that fits, "undecided" or "cannot do the task", and `left` lists
    the error models that are not ruled out. `accounts` has a row for each error model: its held-out
    `log_likelihood` per digit, the `sigma` and `bias` of its fit to the signed errors, and `lead`,
    its gain in log likelihood over the best of the others. `weights` has the `weight` of the second
    and third `column` to the right, as a share of the next one's. `rows` is as in a `Trace`, and
    `unreadable` lists the problems that have no rows, because their answers could not be read.
    `tables` has, by name, every table of the model comparison that a run of the study writes.
    """

    verdict: str
    left: list[str]
    accounts: pd.DataFrame
    weights: pd.DataFrame
    rows: pd.DataFrame
    unreadable: list[int]
    tables: dict[str, pd.DataFrame]
    sentences: str

    def __repr__(self) -> str:
        return self.sentences


def explain_errors(problems: Iterable[Any], answers: Iterable[Any]) -> Explanation:
    """Return an `Explanation` of which of six error models fits some wrong sums. Needs no model.

    `problems` are lists of operands, a subtracted one negative, or text such as "503 - 178".
    `answers` are what the model wrote for each, as integers or text. One that does not give exactly
    one whole number is counted as unreadable.
    """
    problems, answers = _listed(problems, "problems"), _listed(answers, "answers")
    if len(problems) != len(answers):
        raise InputError(
            f"There are {len(problems):,} problems and {len(answers):,} answers. Pass one answer "
            "for each, with None where there was none."
        )
    if not 0 < len(problems) <= MAX_ROWS:
        raise InputError(f"There are {len(problems):,} problems. Pass 1 to {MAX_ROWS:,}.")
    sums = [_operands(problem, index) for index, problem in enumerate(problems)]
    values = [read_answer(answer, terms) for answer, terms in zip(answers, sums, strict=True)]
    most = max(map(len, sums))
    operands = np.array([terms + [0] * (most - len(terms)) for terms in sums], dtype=np.int64)

    rows = answer_rows(operands, values)
    tables = find(rows, operands[rows.problem])
    outcome = tables["addition_explanation"].iloc[0]
    fits = tables["addition_accounts"].filter(regex="^(account|log_likelihood|sigma|bias|lead)")
    return Explanation(
        outcome.verdict,
        [name for name in outcome.left.split("; ") if name],
        fits.rename(columns={"lead_low": "ci_low", "lead_high": "ci_high"}),
        tables["addition_weights"]
        .drop(columns="n")
        .rename(columns={"weight_low": "ci_low", "weight_high": "ci_high"}),
        rows,
        [index for index, value in enumerate(values) if value is None],
        tables,
        f"{about_answers(list(map(sum, sums)), values)} {outcome.sentences}",
    )


def _listed(values: Iterable[Any], name: str) -> list[Any]:
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise InputError(f"Pass the {name} as a list, not as one {type(values).__name__}.")
    return list(values.itertuples(index=False) if isinstance(values, pd.DataFrame) else values)


def _operands(problem: object, index: int) -> list[int]:
    def whole(term: object) -> int | None:
        is_typed = isinstance(term, str | Integral)
        return whole_number(plain_signs(str(term)).strip()) if is_typed else None

    terms: Sequence[int | None] = [None]
    if isinstance(problem, str):
        terms = sum_in(problem) or terms
    elif isinstance(problem, Sequence | np.ndarray):
        terms = list(map(whole, problem))
    operands = [term for term in terms if term is not None]
    if len(operands) < len(terms):
        raise InputError(
            f"Problem {index} is {repr(problem)[:80]}. Give integers, as in [503, -178], or one "
            "sum as text, as in '503 - 178'."
        )
    if fault := fault_of(operands):
        raise InputError(f"Problem {index} {fault}")
    return operands


def answer_rows(operands: np.ndarray, values: Sequence[int | None]) -> pd.DataFrame:
    """Return a row per digit of each readable answer, from the left up to the first wrong one."""
    lengths, tables = sum_length(operands), []
    is_read = np.array([value is not None for value in values])
    for length in np.unique(lengths).tolist():
        problems = np.flatnonzero((lengths == length) & is_read)
        rows = column_table(operands[problems], length)
        written = "".join(str(values[index])[:length].ljust(length) for index in problems.tolist())
        emitted = np.frombuffer(written.encode(), np.uint8).astype(int) - ord("0")
        rows.insert(6, "emitted", np.where(emitted < 0, NON_DIGIT, emitted))
        wrong = (rows.emitted != rows.digit).to_numpy().reshape(-1, length)
        rows["problem"] = np.repeat(problems, length)
        # 10 is not the answer 1, so a right last digit is wrong if more follow it.
        sizes = np.array([len(str(values[index])) for index in problems.tolist()]).repeat(length)
        rows["runs_on"] = (sizes > length) & (rows.place == 0) & (rows.emitted == rows.digit)
        tables.append(rows[(wrong.cumsum(1) - wrong == 0).ravel()])
    rows = pd.concat(tables).sort_values("problem", kind="stable", ignore_index=True)
    kinds = error_kind(rows.digit.to_numpy(), rows.emitted.to_numpy())
    runs_on = rows.pop("runs_on").to_numpy(bool)
    return rows.assign(margin=np.nan, error=np.where(runs_on, "other", kinds))
