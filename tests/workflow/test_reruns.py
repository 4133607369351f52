"""Exactly what each kind of change reruns in the smoke study."""

import re

import pytest

from workspaces import SMOKE, rules_of

LIBRARY = "workflow_scripts/arithlens"
REPORTING = {"draw_figure", "judge_claims", "write_report"}


def test_a_second_run_and_touched_files_do_nothing(smoke):
    assert smoke.planned(*SMOKE) == []
    for path in smoke.folder.rglob("*"):
        if path.is_file() and not {"results", ".snakemake"} & set(path.parts):
            path.touch()
    assert smoke.planned(*SMOKE) == []


def test_the_same_settings_written_another_way_do_nothing(smoke):
    overlay = smoke.overlay(
        "adder:\n  optimiser: {learning_rate: 3e-3, batch: '60'}\n"
        "compute: {batch_tokens: 512, device: cpu}\n"
    )
    assert smoke.planned(*SMOKE, overlay, "--config", "sequence={commas: false}") == [
        "write_report"
    ]


def test_editing_a_figure_redraws_it_alone(smoke):
    with smoke.edited(
        f"{LIBRARY}/repair/analyses/finetuning/figures.py", "τ50 (% corrupted)", "τ50"
    ):
        assert smoke.planned(*SMOKE) == ["draw_figure/repair_fig07", "write_report"]


def test_a_title_redraws_its_figure_and_a_name_its_models_figures(smoke):
    title = smoke.overlay({"figures": {"titles": {"addition_fig05": "Mine"}}})
    assert smoke.planned(*SMOKE, title) == ["draw_figure/addition_fig05", "write_report"]
    jobs = smoke.planned(*SMOKE, smoke.overlay({"figures": {"names": {"adder-converged": "Done"}}}))
    assert "draw_figure/addition_fig05_adder-converged" in jobs
    assert not [job for job in jobs if re.search("repair_|language_|adder-early|fig05$", job)]


def test_editing_an_analysis_reruns_it_and_what_follows(smoke):
    with smoke.edited(f"{LIBRARY}/repair/statistics/layer_curves.py", "1e-20", "1e-19"):
        rules = set(rules_of(smoke.planned(*SMOKE)))
    assert rules == {"summarise_depth", "gather_table"} | REPORTING


def test_editing_one_network_retrains_it_alone(smoke):
    with smoke.edited(
        f"{LIBRARY}/addition/task/adder_training.py", "FINAL_RATE = 0.02", "FINAL_RATE = 0.03"
    ):
        rules = rules_of(smoke.planned(*SMOKE))
    assert "train_adder" in rules
    assert not {"train_sequence", "measure_repair"} & set(rules)


def test_adding_a_model_runs_only_its_jobs(smoke):
    jobs = smoke.planned(
        *SMOKE, smoke.overlay({"repair": {"models": ["sequence", "distilgpt2", "pythia-70m"]}})
    )
    shared = [job for job in jobs if not re.search("pythia-70m|gather_table/repair_", job)]
    of_all_models = ["draw_figure/repair_fig08", "draw_figure/repair_steps"]
    assert shared == [*of_all_models, "judge_claims", "write_report"]
    assert "measure_repair/pythia-70m/zero" in jobs


def test_a_new_seed_runs_all_that_follows_from_its_networks_and_reruns_no_other(smoke):
    jobs = smoke.planned(*SMOKE, "--config", "seeds=[0, 7]")
    assert {job for job in jobs if "-seed-7" not in job and "gather_table" not in job} == {
        "judge_claims",
        "write_report",
    }
    first = set(rules_of(smoke.planned(*SMOKE, "--forceall")))
    of_no_network = {"fetch_model", "read_example", "build_sequences", "score_baselines"}
    of_no_network |= {"measure_language", "summarise_language"}
    of_no_network |= {"predict_failures", "tune_adapter", "compare_adapters"}
    of_no_network |= {"train_masked_adder", "compare_masks"}
    for_figures = {
        "draw_figure",
        "animate_layers",
        "follow_adder_training",
        "follow_sequence_training",
    }
    later = {rule.removesuffix("-seed-7") for rule in rules_of(jobs)}
    assert first - later == of_no_network | for_figures


def test_a_part_of_one_seed_trains_no_other_for_its_untrained_twins(smoke):
    part = smoke.overlay({"name": "seventh", "seeds": [7], "repair": {"untrained": ["sequence"]}})
    jobs = smoke.planned("tables", *SMOKE, part)
    trained = {rule for rule in rules_of(jobs) if rule.startswith("train_")}
    assert trained == {"train_adder-seed-7", "train_sequence-seed-7", "train_masked_adder"}
    assert "measure_repair/sequence-untrained/zero" in jobs


def test_editing_a_method_of_subject_reruns_only_the_jobs_that_call_it(smoke):
    with smoke.edited(f"{LIBRARY}/models/subject.py", "grad(logit.sum(),", "grad(logit.mean(),"):
        rules = set(rules_of(smoke.planned(*SMOKE)))
    summaries = {f"summarise_{name}" for name in ("repair", "depth", "curvature", "language")}
    assert rules == {"measure_repair", "measure_language", "gather_table"} | summaries | REPORTING


@pytest.mark.parametrize(
    ("file", "job"),
    [
        ("analyses/fit_errors/adder-early/3x3/addition_rivals.csv", "fit_errors/adder-early/3x3"),
        ("tables/addition_rivals.csv", "gather_table/addition_rivals"),
    ],
)
def test_a_deleted_table_is_rebuilt(smoke, results, tmp_path, file, job):
    (results / file).rename(tmp_path / "away")
    try:
        assert job in smoke.planned(*SMOKE)
    finally:
        (tmp_path / "away").rename(results / file)


def test_an_empty_section_switches_on_what_an_earlier_null_left_off(smoke):
    def rules(*layers):
        files = [smoke.overlay(layer, f"{number}.yaml") for number, layer in enumerate(layers)]
        return set(rules_of(smoke.planned(*SMOKE, *files)))

    off, on = {"emergence": None}, {"emergence": {}, "repair": {"other_step": {}}}
    assert {"train_masked_adder", "measure_other_step"} <= rules(off, on)
    assert "train_masked_adder" not in rules(on, off)
