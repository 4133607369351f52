"""A model's states while it writes sums, from one teacher-forced pass per batch.

Up to and including its first wrong token, greedy decoding has seen exactly the true answer so
far. So feeding the true answer gives the states of generation without generating.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from arithlens.addition.columns import column_table, error_kind
from arithlens.addition.prompting import SumFormat, by_shape, checked
from arithlens.errors import InputError
from arithlens.models.subject import Subject
from arithlens.settings.addition import PAPER_PROMPT, Prompt


@dataclass(frozen=True)
class Trace:
    """`rows` has a row per answer digit, up to the first wrong one; arrays have the same rows.

    A row has its `problem`, `position` (from the left), `place` (from the right) and the sum's
    `length`; the column's `raw_sum`, incoming `carry` and carry `potential`; the true `digit` and
    the `previous` one; and the `emitted` digit (-1 for any other token), its logit `margin` and the
    `error`: none, leakage (one below), hallucination (one above), other or non_digit.

    `states` holds float32 arrays: `final` and `normed`, the last residual before and after the
    norm; `digit_logits`; `<component>.<layer>`; and `lens.<layer>`, that residual's digit logits.
    `prompt` is the first problem as the model read it.
    """

    rows: pd.DataFrame
    states: dict[str, np.ndarray]
    prompt: str


def stored_states(
    subject: Subject, layers: Collection[int] | None, components: Collection[str]
) -> list[tuple[str, int]]:
    layers = range(subject.layers) if layers is None else sorted(layers)
    if any(not 0 <= layer < subject.layers for layer in layers):
        raise InputError(
            f"{subject.name} has layers 0 to {subject.layers - 1}, so not all of {list(layers)}. "
            "Ask for those only."
        )
    return [(part, layer) for layer in layers for part in subject.components if part in components]


def trace_addition(
    subject: Subject,
    problems: Sequence[Sequence[int]],
    *,
    layers: Collection[int] | None = None,
    components: Collection[str] = ("resid", "attention", "mlp"),
    chat: bool = True,
    prompt: Prompt = PAPER_PROMPT,
    row_counts: Sequence[int] | None = None,
) -> Trace:
    """What a model writes for `problems` such as [[123, 392, 136]], and its states, as a `Trace`.

    A digit's state is read at the token before it, at `layers` (all by default; [] for none) and
    `components`. `prompt` is the paper's unless given, and goes through the model's template unless
    `chat` is false. `row_counts` fixes how many rows each problem gets, right or wrong, so that a
    control model can be read at another model's rows.
    """
    prompt = prompt.model_copy(update={"chat": prompt.chat and chat})
    problems, form = checked(problems), SumFormat.of(subject, prompt)
    digits = subject.tensor(form.digit_tokens)
    read = stored_states(subject, layers, components)

    def work(batch: list[int], ids: Tensor) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        written = len(form.answer(problems[batch[0]]))
        rows = column_table(np.array([problems[index] for index in batch]), written)
        answer = digits[subject.tensor(rows.digit.tolist())].view(len(batch), written)
        result = subject.run(torch.hstack([ids, answer[:, :-1]]), read=read, last=written)

        normed = subject.norm(result.final)
        best, top = subject.unembed(normed).topk(2)
        wrong = top[..., 0] != answer
        keep = wrong.cumsum(1) - wrong.int() == 0
        if row_counts is not None:
            keep = subject.tensor(range(written)) < subject.tensor([[row_counts[i]] for i in batch])

        states = {"final": result.final[keep], "normed": normed[keep]}
        states["digit_logits"] = subject.unembed(states["normed"], digits)
        for (part, layer), state in result.states.items():
            states[f"{part}.{layer}"] = state[keep]
            if part == "resid":
                states[f"lens.{layer}"] = subject.logits(states[f"resid.{layer}"], digits)
        rows.insert(6, "emitted", form.as_digits(top[..., 0].flatten()))
        rows["margin"] = (best[..., 0] - best[..., 1]).flatten().cpu().numpy()
        rows["problem"] = np.repeat(batch, written)
        arrays = {name: state.float().cpu().numpy() for name, state in states.items()}
        return rows[keep.flatten().cpu().numpy()], arrays

    tables, arrays = zip(
        *by_shape(subject, form, problems, work, same_answer_length=True), strict=True
    )
    rows = pd.concat(tables, ignore_index=True)
    order = np.argsort(rows.problem.to_numpy(), kind="stable")
    rows = rows.iloc[order].reset_index(drop=True)
    rows["error"] = error_kind(rows.digit.to_numpy(), rows.emitted.to_numpy())
    # Popping frees each batch's copy as soon as it has been joined.
    states = {
        name: np.concatenate([part.pop(name) for part in arrays])[order] for name in list(arrays[0])
    }
    return Trace(rows, states, form.render(problems[0]))
