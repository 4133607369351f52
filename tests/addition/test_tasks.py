"""Subtraction and a user's file, from their jobs to their tables and titles."""

import re

import pandas as pd
import pytest

import tiny
from arithlens.addition.activations import Activations
from arithlens.addition.analyses.errors.pilot import recommendation
from arithlens.addition.extraction import trace_addition
from arithlens.addition.jobs import build_problems, read_problems
from arithlens.addition.model_jobs import extract_states
from arithlens.addition.scored_rows import load_rows
from arithlens.arithmetic.problems import operands_of
from arithlens.errors import InputError
from arithlens.io.storage import load_table
from arithlens.jobs.job import Job, Loading
from arithlens.models.subject import load_subject
from arithlens.plotting.canvas import subject_of
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import PAPER_PROMPT
from arithlens.spec.declarations import Table
from workspaces import HOME, Workspace

SPLIT = [0.4, 0.3, 0.3]
RELEASED = HOME / "tests/stored/format-1"


def job_in(folder, shape, tables=(), **inputs):
    outputs = {kind: folder / f"{kind}.parquet" for kind in ("natural", "stratified")}
    outputs = {table.name: folder / f"{table.name}.csv" for table in tables} or outputs
    declared = {table.name: (table.required_columns, table.all_columns) for table in tables}
    wildcards = {"model": "mine", "shape": shape}
    return Job(wildcards, outputs, declared, "cpu", 2048, folder / "scratch", "", inputs)


def read(folder, lines, count=1000):
    (file := folder / "own.csv").write_text("\n".join(["sum asked", *lines]))
    job = job_in(folder, "file-own")
    read_problems(job, file, "utf-8", {"problem": "sum asked"}, count, SPLIT, 0)
    return load_table(job.outputs["natural"])


def extract(folder, words, counts):
    model, job = tiny.save_model(folder / "model", "llama", words), job_in(folder, "file-own")
    storage = Storage(layers="all", components=["resid"], shard_problems=10)
    files = list(job.outputs.values())
    outputs = [folder / name for name in ("states", "rows.parquet", "stratified_rows.parquet")]
    extract_states(job, model, Loading(), files, counts, storage, PAPER_PROMPT, *outputs)
    return outputs


def saved(folder, shape, columns="", values=None, **inputs):
    job = job_in(folder, shape, [Table("t", f"model operands digits n {columns}")], **inputs)
    job.save_tables({"t": pd.DataFrame([{"n": 1} | (values or {})])})
    return load_table(job.outputs["t"])


def test_a_subtraction_task_draws_subtractions_of_both_kinds(tmp_path):
    job = job_in(tmp_path, "2x3-subtract")
    build_problems(job, "2x3-subtract", {"natural": 50, "stratified": 40}, 1, SPLIT, 0)
    for path in job.outputs.values():
        texts = load_table(path).expression
        assert texts.str.fullmatch(r"\d{3} - \d{3}").all()
        assert (operands_of(texts).sum(1) >= 0).all()


def test_a_files_repeats_count_once_and_its_reorderings_share_a_split(tmp_path):
    forward, backward = [f"{n} + 700" for n in range(1, 41)], [f"700+{n}" for n in range(1, 41)]
    table = read(tmp_path, [*forward, *backward, *forward])
    assert table.expression[:40].tolist() == forward
    assert table.split[:40].tolist() == table.split[40:].tolist()
    assert table.split.nunique() == 3


def test_a_file_is_cut_to_its_first_distinct_problems(tmp_path, capsys):
    table = read(tmp_path, ["9 - 2", "9 - 2", "5 - 0", "1 + 2 + 3", "4 + 4"], count=3)
    assert table.expression.tolist() == ["9 - 2", "5 + 0", "1 + 2 + 3"]
    assert "asked as + 0 (in 1 of them)" in capsys.readouterr().out


def test_a_files_rows_are_those_of_its_states_and_both_give_its_most_operands_and_digits(tmp_path):
    read(tmp_path, ["1 + 2", "1 + 2 + 3", "50000 - 7"])
    states, rows, stratified = extract(tmp_path, tiny.grouping_tokenizer(), {"natural": (1000, 0)})
    others = {"checkpoint": tmp_path / "model", "file": tmp_path / "own.csv", "list": [rows]}
    others["problems"] = tmp_path / "natural.parquet"
    for inputs in ({"states": states}, {"any_name": rows}):
        table = saved(tmp_path, "file-own", **others, **inputs)
        assert table.iloc[0].tolist() == ["mine", 3, 5, "file-own", 1]
    assert subject_of(table) == "mine, your problems (own)"
    assert saved(tmp_path, "file-own", **others)[["operands", "digits"]].isna().all(axis=None)

    assert load_rows(rows).equals(Activations(states / "natural").rows)
    assert load_rows(stratified).empty


def test_freely_merged_digits_are_refused_before_states_are_stored_for_other_analyses(tmp_path):
    read(tmp_path, ["1 + 2"])
    with pytest.raises(InputError, match=r"merges digits.*analyses: \[\]"):
        extract(tmp_path, tiny.tokenizer([("1", "2")]), {"natural": (1, 1)})
    assert not list(tmp_path.rglob("shard-*"))


@pytest.mark.parametrize(
    ("shape", "words"),
    [("2x5", "2 operands of 5 digits"), ("2x5-subtract", "subtraction of 5-digit numbers")],
)
def test_tables_and_titles_tell_tasks_of_one_size_apart(tmp_path, shape, words):
    table = saved(tmp_path, shape)
    assert table.iloc[0].tolist() == ["mine", 2, 5, shape, 1]
    assert subject_of(table) == f"mine, {words}"


def test_a_table_keeps_a_column_task_of_its_own(tmp_path):
    assert saved(tmp_path, "2x5", "task", {"task": "theirs"}).task.tolist() == ["theirs"]


def test_released_rows_have_width_one_and_the_adder_refuses_a_minus():
    assert set(Activations(RELEASED / "activations/adder/2x2/natural").rows.width) == {1}
    with pytest.raises(InputError, match="knows no minus, so it cannot read 53 - 17"):
        trace_addition(load_subject(RELEASED / "models/adder", device="cpu"), [[53, -17]])


def test_the_pilot_recommends_a_task_that_the_model_can_run():
    row = {"operands": 2, "digits": 6, "problems_for_200_errors": 900, "advice": "suitable"}
    advice = recommendation(pd.DataFrame([row]), "mine", "subtract", cuts_freely=True)
    assert "[{operands: 2, digits: 6, problems: 900, operation: subtract, analyses: []}]" in advice


def test_a_file_is_its_jobs_input_and_memory_follows_each_models_precision(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    workspace.overlay("problem\n1 + 2\n", "own.csv")
    models = {
        name: {"source": "org/model", "billions": 8, "precision": precision}
        for name, precision in {"half": "bfloat16", "single": "float32", "unset": None}.items()
    }
    overlay = {
        "compute": {"precision": "float64"},
        "models": models,
        "addition": {"tasks": {"default": [{"file": "own.csv"}]}},
    }
    # A dry run does not show a job's settings.
    shown = "".join(f"\nprint('loads {m}', loading('{m}')['precision'])" for m in models)
    workspace.overlay((tmp_path / "Snakefile").read_text() + shown + "\n", "Snakefile")
    targets = [f"results/default/activations/{name}/file-own" for name in models]
    targets.append("results/default/analyses/fit_errors/half/file-own/addition_accuracy.csv")
    output = workspace.run("-n", *targets, "--configfile", workspace.overlay(overlay)).stdout
    assert re.search(r"rule read_problems:\s+input: own.csv", output)
    assert re.search(r"rule fit_errors:\s+input: \S+/rows/half/file-own/natural.parquet\n", output)
    for name, precision, size in (
        ("half", "bfloat16", 2),
        ("single", "float32", 4),
        ("unset", "float64", 8),
    ):
        assert f"loads {name} {precision}" in output
        asked = re.search(rf"extract_states/{name}/file-own\.log.*?mem_mb=(\d+)", output, re.DOTALL)
        # The one problem adds a little.
        assert int(asked[1]) == pytest.approx(3000 + 1.5 * size * 8000, abs=10)
