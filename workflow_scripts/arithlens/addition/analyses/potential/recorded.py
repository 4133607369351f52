"""The test of equal potentials on recorded log probabilities, as far as they allow.

The sums were not chosen for it, so the two columns' effects come from a regression. A gap is known
only where both of its tokens are among those that were recorded.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from arithlens.addition.analyses.potential.equal import NEAR, OFFSETS, chain_logits, ratio
from arithlens.addition.answer_rows import read_selected
from arithlens.addition.carry.rows import digit_below, logit_gap
from arithlens.arithmetic.columns import raw_sum
from arithlens.diagnosis.carry_errors import in_columns
from arithlens.diagnosis.reading.answer_files import MAX_BYTES
from arithlens.diagnosis.reading.responses import MAX_ANSWERS
from arithlens.errors import InputError
from arithlens.io.user_files import FileKind, column_name, read_records
from arithlens.settings.models import Answers
from arithlens.stats.intervals import resample, summaries
from arithlens.stats.regression import coefficients


class Choice(BaseModel):
    token: str
    logprob: float


class Written(Choice):
    """One token of a reply, as OpenAI's API gives it, or as GPT-3.5's published file does."""

    top: list[Choice] = Field(validation_alias=AliasChoices("top_logprobs", "top_5_logprobs"))


def token_gaps(operands: Sequence[int], reply: Sequence[Written]) -> Iterator[tuple[int, float]]:
    """Yield each token's last place and its gap, or NaN, until a token is not the sum's.

    A token is passed over if the carry could change an earlier one.
    """
    answer, done = str(sum(operands)), 0
    for written in reply:
        if not (token := written.token.strip()).isdecimal():
            continue
        place, columns = len(answer) - done - len(token), np.array(operands)
        if place < 2:
            return
        without = int(raw_sum(columns, place, len(token))) % 10 ** len(token)
        if without + 1 < 10 ** len(token) and min(operands) >= 10**place:
            chances = {choice.token: choice.logprob for choice in written.top}
            low, high = (
                chances.get(written.token.replace(token, str(value).zfill(len(token))), np.nan)
                for value in (without, without + 1)
            )
            yield place, high - low
        if not answer.startswith(token, done):
            return
        done += len(token)


def read_gaps(path: Path, answers: Answers, column: str) -> pd.DataFrame:
    """Return the `token_gaps` of a CSV file's sums of two numbers, with their operands a and b."""
    responses, name = read_selected(path, answers), column_name(column)
    kind = FileKind(
        lambda names, _: name in names,
        f"log_probabilities names the column {column}.",
        "Use a sample of its rows.",
        "give its encoding",
        max_rows=MAX_ANSWERS,
        max_bytes=MAX_BYTES,
        max_cell=MAX_BYTES,
    )
    records, rows = dict(read_records(path, answers.encoding, kind)[1]), []
    for line, problem in zip(responses.lines, responses.problems, strict=True):
        operands, _ = in_columns(problem, 0) or ((), None)
        if len(operands) != 2 or min(operands) < 0:
            continue
        try:
            reply = TypeAdapter(list[Written]).validate_json(str(records[line].get(name) or "[]"))
        except ValidationError:
            raise InputError(
                f"{path.name}, line {line}: {column} must be a JSON list, with a token, its "
                "logprob and its top_logprobs for each token of the reply."
            ) from None
        rows += [(*operands, *found) for found in token_gaps(operands, reply)]
    return pd.DataFrame(rows, columns=["a", "b", "place", "gap"])


def chain_gaps(rows: pd.DataFrame) -> pd.Series:
    """Return the gaps of the null, where the model's own are known."""
    operands, place = rows[["a", "b"]].to_numpy(int), rows.place.to_numpy(int)
    return 0 * rows.gap + logit_gap(chain_logits(operands, place), digit_below(operands, place))


def recorded_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `trade` and `ramp` as for chosen sums, and the share of gaps that were `recorded`."""
    operands, place = rows[["a", "b"]].to_numpy(int), rows.place.to_numpy(int)
    rows = rows.assign(
        offset=raw_sum(operands, place - 1) - 10,
        second=raw_sum(operands, place - 2),
        problem=pd.factorize(pd.Series(map(frozenset, operands.tolist()), dtype=object))[0],
    )
    wanted = rows[rows.offset.between(OFFSETS[0], OFFSETS[-1] + 1)]
    if (rows := wanted.dropna(subset="gap")).empty:
        return pd.DataFrame()

    weights, nexts = resample(rows.problem), pd.get_dummies(rows.offset)
    both = np.c_[rows.second, rows.second >= 10, nexts]
    slope, step = coefficients(weights, both, rows.gap).T[:2]
    away, side = ~rows.offset.isin(NEAR).to_numpy(), pd.get_dummies(rows.offset >= 0)
    by_second = coefficients(weights * away, np.c_[rows.second, nexts], rows.gap)[:, 0]
    by_next = coefficients(weights * away, np.c_[rows.offset, rows.second, side], rows.gap)[:, 0]
    test = {"trade": ratio(10 * by_second, by_next), "ramp": ratio(slope, slope + step / 10)}
    return pd.DataFrame([{"n": len(rows), "recorded": len(rows) / len(wanted), **summaries(test)}])
