"""Patching on chat-formatted sums, beside full passes in nnsight and TransformerLens."""

from functools import partial

import numpy as np
import torch

import patching_peers
from arithlens.addition.task.prompting import SumFormat
from arithlens.models.interventions.patching import patch
from arithlens.models.subject import Subject
from inputs import SMOLLM, stock, sums
from repair_pairs import bridge
from timing import compare

Pairs = tuple[list[str], list[str], list[tuple[str, str]]]


def sum_pairs(count: int) -> tuple[Subject, Pairs]:
    """Return sums whose first operands differ in their leading digit, asked for their hundreds."""
    subject, form, problems, _ = sums(count)
    others = [[a + 100 if a < 900 else a - 100, b] for a, b in problems]
    base, donor = (
        [_up_to_hundreds(form, problem) for problem in side] for side in (problems, others)
    )
    answers = [(str(sum(a))[-3], str(sum(b))[-3]) for a, b in zip(problems, others, strict=True)]
    return subject, (base, donor, answers)


def _up_to_hundreds(form: SumFormat, problem: list[int]) -> str:
    return form.render(problem) + str(sum(problem))[:-3]


def of_one_length(subject: Subject, pairs: Pairs, count: int) -> Pairs:
    lengths = [[len(subject.tokens(text)) for text in texts] for texts in pairs[:2]]
    kept = [i for i, both in enumerate(zip(*lengths, strict=True)) if min(both) == max(lengths[0])]
    assert len(kept) >= count
    base, donor, answers = pairs
    return (
        [base[i] for i in kept[:count]],
        [donor[i] for i in kept[:count]],
        [answers[i] for i in kept[:count]],
    )


def patched(subject: Subject, pairs: Pairs, component: str, positions: str) -> np.ndarray:
    return patch(subject, *pairs, component, positions).logit_diff.to_numpy()


def patching() -> None:
    subject, drawn = sum_pairs(20)
    for what, count, component, positions in (
        ("every head at the last position", 2, "head", "last"),
        ("every layer at every position", 1, "resid", "all"),
    ):
        base, donor, answers = pairs = of_one_length(subject, drawn, count)
        ids = [
            torch.tensor([subject.text.prompt(text) for text in texts]) for texts in (base, donor)
        ]
        tokens = torch.tensor(
            [[subject.text.prompt(text)[-1] for text in texts] for texts in answers]
        )
        heads = subject.heads if component == "head" else None
        passes = {
            "nnsight": patching_peers.with_nnsight(stock(SMOLLM), bool(heads)),
            "TransformerLens hooks": patching_peers.with_transformer_lens(
                bridge(SMOLLM), bool(heads)
            ),
        }
        compare(
            f"Patching {what}, SmolLM2, {count} × {ids[0].shape[1]} tokens",
            partial(patched, subject, pairs, component, positions),
            {
                name: partial(
                    patching_peers.full_pass_patching,
                    forward,
                    ids[0],
                    ids[1],
                    tokens,
                    subject.layers,
                    heads,
                )
                for name, forward in passes.items()
            },
            1e-3,
        )
