"""The models and inputs that the benchmarks share."""

from typing import Any

import pandas as pd
import torch
from transformers import AutoModelForCausalLM

from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.cli import pinned
from arithlens.models.subject import Subject, load_subject
from arithlens.repair.data.corruption import corruption_sweep, zero
from arithlens.repair.data.sequence_prompts import sequence_prompts
from arithlens.repair.data.sequences import evaluation_sequences
from arithlens.settings.prompt import PAPER_PROMPT
from arithlens.settings.repair import Normal, Sequences

DISTILGPT2, PYTHIA = "distilbert/distilgpt2", "EleutherAI/pythia-70m"
SMOLLM, LARGER = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"


def stock(name: str, precision: str = "float32") -> Any:
    model = AutoModelForCausalLM.from_pretrained(name, revision=pinned(name), dtype=precision)
    return model.requires_grad_(False)


def load(name: str, precision: str = "float32") -> Subject:
    return load_subject(name, revision=pinned(name), device="cpu", precision=precision)


def sweep(sequences: int, terms: int, rates: range) -> pd.DataFrame:
    """Return distinct sequences with zeros at each rate."""
    start, step = Normal(mean=100, deviation=50), Normal(mean=2, deviation=1)
    settings = Sequences(
        families=["constant"], cap=360, start=start, step=step, lengths=[terms], sequences=20_000
    )
    drawn = evaluation_sequences(settings, 0).drop_duplicates(["start", "step"])[:sequences]
    assert len(drawn) == sequences
    return corruption_sweep(drawn, "zero", zero, rates, 360, 0)


def sweep_prompts(sequences: int, terms: int, rates: range) -> pd.DataFrame:
    return sequence_prompts(sweep(sequences, terms, rates), terminated=False)


def sums(
    count: int, name: str = SMOLLM, precision: str = "float32", digits: int = 3
) -> tuple[Subject, SumFormat, list[list[int]], torch.Tensor]:
    """Return a model, and problems of two operands with their tokens."""
    subject, problems = load(name, precision), natural_problems(2, digits, count, 0).tolist()
    form = SumFormat.of(subject, PAPER_PROMPT)
    return subject, form, problems, torch.tensor(form.encode([form.render(p) for p in problems]))
