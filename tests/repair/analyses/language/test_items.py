import pandas as pd
import pytest

from arithlens.repair.analyses.language.items import language_prompts
from arithlens.repair.data import task_files
from arithlens.settings.repair import LanguageTasks
from workspaces import HOME


@pytest.mark.slow
def test_each_filter_counts_what_it_drops(distilgpt2):
    items = pd.DataFrame(
        [
            ("The old dogs", "are"),
            ("The old dogs", "are"),
            ("Dogs", "are"),
            ("Where in Paris is it", "paris"),
            ("The longest word is", "antidisestablishmentarianism"),
            ("He said Rome and then", "Rome"),
        ],
        columns=["prefix", "target"],
    )
    settings = LanguageTasks(corruptions=["dropout"], examples=100, space="target")
    prompts, item_counts = language_prompts(items, "mine", distilgpt2.text, settings, 0)
    assert item_counts.set_index("fate").n.to_dict() == {
        "repeated": 1,
        "spans the join": 0,
        "several tokens": 2,
        "leaked in the prefix": 1,
        "short prefix": 1,
        "not needed": 0,
        "used": 1,
    }
    assert prompts[["clean", "target"]].drop_duplicates().to_numpy().tolist() == [
        ["The old dogs", " are"]
    ]
    literal, _ = language_prompts(
        items, "mine", distilgpt2.text, settings.model_copy(update={"space": "prompt"}), 0
    )
    assert (literal.corrupted.str.endswith("dogs ") & (literal.target == "are")).all()


@pytest.mark.slow
@pytest.mark.parametrize("task", ["agreement", "cloze"])
def test_the_shipped_tasks_fill_every_cell_evenly(distilgpt2, task):
    items = task_files.read_task(HOME / "examples" / f"{task}.csv")
    settings = LanguageTasks(corruptions=["dropout", "constant"], examples=90, space="target")
    prompts, _ = language_prompts(items, task, distilgpt2.text, settings, 0)
    assert prompts.groupby(["regime", "rate"]).size().tolist() == [15] * 6
    assert prompts["item"].is_unique


@pytest.mark.slow
def test_the_second_forms_keep_the_answer_in_view_and_name_the_other_number(distilgpt2):
    settings = LanguageTasks(corruptions=["dropout"], rates=[0, 99], examples=99, space="target")

    def prompts(task, prefix, target):
        items = pd.DataFrame({"prefix": [prefix], "target": [target]})
        return language_prompts(items, task, distilgpt2.text, settings, 0)[0]

    assert prompts("agreement-choice", "The old dogs", "have").foil.tolist() == [" has"] * 2
    cloze = prompts("cloze-context", "We saw <keep>Rome</keep> once. Where? Answer:", "Rome")
    assert cloze.corrupted[1] == "Rome Where? Answer:"
