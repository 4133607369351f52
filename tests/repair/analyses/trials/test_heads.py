import numpy as np
import pandas as pd
import pytest

import oracles
from arithlens.models.interventions.patching import patch
from arithlens.models.interventions.reading import read_attention
from arithlens.repair.analyses.trials.design import trial_table
from arithlens.repair.analyses.trials.heads import attention_table, rescuing_heads
from arithlens.repair.analyses.trials.scoring import right_answers
from arithlens.repair.data.corruption import zero
from arithlens.repair.data.sequence_prompts import render

UP = np.arange(41, 51)
SEQUENCES = pd.DataFrame(
    [
        {
            "item": 0,
            "family": "constant",
            "clean": UP,
            "target": 51,
            "alternative": 100 - UP,
            "alternative_target": 49,
        },
        {
            "item": 0,
            "family": "subtract",
            "clean": 120 - UP,
            "target": 69,
            "alternative": UP + 20,
            "alternative_target": 71,
        },
    ]
)
TRIALS = trial_table(SEQUENCES, "zero", zero, 360, 0)


@pytest.mark.slow
@pytest.mark.parametrize("terminated", [False, True])
def test_trials_that_share_a_prefix_score_as_they_do_alone(distilgpt2, terminated):
    trials, expected = TRIALS[::5], []
    for row in trials.itertuples():
        prompt, target = distilgpt2.text.encode(
            [render(row.shown), f" {row.target}," if terminated else f" {row.target}"]
        )
        written = [token for token, _ in oracles.greedy(distilgpt2, prompt, len(target))]
        expected.append(written == list(target))
    assert 0 < sum(expected) < len(expected)
    assert right_answers(distilgpt2, trials, terminated).tolist() == expected


@pytest.mark.slow
def test_a_heads_rescue_is_its_patch_from_a_trial_into_its_counterfactual(distilgpt2):
    trials = TRIALS[TRIALS.family == "constant"]
    donor, base = ([*terms[:-2], 0, 50] for terms in (UP, 100 - UP))
    expected = patch(distilgpt2, [render(base)], [render(donor)], [(" 49", " 51")], "head")
    found = rescuing_heads(distilgpt2, trials).recovered
    assert found.tolist() == pytest.approx(expected.recovered.tolist(), abs=1e-3)


@pytest.mark.slow
def test_attention_is_summed_over_a_term_and_its_comma(distilgpt2):
    clean, shown = np.array([5, 6, 7, 8, 9]), np.array([0, 6, 0, 8, 9])
    table = attention_table(distilgpt2, pd.DataFrame({"clean": [clean], "shown": [shown]}))
    before, after = (
        weights[:, :, -1].reshape(-1, 10)
        for weights in read_attention(distilgpt2, [render(clean), render(shown)])
    )
    assert table.to_corrupted.tolist() == pytest.approx(after[:, 4:6].sum(1), abs=1e-5)
    assert table.to_surviving.tolist() == pytest.approx(after[:, [2, 3, 6, 7]].sum(1), abs=1e-5)
    assert table.avoidance.tolist() == pytest.approx((before - after)[:, 4:6].sum(1), abs=1e-5)
