"""A model's states while it writes sums, from one teacher-forced pass per batch.

Up to and including its first wrong token, greedy decoding has seen exactly the true answer so
far. So feeding the true answer gives the states of generation without generating, and after that
token, the states that a correct history would have led to. Where a number can be cut into tokens
in several ways, there is no one answer to feed, and it is decoded.
"""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.task.number_tokens import Groups
from arithlens.addition.task.prompting import SumFormat, by_shape
from arithlens.arithmetic.columns import NON_DIGIT, column_table, error_kind, token_table
from arithlens.arithmetic.problems import MAX_DIGITS, checked
from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.overruns import overruns
from arithlens.models.subject import Pass, Subject
from arithlens.settings.prompt import PAPER_PROMPT, Prompt, checked_prompt

# Some rows and their states. A row's `text` is the digits that the model wrote there, and `runs_on`
# says that they end the true answer and the model's number goes on.
Part = tuple[pd.DataFrame, dict[str, np.ndarray]]
Read = list[tuple[str, int]]


@dataclass(frozen=True)
class Trace:
    """`rows` has a row per answer digit, up to the first wrong one; arrays have the same rows.

    A row has its `problem`, `position` (from the left), `place` (from the right) and the sum's
    `length`; the column's `raw_sum`, incoming `carry` and carry `potential`; the true `digit` and
    the `previous` one; and the `emitted` digit (-1 for any other token), its logit `margin` and the
    `error`: none, leakage (one below), hallucination (one above), other or non_digit. If the number
    goes on after the answer's last digit, as 10, 1.5 or 1,000 do after 1, that row's is other.
    With `all_rows`, the digits after the first wrong one have rows too, marked `after_error`.

    If the tokenizer merges digits, a row is a token of `width` digits. `digit` and `emitted` are
    then values of that many, and `position` and `place` are those of its last. The digit logits are
    those of the ten tokens that begin with `lead`: the model's token less its last digit, or the
    true one's if the model's has another width. Where the model chooses the cuts, there are none.

    `states` holds float32 arrays: `final` and `normed`, the last residual before and after the
    norm; `digit_logits`; `<component>.<layer>`; and `lens.<layer>`, that residual's digit logits.
    `prompt` is the first problem as the model read it.
    """

    rows: pd.DataFrame
    states: dict[str, np.ndarray]
    prompt: str


def stored_states(
    subject: Subject, layers: Collection[int] | None, components: Collection[str]
) -> Read:
    layers = range(subject.layers) if layers is None else sorted(layers)
    if any(not 0 <= layer < subject.layers for layer in layers):
        raise InputError(
            f"{subject.name} has layers 0 to {subject.layers - 1}, so not all of {list(layers)}. "
            "Ask for those only."
        )
    return [(part, layer) for layer in layers for part in subject.components if part in components]


def _kept_states(
    subject: Subject, result: Pass, normed: Tensor, keep: Tensor, digits: Tensor | None = None
) -> dict[str, np.ndarray]:
    """Return the states of the kept rows. `digits` has ten tokens for each, if there are any."""
    states = {"final": result.final[keep], "normed": normed[keep]}
    if digits is not None:
        states["digit_logits"] = subject.unembed(states["normed"], digits)
    for (part, layer), state in result.states.items():
        states[f"{part}.{layer}"] = state[keep]
        if part == "resid" and digits is not None:
            states[f"lens.{layer}"] = subject.logits(states[f"resid.{layer}"], digits)
    return {name: state.float().cpu().numpy() for name, state in states.items()}


def _forced(
    subject: Subject,
    form: SumFormat,
    groups: Groups,
    problems: list[list[int]],
    read: Read,
    row_counts: Sequence[int] | None,
    all_rows: bool,
) -> Iterator[Part]:
    """Yield a row per token of the true answer, by teacher forcing."""

    def work(batch: list[int], ids: Tensor) -> Part:
        numbers = [form.answer(problems[index]) for index in batch]
        operands, written = np.array([problems[index] for index in batch]), len(numbers[0])
        rows = column_table(operands, written, groups.widths(written))
        answer = subject.tensor(list(map(groups.encode, numbers)))
        tokens = answer.shape[1]
        # The adder writes a fixed number of digits. Any other model has to end its answer.
        ends = not form.padded
        fed = torch.hstack([ids, answer if ends else answer[:, :-1]])
        whole = subject.run(fed, read=read, last=tokens + ends, keep_cache=ends)
        states = {key: state[:, :tokens] for key, state in whole.states.items()}
        result = Pass(states, whole.final[:, :tokens], None)

        normed = subject.norm(result.final)
        best, top = subject.unembed(normed).topk(2)
        wrong = top[..., 0] != answer
        keep = wrong.cumsum(1) - wrong.int() == 0
        if row_counts is not None:
            keep = subject.tensor(range(tokens)) < subject.tensor([[row_counts[i]] for i in batch])
        if all_rows:
            rows["after_error"], keep = ~keep.flatten().cpu().numpy(), torch.ones_like(keep)

        rows["text"] = [groups.texts.get(token, "") for token in top[..., 0].flatten().tolist()]
        rows["margin"] = (best[..., 0] - best[..., 1]).flatten().cpu().numpy()
        rows["problem"], rows["runs_on"] = np.repeat(batch, tokens), False
        if ends:
            right = {k: numbers[k] for k, erred in enumerate(wrong.any(1).tolist()) if not erred}
            last_rows = [(k + 1) * tokens - 1 for k in overruns(subject, whole, right)]
            rows.loc[last_rows, "runs_on"] = True
        rows = rows[keep.flatten().cpu().numpy()]
        leads = [
            (text if len(text) == width else str(digit).zfill(width))[:-1]
            for text, digit, width in zip(rows.text, rows.digit, rows.width, strict=True)
        ]
        if groups.size > 1:
            rows = rows.assign(lead=leads)
        digits = subject.tensor(form.endings(leads)).view(-1, 10)
        return rows, _kept_states(subject, result, normed, keep, digits)

    return by_shape(subject, form, problems, work, same_answer_length=True)


def _decoded(
    subject: Subject, form: SumFormat, problems: list[list[int]], read: Read
) -> Iterator[Part]:
    """Yield a row per token that the model writes, for as long as it follows the true answer."""
    contexts = form.encode([form.render(problem) for problem in problems])
    remaining = {index: form.answer(problem) for index, problem in enumerate(problems)}

    def work(batch: list[int]) -> Part:
        indices = [active[index] for index in batch]
        result = subject.run(subject.tensor([contexts[i] for i in indices]), read=read, last=1)
        normed = subject.norm(result.final)
        best, top = subject.unembed(normed)[:, 0].topk(2)
        margin, tokens = best[:, 0] - best[:, 1], top[:, 0].tolist()
        # The answer may open with a space, within its first token or before it.
        pieces = list(map(form.text_of, tokens))
        keep = [not (is_first and piece == " ") for piece in pieces]
        texts = [_digits(piece.removeprefix(" " if is_first else "")) for piece in pieces]
        digits_left = np.array([len(remaining[index]) for index in indices])
        width = np.clip(list(map(len, texts)), 1, digits_left)
        rows = token_table(
            np.array([problems[index] for index in indices]), digits_left - width, width
        )
        rows.insert(0, "problem", indices)
        states = _kept_states(subject, result, normed, subject.tensor([keep]).T == 1)

        after = [(*contexts[index], token) for index, token in zip(indices, tokens, strict=True)]
        runs_on = np.zeros(len(indices), dtype=bool)
        if whole := [k for k, index in enumerate(indices) if texts[k] == remaining[index]]:
            ended = subject.run(subject.tensor([after[k] for k in whole]), last=1, keep_cache=True)
            numbers = dict(enumerate(texts[k] for k in whole))
            for row, more in overruns(subject, ended, numbers).items():
                runs_on[whole[row]] = True
                # Where the model chooses the cuts, further digits count as part of its last token.
                texts[whole[row]] += _digits(more)
        for index, ids, text, is_row in zip(indices, after, texts, keep, strict=True):
            is_right = not is_row or (text and remaining[index].startswith(text))
            contexts[index] = ids
            remaining[index] = remaining[index].removeprefix(text) if is_right else ""
        return rows.assign(text=texts, runs_on=runs_on, margin=margin.cpu().numpy())[keep], states

    is_first = True
    while active := [index for index, digits in remaining.items() if digits]:
        lengths, kinds = [len(contexts[i]) for i in active], [len(problems[i]) for i in active]
        yield from by_length(lengths, subject.batch_tokens, work, kinds)
        is_first = False


def _digits(piece: str) -> str:
    return piece if piece.isascii() and piece.isdigit() else ""


def _scored(rows: pd.DataFrame) -> pd.DataFrame:
    """Add each row's `emitted` value and its kind of `error`.

    A token with more or fewer digits than its row is wrong, whatever its value. So is a last token
    after which the number goes on.
    """
    texts, width = rows.pop("text").tolist(), rows.pop("width").to_numpy()
    emitted = np.array([int(text[: MAX_DIGITS + 1]) if text else NON_DIGIT for text in texts])
    rows.insert(6, "emitted", emitted)
    fits = (emitted == NON_DIGIT) | (np.array(list(map(len, texts))) == width)
    fits &= ~rows.pop("runs_on").to_numpy()
    error = np.where(fits, error_kind(rows.digit.to_numpy(), emitted, width), "other")
    return rows.assign(error=error, width=width)


def _warn_of_missing_space(rows: pd.DataFrame, prompt: str) -> None:
    opens_badly = rows.drop_duplicates("problem").emitted == NON_DIGIT
    if opens_badly.mean() > 0.5 and not prompt[-1].isspace():
        warnings.warn(
            f"Most answers open with a token that is no digit, after {prompt[-20:]!r}. If the "
            "model writes a space there, end the prompt with one.",
            stacklevel=3,
        )


def trace_addition(
    subject: Subject,
    problems: Sequence[Sequence[int]],
    *,
    layers: Collection[int] | None = None,
    components: Collection[str] = ("resid", "attention", "mlp"),
    chat: bool = True,
    prompt: Prompt | str | Mapping[str, object] = PAPER_PROMPT,
    row_counts: Sequence[int] | None = None,
    all_rows: bool = False,
) -> Trace:
    """Return a `Trace` of a model's answers and states on `problems` such as [[123, 392, 136]].

    A negative operand is subtracted: [503, -178]. The result must be 0 or more.

    A digit's state is read at the token before it, at `layers` (all by default; [] for none) and
    `components`. `row_counts` fixes how many rows each problem gets, right or wrong, so that a
    control model can be read at another model's rows.

    `all_rows` keeps the rows that would be left out, with the column `after_error` true. The model
    has read the true digits before them, so they are no part of the answer that it would write. A
    tokenizer that can cut a number in several ways has no such rows.

    `prompt` is the paper's unless given. A string, such as "Q: {expression}? A: ", is all that the
    model reads. A mapping changes some of the paper's `instruction` (the user's turn) and `reply`
    (the forced start of the answer). A model without a chat template reads the reply alone, and so
    does any if `chat` is false.
    """
    prompt = checked_prompt(prompt)
    prompt = prompt.model_copy(update={"chat": prompt.chat and chat})
    problems, form = checked(problems), SumFormat.of(subject, prompt)
    read = stored_states(subject, layers, components)
    if form.groups is not None:
        parts = _forced(subject, form, form.groups, problems, read, row_counts, all_rows)
    elif row_counts is None:
        parts = _decoded(subject, form, problems, read)
    else:
        raise InputError(
            f"The tokenizer of {subject.name} can cut a number in several ways, so its rows are "
            "the tokens that it writes, and cannot be fixed. Leave row_counts out."
        )
    tables, arrays = zip(*parts, strict=True)
    rows = pd.concat(tables, ignore_index=True)
    order = np.argsort(rows.problem.to_numpy(), kind="stable")
    rows = _scored(rows.iloc[order].reset_index(drop=True))
    if all_rows:
        rows["after_error"] = rows.pop("after_error") if "after_error" in rows else False
    if form.groups is not None and not form.padded and row_counts is None:
        _warn_of_missing_space(rows, form.render(problems[0]))
    # Popping frees each batch's copy as soon as it has been joined.
    states = {
        name: np.concatenate([part.pop(name) for part in arrays])[order] for name in list(arrays[0])
    }
    return Trace(rows, states, form.render(problems[0]))
