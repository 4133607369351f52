"""Real models' answers, from a copy in the folder that ARITHLENS_ANSWERS names (why-wrong.md)."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from arithlens import explain_errors
from arithlens.diagnosis.command import explain_file
from arithlens.diagnosis.reading.answer_files import FileOptions

GPT35 = "20240125_gpt35_0301_answer_length_effects.csv"


def published(name):
    folder = os.environ.get("ARITHLENS_ANSWERS")
    if not folder or not (found := list(Path(folder).rglob(name))):
        pytest.skip(f"needs {name} under $ARITHLENS_ANSWERS")
    return found[0]


def explained(name, tmp_path):
    return explain_file(published(name), tmp_path / "page.html", FileOptions()).parts[0]


def is_right(table):
    return table.response.str.replace("[, ]", "", regex=True) == (table.num1 + table.num2).astype(
        str
    )


def test_gpt35_fails_in_the_fourth_digit_without_separators(tmp_path):
    part = explained(GPT35, tmp_path)
    assert part.counts == {"right": 2152, "wrong": 447, "no answer": 1, "unsupported": 0}
    assert part.found.explained >= 0.8
    assert part.found.causes.cause[:2].tolist() == ["wrong digit", "carry"]
    opening = (tmp_path / "page.html").read_text().partition("<h2>")[0]
    assert "fourth digit from the left" in opening and "operands with separators" in opening


def test_gpt35s_failures_are_predicted_on_new_problems():
    table = pd.read_csv(published(GPT35), dtype={"response": str})
    seen, new = table[table.problem_index % 2 == 0], table[table.problem_index % 2 == 1]
    found = explain_errors(seen.problem_msg, seen.response)
    assert roc_auc_score(~is_right(new), found.risk(new.problem_msg)) >= 0.9


@pytest.mark.parametrize("name", [GPT35, "20230502_gpt4_comma_effects.csv"])
def test_each_row_agrees_with_integer_arithmetic(tmp_path, name):
    table = pd.read_csv(published(name), dtype={"response": str})
    answers = explained(name, tmp_path).found.answers
    assert answers.truth.tolist() == (table.num1 + table.num2).tolist()
    assert (answers.status == "right").tolist() == is_right(table).tolist()


@pytest.mark.parametrize(("model", "failures"), [("llama-3.3-70b", 15), ("gemma-3-27b", 50)])
def test_chains_of_signed_terms_agree_with_their_own_scores(tmp_path, model, failures):
    results = json.loads(published(name := f"{model}-chain_sum.json").read_text())["results"]
    answers = explained(name, tmp_path).found.answers
    assert answers.truth.tolist() == [int(row["expected_answer"]) for row in results]
    assert (answers.status == "right").tolist() == [row["best_score"] == 1 for row in results]
    assert (answers.status != "right").sum() == failures
