"""Extraction and corrected decoding beside `generate`."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch
from sklearn.preprocessing import normalize

import addition_peers
from arithlens.addition.decoding.loop import decode
from arithlens.addition.decoding.policies import dual_stream_policy, probed
from arithlens.addition.extraction import trace_addition
from arithlens.addition.probing.mlp_probe import fit_mlp
from arithlens.addition.task.prompting import SumFormat
from arithlens.models.devices import pick_dtype
from arithlens.models.subject import Subject
from arithlens.settings.analyses import Probes
from inputs import LARGER, SMOLLM, stock, sums
from timing import Work, compare

SUMS = 64


def _in_bfloat16() -> None:
    """Compare extraction in bfloat16, by the normalised states at each sum's first digit.

    Rounding here can tip a close digit, and so end an answer elsewhere.
    """
    subject, form, problems, prompts = sums(SUMS, LARGER, "bfloat16", 5)
    answers = [
        [form.fixed_groups.endings("")[int(digit)] for digit in form.answer(p)] for p in problems
    ]
    given = stock(LARGER, "bfloat16"), prompts, answers

    def ours() -> np.ndarray:
        trace = trace_addition(subject, problems)
        return np.asarray(normalize(trace.states["normed"][trace.rows.position == 0]))

    def theirs(batch: int) -> np.ndarray:
        return np.asarray(normalize(addition_peers.generated_states(*given, batch, at_first=True)))

    peers: dict[str, Work] = {
        "`generate`, one at a time": partial(theirs, 1),
        "`generate`, batched": partial(theirs, subject.batch_tokens // prompts.shape[1]),
    }
    compare(f"Extraction, SmolLM2-360M in bfloat16, {SUMS} sums", ours, peers, 0.05)


def extraction() -> None:
    subject, form, problems, prompts = sums(SUMS)
    answers = [
        [form.fixed_groups.endings("")[int(digit)] for digit in form.answer(p)] for p in problems
    ]
    given, batch = (stock(SMOLLM), prompts, answers), subject.batch_tokens // prompts.shape[1]
    peers: dict[str, Work] = {
        "`generate`, one at a time": partial(addition_peers.generated_states, *given, 1),
        "`generate`, batched": partial(addition_peers.generated_states, *given, batch),
        "a bare pass": partial(addition_peers.bare_pass, *given, batch, False),
        "a bare pass, opening cached": partial(addition_peers.bare_pass, *given, batch, True),
    }
    compare(
        f"Extraction, SmolLM2, {SUMS} sums",
        lambda: trace_addition(subject, problems).states["normed"],
        peers,
        1e-2,
    )
    if pick_dtype("fast", torch.device("cpu"), 0) == torch.bfloat16:
        _in_bfloat16()
    else:
        print("SmolLM2-360M in bfloat16 is left out: this CPU would only emulate it.")


def corrected_digits(subject: Subject, form: SumFormat) -> Callable[[list[list[int]]], np.ndarray]:
    """Return a decoder that runs the whole correction, with probes of full size.

    The correction's result is dropped, so that it writes the digits that plain decoding does.
    """
    settings = Probes(
        hidden=[512, 128], dropout=0, learning_rate=1e-3, batch=10, epochs=1, patience=1
    )
    states = np.random.default_rng(0).normal(size=(10, subject.width)).astype(np.float32)
    labelled = [(states, np.arange(10)), (states, np.linspace(0, 2, 10))]
    raw_sum, potential = (probed(fit_mlp(rows, rows, settings, 0)) for rows in labelled)
    check = dual_stream_policy(raw_sum, potential, 0.1)
    policy = {"checked": lambda step, rows: 0 * check(step, rows) + step.emitted[rows]}
    return lambda problems: (
        pd.concat(decode(subject, form, problems, policy))
        .sort_values(["problem", "index"])
        .chosen.to_numpy()
    )


def decoding() -> None:
    subject, form, problems, prompts = sums(SUMS)
    batch = subject.batch_tokens // prompts.shape[1]
    peer = partial(
        addition_peers.greedy_digits,
        stock(SMOLLM),
        prompts,
        list(form.fixed_groups.endings("")),
        5,
        batch,
    )
    compare(
        f"Corrected decoding, SmolLM2, {SUMS} sums",
        partial(corrected_digits(subject, form), problems),
        {"plain batched `generate`": peer},
        0,
    )
