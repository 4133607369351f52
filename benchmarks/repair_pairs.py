"""The repair measurements beside hooks, nnsight and TransformerLens."""

from functools import partial
from typing import Any

import pandas as pd
import torch

import repair_peers
from arithlens.cli import pinned
from arithlens.models.subject import Subject
from arithlens.repair.linearity import linearity_test
from arithlens.repair.readouts import repair_readouts
from inputs import DISTILGPT2, PYTHIA, load, stock, sweep_prompts
from timing import Work, compare

# Pythia-70M's float32 rounding is far coarser than DistilGPT2's, in every implementation.
TOLERANCES = {DISTILGPT2: 1e-3, PYTHIA: 0.25}
NINE_RATES = range(10, 100, 10)


def bridge(name: str) -> Any:
    from transformer_lens.model_bridge import TransformerBridge

    booted = TransformerBridge.boot_transformers(name, revision=pinned(name), device="cpu")
    return booted.requires_grad_(False)


def tokens(subject: Subject, prompts: pd.DataFrame) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the tokens of each distinct clean prompt, and of every corrupted one."""
    clean, corrupted = prompts.clean.unique().tolist(), prompts.corrupted.tolist()
    return torch.tensor(subject.text.encode(clean)), torch.tensor(subject.text.encode(corrupted))


def measured(function: Any, subject: Subject, prompts: pd.DataFrame, columns: list[str]) -> Work:
    return lambda: (
        function(subject, list(prompts.clean), list(prompts.corrupted))[columns]
        .to_numpy()
        .flatten()
    )


def linearity() -> None:
    for name, sequences, rates in (
        (DISTILGPT2, 6, range(30, 31)),
        (DISTILGPT2, 1, NINE_RATES),
        (PYTHIA, 1, NINE_RATES),
    ):
        subject, prompts = load(name), sweep_prompts(sequences, 80, rates)
        blocks = subject.paths.blocks
        if len(rates) == 1:
            passes = {"torch hooks": repair_peers.with_torch_hooks(stock(name), blocks)}
        else:
            passes = {
                "TransformerLens hooks": repair_peers.with_transformer_lens(bridge(name)),
                "nnsight": repair_peers.with_nnsight(stock(name), blocks),
            }
        compare(
            f"Linearity, {name.split('/')[1]}, {sequences} × {len(rates)} corruptions",
            measured(linearity_test, subject, prompts, ["predicted", "actual"]),
            {
                peer: partial(repair_peers.full_pass_linearity, f, *tokens(subject, prompts))
                for peer, f in passes.items()
            },
            TOLERANCES[name],
        )


def readouts() -> None:
    subject, prompts = load(DISTILGPT2), sweep_prompts(6, 40, NINE_RATES)
    peer = partial(repair_peers.cached_readouts, bridge(DISTILGPT2), *tokens(subject, prompts), 18)
    compare(
        "Readouts, distilgpt2, 6 × 9 corruptions",
        measured(partial(repair_readouts, reference="final"), subject, prompts, ["ld_a", "ld_b"]),
        {
            "`run_with_cache`": partial(peer, False),
            "`run_with_cache`, filtered": partial(peer, True),
        },
        TOLERANCES[DISTILGPT2],
    )
