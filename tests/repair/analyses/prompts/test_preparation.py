import pandas as pd
import pytest

from arithlens.errors import InputError
from arithlens.repair.analyses.prompts.preparation import user_prompts
from arithlens.settings.repair import PromptTask


@pytest.mark.slow
def test_users_rows_are_spaced_rejected_or_refused_by_line(distilgpt2):
    rows = pd.DataFrame(
        {
            "line": [2, 3, 4],
            "prefix": ["In Paris", "In Rome ", "The cat"],
            "target": [" we", "we", "s"],
        }
    )
    prompts, _ = user_prompts(rows, "mine", distilgpt2, PromptTask(), 0)
    assert (prompts.clean + "|" + prompts.target).unique().tolist() == [
        "In Paris| we",
        "In Rome| we",
        "The cat| s",
    ]
    prompts, item_counts = user_prompts(rows, "mine", distilgpt2, PromptTask(add_space=False), 0)
    assert (set(prompts["item"]), item_counts.lines[0]) == ({2, 3}, "4")
    with pytest.raises(InputError, match="line 3, has 1100 tokens"):
        user_prompts(rows.replace("In Rome ", "word " * 1100), "mine", distilgpt2, PromptTask(), 0)
    with pytest.raises(InputError, match="line 4: each <keep> needs"):
        user_prompts(rows.replace("The cat", "The <keep>cat"), "mine", distilgpt2, PromptTask(), 0)


def test_keep_tags_never_reach_the_model(digit_writer):
    tagged = "<keep>a</KEEP> b"
    rows = pd.DataFrame({"line": [2], "clean": tagged, "corrupted": tagged + "c", "target": tagged})
    prompts, _ = user_prompts(rows, "mine", digit_writer, PromptTask(), 0)
    assert prompts[["clean", "corrupted", "target"]].to_numpy().tolist() == [
        ["a b", "a b", " a b"],
        ["a b", "a bc", " a b"],
    ]
