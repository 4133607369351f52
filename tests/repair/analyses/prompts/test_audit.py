import pandas as pd
import pytest

import oracles
from arithlens.repair.analyses.prompts.audit import (
    NEAR_CHANCE,
    answer_table,
    counted_accuracy,
    is_near_chance,
    supported_elbows,
)
from arithlens.repair.analyses.prompts.preparation import user_prompts
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.repair.statistics.robustness import measure_of
from arithlens.settings.repair import PromptTask

ELBOWS = pd.DataFrame({"regime": ["dropout", "typos"], "elbow": 3, "over_correction": 0.5})
CHANGES = pd.DataFrame({"regime": ["dropout", "typos"] * 2, "n": 20, "unchanged": [20, 20, 19, 20]})


def measured(subject, **columns):
    rows = pd.DataFrame(columns).assign(line=lambda rows: rows.index + 2)
    prompts, _ = user_prompts(rows, "mine", subject, PromptTask(add_space=False), 0)
    return prompts, measure_prompts(subject, prompts, [1.0], answers=True)["outcomes"]


def test_each_answer_is_the_models_own_up_to_its_first_wrong_token(digit_writer):
    text = digit_writer.text
    greedy = text.decode(
        [token for token, _ in oracles.greedy(digit_writer, text.prompt("=1+2 is "), 4)]
    )
    targets = [greedy[:3], greedy[0] + "xx"]
    prompts, outcomes = measured(
        digit_writer, clean=["=1+2 is "] * 2, corrupted=["=1+2 is ", "-5"], target=targets
    )
    table = answer_table(outcomes).set_index(["rate", "line"])
    assert table.answer[0].tolist() == [greedy, greedy[:2]]
    # This model never stops writing digits, so the first answer runs on past its target.
    assert table.correct[0].tolist() == [False, False]
    # A spreadsheet would run the first as a formula.
    assert table.corrupted[100].tolist() == ["'=1+2 is ", "-5"]
    assert table.changed[100].tolist() == [False, True]
    assert counted_accuracy(outcomes, measure_of(prompts))[
        ["rate", "unchanged", "measure"]
    ].to_numpy().tolist() == [[0, 2, "accuracy"], [100, 1, "accuracy"]]


def test_without_a_target_the_measure_is_agreement(digit_writer):
    prompts, outcomes = measured(digit_writer, clean=["a"], corrupted=["b"], target="")
    assert measure_of(prompts) == "agreement"
    assert outcomes.expected[1] == outcomes.answer[0]


@pytest.mark.parametrize(
    ("right", "control", "near_chance"),
    [(0, None, True), (1, 0, True), (8, 0, False), (8, 7, True), (20, 10, False)],
)
def test_no_elbow_is_given_near_chance(right, control, near_chance):
    def outcomes(count):
        return pd.DataFrame(
            {"item": range(20), "rate": 0, "correct": [i < count for i in range(20)]}
        )

    assert (
        is_near_chance(outcomes(right), None if control is None else outcomes(control))
        == near_chance
    )
    [row] = supported_elbows(ELBOWS[:1], near_chance, CHANGES).itertuples()
    assert (pd.isna(row.elbow), row.note == NEAR_CHANCE) == (near_chance, near_chance)
    assert row.over_correction == 0.5


def test_no_elbow_is_given_for_a_regime_that_changed_no_prompt():
    table = supported_elbows(ELBOWS, False, CHANGES)
    assert table.elbow.fillna(-1).tolist() == [3, -1]
    assert table.note.tolist() == ["", "no elbow for typos, which changed no prompt"]
