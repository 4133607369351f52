"""What ten times the examples cost in each kind of model job. The smaller size fills a batch."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from addition_pairs import corrected_digits
from arithlens.addition.shards import extract_shards
from arithlens.arithmetic.problems import problem_table
from arithlens.models.interventions.attribution import attribute
from arithlens.models.interventions.patching import patch
from arithlens.models.interventions.subspaces import learn_subspace
from arithlens.repair.data.sequence_prompts import SweepScorer
from arithlens.repair.linearity import ALPHAS
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import PAPER_PROMPT
from inputs import load, sums, sweep, sweep_prompts
from patching_pairs import of_one_length, sum_pairs
from subspace_pairs import LAYER, carry_interchanges
from timing import Work, costs

SEQUENCES, SUMS, PAIRS, ATTRIBUTED, INTERCHANGED = 25, 29, 32, 4, 64
RATES = range(0, 100, 50)


def _report(name: str, examples: int, work: Callable[[int], Work]) -> None:
    few = work(examples)

    def ten_in_a_row() -> None:
        """Run as long as the large run, since a short one slips between a machine's stalls."""
        for _ in range(10):
            few()

    few()
    [small] = costs([few])
    repeated, large = costs([ten_in_a_row, work(10 * examples)])
    seconds = repeated.seconds / 10
    print(
        f"| {name}, {examples} to {10 * examples} | {seconds:.2f} to {large.seconds:.2f} s "
        f"| {large.seconds / seconds:.1f} times "
        f"| {small.megabytes:.0f} to {large.megabytes:.0f} MB |",
        flush=True,
    )


def _repair() -> None:
    subject = load("EleutherAI/pythia-14m")

    def measure(count: int) -> Work:
        return partial(measure_prompts, subject, sweep_prompts(count, 40, RATES), ALPHAS)

    def score(count: int) -> Work:
        return partial(SweepScorer(subject.text, sweep(count, 40, RATES)).outcomes, subject)

    _report("Measuring, Pythia-14M, sequences", SEQUENCES, measure)
    _report("Scoring, Pythia-14M, sequences", SEQUENCES, score)


def _addition() -> None:
    subject, form, problems, _ = sums(10 * SUMS)
    storage = Storage(layers="all", components=["resid", "attention", "mlp"], shard_problems=SUMS)
    correct = corrected_digits(subject, form)

    def extract(count: int) -> None:
        table = problem_table(np.array(problems[:count]), [0.6, 0.2, 0.2], 0)
        with tempfile.TemporaryDirectory() as folder:
            extract_shards(subject, table, count, storage, PAPER_PROMPT, Path(folder))

    _report("Extraction, SmolLM2, sums", SUMS, lambda count: partial(extract, count))
    _report("Decoding, SmolLM2, sums", SUMS, lambda count: partial(correct, problems[:count]))


def _patching() -> None:
    subject, drawn = sum_pairs(20 * PAIRS)
    late = range(subject.layers - 3, subject.layers)

    def work(count: int) -> Work:
        return partial(patch, subject, *of_one_length(subject, drawn, count), "head", layers=late)

    _report("Patching the last three layers' heads, SmolLM2, pairs", PAIRS, work)


def _gradients() -> None:
    subject, drawn = sum_pairs(30 * ATTRIBUTED)

    def attributing(count: int) -> Work:
        return partial(attribute, subject, *of_one_length(subject, drawn, count))

    def learning(count: int) -> Work:
        options: dict[str, Any] = {"steps": count // 8, "held_out": np.arange(count) % 2 == 1}
        return partial(learn_subspace, subject, *carry_interchanges(count), LAYER, **options)

    _report("Attributing every head at every position, SmolLM2, pairs", ATTRIBUTED, attributing)
    _report("Learning a subspace, SmolLM2, pairs", INTERCHANGED, learning)


def scaling() -> None:
    _repair()
    _addition()
    _patching()
    _gradients()
