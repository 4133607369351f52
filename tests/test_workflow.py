"""The smoke study's outputs, and exactly what each kind of change reruns."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from arithlens.report.publish import figure_table, publish
from arithlens.storage import load_arrays
from arithlens.workflow.devices import try_lock
from workspaces import HOME, SMOKE, Workspace, rules_of

LIBRARY = "workflow_scripts/arithlens"
REPORTING = {"draw_figure", "judge_claims", "write_report"}


def test_every_figure_and_table_of_both_papers_is_made(results):
    figures = [f"repair_fig{n:02}" for n in range(1, 16)] + [
        f"addition_fig{n:02}" for n in range(1, 23)
    ]
    for name in figures:
        assert all(
            (results / "figures" / f"{name}.{kind}").stat().st_size
            for kind in ("png", "pdf", "csv")
        )
    # The smoke study has no four-operand task, and that figure alone is an empty panel.
    blank = [
        name
        for name in figures
        if list(pd.read_csv(results / "figures" / f"{name}.csv")) == ["note"]
    ]
    assert blank == ["addition_fig17"]
    assert all(len(pd.read_csv(results / "tables" / f"addition_table{n}.csv")) for n in range(1, 7))


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("tables/repair_accuracy.csv", "model family regime rate n accuracy ci_low ci_high"),
        ("tables/addition_bathtub.csv", "model operands digits n sigma r2"),
        ("claims.csv", "id paper claim model paper_value value ci_low ci_high verdict"),
    ],
)
def test_tables_have_their_promised_columns(results, file, columns):
    assert set(columns.split()) <= set(pd.read_csv(results / file))


def test_the_two_ways_of_scoring_the_trained_model_agree(results):
    keys = ["family", "regime", "rate"]
    measured = pd.read_csv(results / "tables/repair_accuracy.csv").query("model == 'sequence'")
    scored = pd.read_csv(results / "tables/finetune_accuracy.csv").query("data == 'none'")
    assert measured.set_index(keys).accuracy.to_dict() == scored.set_index(keys).accuracy.to_dict()


def test_a_run_records_what_it_was_made_from(results):
    record = json.loads((results / "provenance.json").read_text())
    assert record["config"]["sequence"]["terms"] == 12
    assert len(record["models"]["distilgpt2"]["version"]) == 40
    assert record["packages"]["nnsight"].startswith("0.8")


def test_a_second_run_and_touched_files_do_nothing(smoke):
    assert smoke.planned(*SMOKE) == []
    for path in smoke.folder.rglob("*"):
        if path.is_file() and not {"results", ".snakemake"} & set(path.parts):
            path.touch()
    assert smoke.planned(*SMOKE) == []


def test_the_same_settings_written_another_way_do_nothing(smoke):
    overlay = smoke.overlay(
        "adder:\n  optimiser: {learning_rate: 3e-3, batch: '60'}\ncompute: {batch_tokens: 512}\n"
    )
    assert smoke.planned(*SMOKE, overlay, "--config", "sequence={commas: false}") == [
        "write_report"
    ]


def test_editing_a_figure_redraws_it_alone(smoke):
    with smoke.edited(f"{LIBRARY}/figures/finetuning.py", "τ50 (% corrupted)", "τ50"):
        assert smoke.planned(*SMOKE) == ["draw_figure/repair_fig07", "write_report"]


def test_editing_an_analysis_reruns_it_and_what_follows(smoke):
    with smoke.edited(f"{LIBRARY}/repair/depth.py", "1e-20", "1e-19"):
        rules = set(rules_of(smoke.planned(*SMOKE)))
    summaries = {"summarise_repair", "gather_repair", "summarise_language", "gather_language"}
    assert rules == summaries | REPORTING


def test_editing_one_network_retrains_it_alone(smoke):
    with smoke.edited(
        f"{LIBRARY}/addition/adder_training.py", "FINAL_RATE = 0.02", "FINAL_RATE = 0.03"
    ):
        rules = rules_of(smoke.planned(*SMOKE))
    assert "train_adder" in rules
    assert not {"train_sequence", "measure_repair"} & set(rules)


def test_adding_a_model_runs_only_its_jobs(smoke):
    jobs = smoke.planned(
        *SMOKE, smoke.overlay({"repair": {"models": ["sequence", "distilgpt2", "pythia-70m"]}})
    )
    shared = [job for job in jobs if "pythia-70m" not in job]
    assert shared == ["draw_figure/repair_fig08", "gather_repair", "judge_claims", "write_report"]
    assert "measure_repair/pythia-70m/zero" in jobs


def test_a_killed_run_resumes_and_ends_with_the_same_weights(tmp_path, results):
    workspace, target = Workspace.checkout(tmp_path), "results/smoke/models/adder-converged"
    command = [sys.executable, "-m", "snakemake", target, *SMOKE, "--cores", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL
    ) as run:
        while not list(tmp_path.glob("results/smoke/logs/train_adder.scratch/*/step-000300.*")):
            assert run.poll() is None
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    assert "Resuming from step" in workspace.run(target, *SMOKE).stdout
    weights = [
        load_arrays(root / target / "model.safetensors") for root in (tmp_path, results.parents[1])
    ]
    np.testing.assert_equal(*weights)
    assert not list(tmp_path.glob("results/smoke/logs/*.scratch"))


def test_two_runs_cannot_share_a_folder(smoke, results):
    with try_lock(results / ".lock"):
        result = smoke.run("results/smoke/claims.csv", "--force", *SMOKE, check=False)
    assert "Another run is writing to results/smoke" in result.stdout
    assert (results / "claims.csv").exists()


def test_snakemakes_own_report_has_the_captions(smoke, tmp_path):
    smoke.run("--report", str(tmp_path / "report.html"), *SMOKE)
    assert "The dashed line is the fitted elbow" in (tmp_path / "report.html").read_text()


def test_publishing_copies_the_run_and_fills_the_docs(results, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").write_text("a\n<!-- verdicts -->\nstale\n<!-- /verdicts -->\nb\n")
    (tmp_path / "docs/outputs.md").write_text("")
    publish(results, tmp_path)
    assert (tmp_path / "results/reference/claims.csv").read_text() == (
        results / "claims.csv"
    ).read_text()
    assert "| addition |" in (tmp_path / "README.md").read_text()
    assert "stale" not in (tmp_path / "README.md").read_text()
    assert figure_table() in (HOME / "docs/outputs.md").read_text()
