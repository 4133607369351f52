"""Decoding that branches stays within its cache's budget, and writes what it would without one."""

import pandas as pd
import pytest
import torch

from arithlens.addition.analyses.correction.kept_notes import decode_with_notes
from arithlens.addition.decoding.loop import decode
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.models import budgets
from arithlens.models.cache import Prefix
from arithlens.settings.prompt import PAPER_PROMPT

PROBLEMS = natural_problems(2, 4, 4, 0).tolist()
# Each policy writes a digit of its own, or doubts the digits of some places.
POLICIES = {f"add {d}": lambda step, rows, d=d: (step.emitted[rows] + d) % 10 for d in range(10)}
POLICIES |= {
    f"at {k}": lambda step, rows, k=k: (step.emitted + (step.index % 3 == k))[rows] % 10
    for k in range(3)
}


def test_a_tokens_bytes_are_its_keys_and_values_in_every_layer():
    layers, rows, heads, length, width = 3, 5, 2, 7, 16
    keys = torch.zeros(rows, heads, length, width, dtype=torch.bfloat16)
    cache = Prefix(dict.fromkeys(range(layers), (keys, keys)), length)
    assert cache.token_bytes == layers * 2 * heads * width * 2


@pytest.mark.parametrize(("decoder", "weight"), [(decode, 1), (decode, 3), (decode_with_notes, 3)])
def test_policies_that_part_ways_keep_within_the_budget(digit_writer, monkeypatch, decoder, weight):
    form, cached, run_pass = SumFormat.of(digit_writer, PAPER_PROMPT), [], digit_writer.run

    def counted(ids, cache=None, **options):
        cached.append(len(ids) * cache.length)
        return run_pass(ids, cache, **options)

    def decoded(*groups):
        cached.clear()
        steps = pd.concat(
            s for group in groups for s in decoder(digit_writer, form, PROBLEMS, group)
        )
        return steps.sort_values(["policy", "problem", "index"], ignore_index=True), max(cached)

    [prompt] = form.encode([form.render(PROBLEMS[0])])
    token_bytes = digit_writer.prefix(digit_writer.tensor([prompt])).token_bytes
    monkeypatch.setattr(digit_writer, "run", counted)
    monkeypatch.setattr(digit_writer, "batch_tokens", 10**6)
    alone, _ = decoded(*({name: policy} for name, policy in POLICIES.items()))
    whole, unbounded = decoded(POLICIES)
    monkeypatch.setattr(digit_writer, "batch_tokens", run_tokens := len(PROBLEMS) * len(prompt))
    monkeypatch.setattr(budgets, "USUAL_TOKEN_BYTES", token_bytes / weight)
    in_parts, bounded = decoded(POLICIES)
    budget = budgets.CACHED_TOKENS * run_tokens / 2 / weight
    assert max(run_tokens, budget / 2) < bounded <= budget < unbounded
    pd.testing.assert_frame_equal(in_parts, alone)
    pd.testing.assert_frame_equal(whole, alone)
