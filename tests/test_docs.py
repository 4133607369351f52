"""The docs' own commands, run from an installed wheel on tiny random-weight models."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pandas as pd
import peft
import pytest
import torch
import yaml
from transformers import AutoModelForCausalLM, AutoTokenizer

import arithlens as al
import tiny
from arithlens.addition.activations import Activations, load_states
from arithlens.arithmetic.problems import natural_problems
from arithlens.cli import pinned
from arithlens.io.storage import load_arrays
from arithlens.publishing.rebuild import drawing_of
from arithlens.spec.catalogue import included_by
from arithlens.spec.plan import Plan
from hub import DISTILGPT2
from workspaces import HOME, SMOKE, Workspace, code_blocks, fork_server, jobs_of, rules_of, study

pytestmark = pytest.mark.slow
PAGES = [HOME / "README.md", HOME / "results/reference/README.md", *sorted(HOME.glob("docs/*.md"))]


class Installed(Workspace):
    """A folder outside any checkout, whose `./run` is the installed `arithlens run`."""

    def __init__(self, folder, package, preloaded):
        super().__init__(folder)
        self.environment = os.environ | preloaded
        self.environment["PYTHONPATH"] += f"{os.pathsep}{package}"
        programs = [package / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        self.environment["PATH"] = os.pathsep.join(map(str, programs))
        self.overlay('#!/bin/sh\nexec arithlens run "$@"\n', "run")
        (folder / "run").chmod(0o755)

    def shell(self, command, check=True):
        result = subprocess.run(
            ["bash", "-ec", command],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert result.returncode == 0 or not check, result.stdout[-6000:]
        return result

    def run(self, *arguments, check=True):
        return self.shell(shlex.join(["./run", *arguments]), check)

    def follow(self, page, replacements=None):
        """Save each block that follows a line ending in `name`: and run every other one."""
        text, ran = (HOME / page).read_text(), []
        for old, new in (replacements or {}).items():
            text = text.replace(old, new)
        for name, language, block in re.findall(
            r"(?:`([\w./]+)`:\n\n)?^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL
        ):
            if name:
                self.overlay(block, name)
            else:
                ran.append(
                    self.shell(
                        block if language == "bash" else shlex.join(["python", "-c", block])
                    ).stdout
                )
        return ran


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, HOME],
        check=True,
    )
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--no-index",
            "--target",
            folder / "site",
            *folder.glob("*.whl"),
        ],
        check=True,
    )
    return folder / "site"


@pytest.fixture(scope="module")
def preloaded():
    with fork_server() as environment:
        yield environment


@pytest.fixture(scope="module")
def own(tmp_path_factory, package, preloaded):
    """A study folder at the smoke study's sizes, with the models that the docs name."""
    workspace = Installed(tmp_path_factory.mktemp("own"), package, preloaded)
    workspace.shell("arithlens init")
    config = yaml.safe_load((workspace.folder / "presets/smoke.yaml").read_text()) | {
        "name": "default"
    }
    config["addition"]["tasks"]["default"] = [
        {"operands": 2, "digits": 3, "problems": 60, "stratified": 38, "layer_problems": 30}
    ]
    config["addition"]["pilot"] = {"problems": 8}
    # The check would import torch once more for each run. tests/doctor and the smoke study have it.
    config["compute"] = {"check": False}
    config["carry"] = config["emergence"] = None
    workspace.overlay(config, "config.yaml")

    models = workspace.folder / "checkpoints"
    tiny.save_model(models / "my-model", "qwen3", writes_digits=True)
    for step in (20, 40):
        model = AutoModelForCausalLM.from_pretrained(models / "my-model")
        model.lm_head.weight.data *= step
        model.save_pretrained(models / "my-model" / f"checkpoint-{step}")
    tiny.save_model(models / "base", "gemma3-multimodal")
    merging = AutoTokenizer.from_pretrained(DISTILGPT2, revision=pinned(DISTILGPT2))
    tiny.save_model(models / "neo", "gpt-neo", merging)
    torch.manual_seed(0)
    adapter = peft.LoraConfig(target_modules=["q_proj", "down_proj"], init_lora_weights=False)
    peft.get_peft_model(
        AutoModelForCausalLM.from_pretrained(models / "base"), adapter
    ).save_pretrained(models / "my-adapter")
    return workspace


def test_init_never_overwrites(own):
    before = (own.folder / "config.yaml").read_text()
    assert "already here" in own.shell("arithlens init", check=False).stdout
    assert (own.folder / "config.yaml").read_text() == before


def test_auditing_your_model(own):
    smaller = {
        "HuggingFaceTB/SmolLM2-135M-Instruct": "checkpoints/my-model",
        "digits: 4, problems: 600, layer_problems: 200": (
            "digits: 3, problems: 60, stratified: 38, analyses: [geometry, correction]"
        ),
    }
    quick, beside, steps, pilot, full, probe = own.follow("docs/your-model.md", smaller)
    results = own.folder / "results"
    assert {job for job in jobs_of(quick) if not re.match("draw|gather|judge|write", job)} == {
        "fetch_model/mine",
        *(f"{rule}/mine/2x4" for rule in ("build_problems", "extract_states", "fit_errors")),
    }
    opening = (results / "quick/audit/mine/report.html").read_text().partition('id="verdicts"')[0]
    assert re.search("mine answered .* of 1,000 problems .* Correction was not tested", opening)
    assert "extract_states/mine/2x4" not in jobs_of(beside)
    assert pd.read_csv(results / "quick/tables/addition_accuracy.csv").model.tolist() == [
        "mine",
        "base",
    ]
    assert "mostly wrong on every shape" in pilot
    assert {"extract_states/mine/2x3", "map_geometry/mine/2x3", "write_report"} <= set(
        jobs_of(full)
    )
    assert not {"train_sequence", "train_adder", "measure_repair"} & set(rules_of(jobs_of(full)))
    assert set(pd.read_csv(results / "default/audit/mine/claims.csv").model) == {"mine"}
    assert set(rules_of(jobs_of(probe))) == {"probe_custom", "draw_figure"}

    # A multiple of the head writes the same digits, so every step has the first one's accuracy.
    table = pd.read_csv(results / "quick/audit/my-run/tables/checkpoint_sums.csv")
    rows = al.trace_addition(
        al.load_subject(own.folder / "checkpoints/my-model"), natural_problems(2, 4, 500, 0)
    ).rows
    assert table.step.tolist() == [0, 20, 40]
    assert table.digit_accuracy.tolist() == pytest.approx(
        [(rows.error == "none").mean()] * 3, abs=1e-5
    )
    assert "draw_figure/checkpoints_my-run" in jobs_of(steps)

    # The later audit into the same folder has left the first one's record alone.
    for name, models in (("mine", ["mine"]), ("my-run", [f"my-run-step-{n}" for n in (0, 20, 40)])):
        record = json.loads((results / f"quick/audit/{name}/provenance.json").read_text())
        assert (list(record["models"]), bool(record["config"]["checkpoints"])) == (
            models,
            name == "my-run",
        )
        report = (results / f"quick/audit/{name}/report.html").read_text()
        assert all(model[key] in report for model in record["models"].values() for key in model)

    audit = ["results/default/audit/mine/report.html", "--configfile", "mine.yaml", "task.yaml"]
    (own.folder / "checkpoints/my-model/model.safetensors").touch()
    assert own.planned(*audit) == []
    tiny.save_model(own.folder / "checkpoints/my-model", "qwen3", seed=1, writes_digits=True)
    assert "extract_states/mine/2x3" in own.planned(*audit)


def test_two_names_for_one_model_are_warned_of_and_a_label_is_not_taken_for_a_target(own):
    own.overlay('{"a": "one two", "b": "one too", "label": "three"}\n', "twins.jsonl")
    task = {
        "file": "twins.jsonl",
        "models": ["one", "two"],
        "columns": {"clean": "a", "corrupted": "b"},
        "untrained": False,
    }
    config = {
        "name": "twins",
        "models": {name: {"source": "checkpoints/base"} for name in task["models"]},
        "prompts": {"own": task},
        "checkpoints": {
            "run": {
                "source": "checkpoints/base",
                "at": [{"step": 1}],
                "sums": None,
                "prompts": ["own"],
            }
        },
    }
    targets = [f"results/twins/audit/{name}/report.html" for name in ("two", "run")]
    output = own.run(*targets, "--configfile", own.overlay(config)).stdout
    audit = own.folder / "results/twins/audit"
    for text in (output, (audit / "two/report.html").read_text()):
        assert "one and two have the same weights" in text
    assert "not used: label" in output
    for table in ("two/tables/prompts_accuracy.csv", "run/figures/checkpoint_prompts_run.csv"):
        assert set(pd.read_csv(audit / table).measure) == {"agreement"}
    assert "accuracy" not in set(pd.read_csv(audit / "two/tables/prompts_paired.csv").measure)


def test_a_models_template_can_be_turned_off(own):
    config = {
        "name": "plain",
        "models": {"mine": {"source": "checkpoints/my-model", "chat": False}},
    }
    own.run("results/plain/activations/mine/2x3", "--configfile", own.overlay(config))
    stored = Activations(own.folder / "results/plain/activations/mine/2x3/natural")
    assert stored.notes["prompt"] == f"{stored.rows.expression[0]} = "


def test_your_own_sums(own):
    own.follow("docs/your-sums.md")
    accuracy = pd.read_csv(own.folder / "results/default/tables/addition_accuracy.csv")
    assert set(accuracy.task) == {"file-ledger", "2x4-subtract"}


def test_corrupting_your_prompts(own):
    own.follow("docs/your-prompts.md")
    tables = own.folder / "results/default/audit/tuned/tables"
    paired = pd.read_csv(tables / "prompts_paired.csv")
    assert set(paired.regime) == {"dropout", "constant", "typos", "given"}
    assert paired.query("measure == 'rd' and rate > 0").difference.abs().max() > 0
    assert set(pd.read_csv(tables / "prompts_accuracy.csv").model) == {"tuned", "tuned-untrained"}
    answers = pd.read_csv(tables / "prompts_answers.csv").query("regime == 'given' and rate == 100")
    assert answers.corrupted.tolist() == ["Waht is teh capitol of France?", "how many legs spider"]
    assert "Your prompts" in (tables.parent / "report.html").read_text()


def test_patching_from_python_and_in_the_workflow(own):
    own.follow(
        "docs/patching.md",
        {
            '"HuggingFaceTB/SmolLM2-135M-Instruct"': '"checkpoints/base"',
            "[smollm2]": "[base]",
            "audit/smollm2": "audit/base",
            "\nprompts:": "\nmodels: {base: {source: checkpoints/base}}\nprompts:",
        },
    )
    audit, rows = (
        own.folder / "results/default/audit/base",
        pd.read_csv(own.folder / "sums.csv", dtype=str),
    )
    subject = al.load_subject(own.folder / "checkpoints/base")
    answers = list(zip(rows.corrupted_target, rows.target, strict=True))
    heads = al.patch(subject, rows.corrupted, rows.clean, answers, "head")
    # Each pair's gap is the change that patching the last residual makes, over what is recovered.
    last = al.patch(subject, rows.corrupted, rows.clean, answers, layers=[0, 1]).pivot(
        index="example", columns="layer"
    )
    gaps = (last.logit_diff.diff(axis=1) / last.recovered.diff(axis=1))[1].abs()
    expected = (heads.recovered * heads.example.map(gaps)).groupby(
        [heads.layer, heads["head"]]
    ).sum() / gaps.sum()
    effects = pd.read_csv(audit / "tables/patching_effects.csv")
    assert effects.query("component == 'head'").recovered.tolist() == pytest.approx(
        expected.tolist(), abs=0.01, rel=0.01
    )
    assert effects[["ci_low", "ci_high"]].notna().all(axis=None)
    strongest = pd.read_csv(audit / "tables/attribution_effects.csv")
    at_last = strongest.query("component == 'head' and offset == 0")
    both = at_last.merge(effects.query("component == 'head'"), on=["layer", "head"])
    assert (strongest.component == "neuron").sum() == 20 and len(both) == len(at_last) > 0
    assert both.recovered_x.tolist() == pytest.approx(both.recovered_y.tolist(), abs=1e-4)
    assert len(pd.read_csv(audit / "tables/subspace_accuracy.csv")) == 7
    directions = load_arrays(own.folder / "results/default/subspaces/sums/base.safetensors")
    assert directions["1"].shape == (1, subject.width)
    for figure in ("attribution_sums", "subspaces_sums"):
        assert f"figures/{figure}.png" in (audit / "report.html").read_text()
    for figure in ("patching_heads_sums", "patching_positions_sums"):
        assert f"figures/{figure}.png" in (audit / "report.html").read_text()
        assert "recovered" in pd.read_csv(audit / f"figures/{figure}.csv")


def test_the_paper_presets_architectures_go_through_every_analysis(own, monkeypatch):
    sources = {"mine": "my-model", "base": "base", "neo": "neo"}
    overlay = {
        "models": {name: {"source": f"checkpoints/{folder}"} for name, folder in sources.items()},
        "repair": {"models": ["mine", "neo"]},
        "language": {"models": ["neo"]},
        "addition": {"models": ["base"]},
        "figures": {"models": ["neo", "base"]},
    }
    own.run("results/default/claims.csv", "--configfile", own.overlay(overlay))
    claims = pd.read_csv(own.folder / "results/default/claims.csv").set_index(["id", "model"])
    # The difference between the families needs no right answer, but eight sequences decide nothing.
    assert set(claims.verdict[[("R16", "mine"), ("R16", "neo")]]) == {"inconclusive"}
    assert claims.verdict["A07", "base"] == "not testable"
    # A random model gets no digit right, which must leave empty panels and not a failed run. They
    # are drawn here, since a job for each would spend minutes on imports.
    monkeypatch.chdir(own.folder)
    Path("results/default/figures").mkdir(exist_ok=True)
    config = study(yaml.safe_load(Path("config.yaml").read_text()), overlay)
    plan = Plan(config, included_by(HOME / "Snakefile"))
    with matplotlib.rc_context():
        for panel in plan.panels:
            if all(Path(part).exists() for part in panel.parts):
                drawing_of(plan, panel)()
    assert list(pd.read_csv(own.folder / "results/default/figures/addition_fig03.csv")) == ["note"]


def test_an_analysis_that_merged_digits_rule_out_ends_without_a_traceback(own):
    overlay = own.overlay({"models": {"neo": {"source": "checkpoints/neo"}}})
    target = "results/default/activations/neo/2x3"
    output = own.run(target, "--configfile", overlay, check=False).stdout
    assert "merges digits" in output
    assert "Traceback" not in output


@pytest.fixture(scope="module")
def finished(smoke, package, preloaded, tmp_path_factory):
    """A copy of the smoke study's checkout and results, whose default config is the smoke one."""
    folder = tmp_path_factory.mktemp("finished") / "checkout"
    shutil.copytree(smoke.folder, folder)
    workspace = Installed(folder, package, preloaded)
    workspace.overlay('#!/bin/sh\nexec python -m snakemake "$@"\n', "run")
    return workspace


SMOKE_NAMES = {
    "results/default": "results/smoke",
    "--configfile ": "--configfile presets/smoke.yaml ",
}


def test_the_python_page(finished):
    # The adder stands in for SmolLM2, whose probes the smoke study does not fit.
    adder = {
        '"HuggingFaceTB/SmolLM2-135M-Instruct"': '"results/smoke/models/adder-early"',
        f'"{DISTILGPT2}"': f'"{DISTILGPT2}", revision="{pinned(DISTILGPT2)}"',
        "smollm2/2x3": "adder-early/3x3",
        "[[958, 767], [405, 195]]": "[[958, 767, 100], [405, 195, 100]]",
    }
    printed = finished.follow("docs/python.md", SMOKE_NAMES | adder)
    assert re.search(r"\[\d+, \d+\]\n", printed[-1])


def test_your_own_ideas(finished):
    page = SMOKE_NAMES | {
        '"smollm2"': '"adder-early"',
        "[zero, in_range, out_of_range, ": "[zero, ",
        # The whole table would put every figure of the repair study out of date.
        "tables/repair_accuracy.csv": "measurements/repair/sequence/neighbour/outcomes.parquet",
    }
    smoke = shlex.join(SMOKE)
    finished.folder.joinpath("Snakefile").rename(finished.folder / "workflow.smk")
    finished.overlay('#!/bin/sh\nexec python -m snakemake -s workflow.smk "$@"\n', "run")
    notebook, probe, regime, rules, analysis = finished.follow(
        "docs/extending.md",
        page
        | {
            "noisiest.csv\n```": f"noisiest.csv {smoke}\n```",
            "run report\n": f"run report {smoke}\n",
        },
    )
    assert re.search(r"\(\d+, 32\)", notebook)
    assert set(rules_of(jobs_of(probe))) == {"probe_custom", "draw_figure"}
    assert "measure_repair/sequence/neighbour" in jobs_of(regime)
    measured = [
        job
        for job in finished.planned(
            "results/smoke/tables/repair_accuracy.csv", *SMOKE, "regime.yaml"
        )
        if job.startswith(("build_", "measure_", "train_", "finetune_"))
    ]
    assert measured
    assert all(job.endswith("/neighbour") for job in measured)
    assert re.search(r"^noisiest +1$", rules, re.MULTILINE)
    sigmas = pd.read_csv(finished.folder / "results/smoke/tables/addition_bathtub.csv").sigma
    assert pd.read_csv(finished.folder / "results/smoke/mine/noisiest.csv").sigma[0] == sigmas.max()

    assert not {"train_adder", "extract_states"} & set(rules_of(jobs_of(analysis)))
    run = finished.folder / "results/smoke"
    rows, _ = load_states(run, "adder-early")
    table = pd.read_csv(run / "tables/accuracy_by_carry.csv").query("model == 'adder-early'")
    expected = (rows.digit == rows.emitted).groupby(rows.carry).mean()
    assert table.accuracy.tolist() == pytest.approx(expected.tolist(), abs=1e-5)
    claim = pd.read_csv(run / "claims.csv").query("id == 'M01' and model == 'adder-early'")
    assert claim.value.item() == pytest.approx(expected[0] - expected[1], abs=1e-5)
    report = (run / "report.html").read_text()
    for shown in (claim.claim.item(), "figures/by_carry_adder-early.png", "accuracy_by_carry.csv"):
        assert shown in report


def test_every_other_command_in_the_docs_parses_as_printed(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    followed = {"your-model.md", "your-prompts.md", "your-sums.md", "extending.md", "patching.md"}
    lines = {
        line
        for page in PAGES
        if page.name not in followed
        for language, block in code_blocks(page)
        if language == "bash"
        for line in block.splitlines()
    }
    commands = [
        shlex.split(line, comments=True)
        for line in sorted(lines)
        if line.startswith(("./run", "snakemake"))
    ]
    own = {
        "test",
        "test-cluster",
        "test-architectures",
        "ask",
        "benchmark",
        "python",
        "check-gpu",
        "compare",
        "doctor",
        "explain",
        "publish",
        "reference",
    }
    arguments = {
        tuple(words[1:])
        for words in commands
        if not own & set(words[1:2]) and "--report" not in words
    }
    assert len(arguments) > 3
    for words in arguments:
        # Planning under conda would need conda itself.
        words = [word for word in words if word not in ("--sdm", "conda")]
        # A plan takes seconds, so it is made only where the command changes it.
        if re.search("results/|full.yaml", " ".join(words)):
            assert workspace.planned(*words)
        else:
            assert "write_report" in workspace.run("--list-rules", *words).stdout
