"""The smoke study's outputs, and what happens when it is killed or run twice."""

import json

import pandas as pd
import pytest

from arithlens.jobs.locks import try_lock
from workspaces import SMOKE, Workspace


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


def test_geometry_and_table_1_have_both_selections_of_rows(results):
    scored = pd.read_parquet(results / "rows/adder-early/3x3/stratified.parquet")
    purity = pd.read_csv(results / "tables/addition_geometry.csv").query(
        "statistic == 'emitted_purity'"
    )
    # A sum of four digits has two interior ones.
    assert purity.set_index("selection").n.to_dict() == {
        "interior positions": 2 * scored.problem.nunique(),
        "paper": (scored.position == 1).sum(),
    }
    claims = pd.read_csv(results / "claims.csv").query("model == 'adder-early'").set_index("id")
    assert claims.readings[["A01", "A22", "A29", "A33"]].str.startswith("The paper's sel").all()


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
    [place] = record["ran_on"]
    assert place["precision"] == "float32"
    assert {"train_adder", "measure_repair/distilgpt2/zero"} <= set(place["jobs"])
    said = f"{place['device']}, in float32"
    assert f"On {said}" in (results / "logs/train_adder.log").read_text()
    assert said in (results / "report.html").read_text()


def test_a_run_killed_twice_resumes_and_ends_with_the_same_weights(tmp_path, results):
    """First the whole process group, then Snakemake alone. See also tests/whole_runs.py."""
    workspace, target = Workspace.checkout(tmp_path), "results/smoke/models/adder-converged"
    snapshot = "results/smoke/logs/train_adder.scratch/*/step-000{}.*"
    with workspace.started(target, *SMOKE) as run:
        workspace.wait_for(snapshot.format(150), run)
    with workspace.started(target, *SMOKE) as run:
        workspace.wait_for(snapshot.format(300), run)
        run.kill()
        run.wait()
        assert "Resuming from step" in workspace.run(target, *SMOKE).stdout
    weights = [root / target / "model.safetensors" for root in (tmp_path, results.parents[1])]
    assert weights[0].read_bytes() == weights[1].read_bytes()
    assert not list(tmp_path.glob("results/smoke/logs/*.scratch"))


def test_two_runs_cannot_share_a_folder(smoke, results):
    with try_lock(results / ".lock"):
        result = smoke.run("results/smoke/claims.csv", "--force", *SMOKE, check=False)
    assert "Another run is writing to results/smoke" in result.stdout
    assert (results / "claims.csv").exists()


def test_snakemakes_own_report_has_the_captions(smoke, tmp_path):
    smoke.run("--report", str(tmp_path / "report.html"), *SMOKE)
    assert "The dashed line is the fitted elbow" in (tmp_path / "report.html").read_text()


def test_every_verdict_with_a_value_has_its_sample_size(results):
    claims = pd.read_csv(results / "claims.csv")
    assert claims.n[claims.value.notna()].notna().all()
    assert claims.query("id == 'R01' and model == 'sequence'").n.item() == 24
