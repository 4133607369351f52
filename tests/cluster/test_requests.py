"""What a dry run with the SLURM profile submits together, and what each job asks for."""

import os
import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import tiny
from arithlens.doctor.costs import Costs, network_sizes
from arithlens.doctor.reference_jobs import job_named, shipped_sizes
from arithlens.models.loading.sources import locate
from arithlens.publishing.reference import Reference
from arithlens.settings.study import validate
from arithlens.spec.catalogue import included_by
from workspaces import HOME, Workspace, study

PAPER = ["-n", "--profile", "profiles/slurm", "--configfile", "presets/paper.yaml"]


def submissions_of(output):
    """Lists of jobs, each a dict of its fields. The jobs of a group are indented."""
    submissions = []
    entry = r"Group job|^( *)(?:local)?rule \w+:\n((?: +\w+: .*\n)+)"
    for match in re.finditer(entry, output, re.MULTILINE):
        if not match[1]:
            submissions.append([])
        if match[2]:
            submissions[-1].append(dict(re.findall(r"(\w+): (.*)\n", match[2])))
    return submissions


def requests_of(output):
    """Megabytes and minutes, by job."""
    return {
        job["log"].partition("/logs/")[2].removesuffix(".log"): tuple(
            int(re.search(rf"\b{name}=(\d+)", job["resources"])[1])
            for name in ("mem_mb", "runtime")
        )
        for jobs in submissions_of(output)
        for job in jobs
        if "log" in job
    }


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace.checkout(tmp_path_factory.mktemp("cluster"))


@pytest.fixture(scope="module")
def paper(workspace):
    return workspace.run(*PAPER).stdout


def test_no_job_or_group_waits_for_a_model_that_it_does_not_need(paper):
    submissions = submissions_of(paper)
    jobs = [job for submission in submissions for job in submission]
    assert len(jobs) == int(re.search(r"^total +(\d+)", paper, re.MULTILINE)[1])
    makers = {file: job for job in jobs for file in job.get("output", "").split(", ") if file}

    @cache
    def models_behind(files):
        made = [file for file in files.split(", ") if file in makers]
        models = {Path(file).name for file in made if file.startswith("results/paper/models/")}
        return frozenset(models.union(*(models_behind(makers[f].get("input", "")) for f in made)))

    needs = [[models_behind(job.get("input", "")) for job in group] for group in submissions]
    assert all(len(set(group)) == 1 for group in needs)
    paper_study = study("paper")
    models = {*paper_study.addition.models, *paper_study.repair.models, "gpt-neo-1.3b"}
    assert set().union(*(group[0] for group in needs)) == models


def test_figures_of_the_same_jobs_still_share_a_submission(paper):
    groups = [" ".join(job.get("log", "") for job in jobs) for jobs in submissions_of(paper)]
    [shared] = [logs for logs in groups if "/addition_fig02.log" in logs]
    assert shared.count("draw_figure") > 1


def test_a_larger_sample_asks_for_more_memory_and_time(workspace, paper):
    task = {"operands": 3, "digits": 10, "problems": 100_000, "stratified": 100_000}
    larger = {
        "repair": {"trained": {"sequences": 50_000}},
        "sequence": {"sequences": 400_000, "optimiser": {"steps": 160_000}},
        "language": {"examples": 100_000},
        "addition": {
            "tasks": {"qwen3-4b": [task | {"layer_problems": 3500}]},
            "pairs": {"problems": 1200},
        },
    }
    before = requests_of(paper)
    after = requests_of(workspace.run(*PAPER, workspace.overlay(larger)).stdout)
    follows = (
        r"/qwen3-4b/3x10|/trained|_sequence(?!s)|finetun|/gpt-neo-1.3b/|(?<!run_trials)/sequence"
    )
    grown = [job for job in before if re.search(follows, job) and not job.startswith(("dr", "ga"))]
    assert len({job.split("/")[0] for job in grown}) > 20
    for job in grown:
        assert after[job][0] > before[job][0] and after[job][1] > before[job][1], job
    assert after["fit_errors/qwen3-8b/3x12"] == before["fit_errors/qwen3-8b/3x12"]


def test_a_retry_raises_memory_and_runtime(workspace, paper):
    first = requests_of(paper)
    third = requests_of(workspace.run(*PAPER, "--attempt", "3").stdout)
    assert third == {job: (3 * memory, 3 * minutes) for job, (memory, minutes) in first.items()}


def test_a_fetched_models_files_size_its_requests_whatever_its_entry_says(workspace):
    folder = tiny.save_model(workspace.folder / "large", "llama")
    locate(str(folder)).save(workspace.folder / "results/paper/models/mine")
    # A sparse file of 100 million float32 weights.
    os.truncate(folder / "model.safetensors", 4 * 10**8)
    config = workspace.overlay({"models": {"mine": {"source": "large", "billions": 0.001}}})
    output = workspace.run("results/paper/pilot/mine.csv", *PAPER, config).stdout
    assert requests_of(output)["run_pilot/mine"][0] > 3000 + 400


def test_the_estimates_cover_the_references_peaks():
    """The bare process is given little, so that the sample's share is what is tested."""
    folder = HOME / "results/reference"
    runs = Reference.read(folder, included_by(HOME / "Snakefile")).runs
    configs = {run: validate(record["config"]) for run, record in runs.items()}
    jobs = pd.read_csv(folder / "jobs.csv", dtype={"run": str})
    rules = "summarise_(?!language)|build_|score_|fit_errors|map_|probe_(final|lens)|compare_untr"
    jobs = jobs[[bool(re.match(rules, job)) for job in jobs.job]]
    assert len(jobs) > 100
    for name, megabytes, run in zip(jobs.job, jobs.megabytes, jobs.run, strict=True):
        job = job_named(name, configs[run])
        costs = Costs(configs[run], shipped_sizes() | network_sizes(configs[run]), {}, False)
        # torch and UMAP take the most to import.
        heavy = {"score_finetuned": 700, "probe_final": 700, "map_geometry": 700, "map_layers": 750}
        process = heavy.get(job.rule, 300)
        assert megabytes < process + 2 * costs.sample_bytes(job) / 1e6, name
