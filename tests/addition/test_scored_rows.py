"""Written answers enter the study as scored rows, with no model and no states."""

import pandas as pd
import pytest

from answering import POTENTIAL, answer_all, draw_problems, perceiver
from arithlens.addition.analyses.errors import ANALYSIS
from arithlens.addition.scored_rows import COLUMNS, load_rows, save_rows
from arithlens.arithmetic.problems import expression, operands_of, problem_table
from arithlens.diagnosis.carry_errors import answer_rows
from arithlens.diagnosis.explanation import explain_errors
from arithlens.diagnosis.findings import find
from arithlens.diagnosis.scoring import fit_row
from arithlens.errors import InputError
from arithlens.io.storage import load_notes, load_table, save_noted_table, save_table
from arithlens.jobs.job import Job
from arithlens.jobs.runner import perform
from workspaces import HOME

# The widest problem has no answer, and so no row.
PROBLEMS = [[1234567, 1, 2], *draw_problems(300, 2, 5)]
ANSWERS = [None, *map(int, answer_all(PROBLEMS[1:], perceiver(POTENTIAL, 0.15)))]


@pytest.fixture
def path(tmp_path):
    rows = answer_rows(operands_of(map(expression, PROBLEMS)), ANSWERS)
    problems = problem_table(PROBLEMS, [0.6, 0.2, 0.2], 0)
    save_rows(tmp_path / "natural.parquet", rows.filter(COLUMNS), problems)
    return tmp_path / "natural.parquet"


def test_rows_of_written_answers_go_through_fit_errors(path, tmp_path):
    declared = ANALYSIS.jobs[0].tables
    outputs = {table.name: tmp_path / f"{table.name}.csv" for table in declared}
    columns = {table.name: (table.required_columns, table.all_columns) for table in declared}
    wildcards, inputs = {"model": "logged", "shape": "file-log"}, {"natural_rows": path}
    job = Job(wildcards, outputs, columns, "cpu", 1, tmp_path, "", inputs)
    perform("arithlens.addition.analyses.errors.jobs:fit_errors", job, {})
    tables = {name: load_table(file) for name, file in outputs.items()}

    assert [name for name, table in tables.items() if table.empty] == []
    accuracy, fit = tables["addition_accuracy"].iloc[0], tables["addition_bathtub"].iloc[0]
    assert accuracy[:5].tolist() == ["logged", 3, 7, "file-log", 300]
    right = sum(sum(problem) == answer for problem, answer in zip(PROBLEMS, ANSWERS, strict=True))
    assert accuracy.whole_sums == pytest.approx(right / 300, abs=1e-5)
    explained = explain_errors(PROBLEMS, ANSWERS)
    assert fit.sigma == pytest.approx(fit_row(explained.rows)["sigma"], rel=1e-5)
    operands = operands_of(map(expression, PROBLEMS))[explained.rows.problem]
    assert tables["addition_accounts"].log_likelihood.tolist() == pytest.approx(
        find(explained.rows, operands)["addition_accounts"].log_likelihood.tolist(), rel=1e-5
    )


def test_the_file_has_the_columns_and_the_notes_that_the_docs_give(path):
    section = (HOME / "docs/outputs.md").read_text().split("## Scored rows")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    documented = {name.strip(" `") for cell in cells for name in cell.split(",")}
    assert documented - {"margin"} == set(load_rows(path)) == set(COLUMNS)
    assert pd.read_parquet(path).attrs == {"format": 1, "operands": 3, "digits": 7}
    assert load_notes(path) == {"operands": 3, "digits": 7}


def test_another_format_or_a_missing_column_is_refused(path):
    rows = load_rows(path)
    save_noted_table(path, rows, format=2)
    with pytest.raises(InputError, match="has format 2"):
        load_rows(path)
    save_noted_table(path, rows.drop(columns=["carry", "error"]))
    with pytest.raises(InputError, match="lacks the columns carry, error"):
        load_rows(path)
    save_table(path, pd.DataFrame(rows.to_dict("list")))
    with pytest.raises(InputError, match="has format None"):
        load_rows(path)
