"""Clusters, GPUs and conda, as far as they can be tested without any. See also tests/cluster."""

import json
import logging
import re
import runpy
import subprocess
import sys
from itertools import combinations
from types import SimpleNamespace

import pytest
from snakemake_executor_plugin_slurm.partitions import get_best_partition, read_partition_file

from workspaces import HOME, SMOKE, Workspace, rules_of

pytestmark = pytest.mark.slow
OWN_RULE = """
include: "Snakefile"
OWN = analysis("own")
use rule model_job as look with:
    output: seen="seen/{n}.json"
    pathvars: job="look/{n}"
    params: job=OWN.job("look")
"""
LOOK = """
import json, os, time
def look(seen):
    start = time.time()
    import numba, numpy, threadpoolctl, torch
    threads = [torch.get_num_threads(), numba.get_num_threads()]
    threads += [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    assert torch._native.common_utils.check_native_jit_disabled()
    card = os.environ["CUDA_VISIBLE_DEVICES"]
    seen.write_text(json.dumps(dict(card=card, threads=threads, start=start, end=time.time())))
"""
BARE = "import arithlens as al\nANALYSIS = al.Analysis('repair', '', '')"


@pytest.fixture
def workspace(tmp_path):
    return Workspace.checkout(tmp_path)


def resources(output, rule):
    return re.search(rf"rule {rule}:.*?resources: (.*?)\n", output, re.DOTALL)[1]


def test_jobs_get_a_card_of_their_own_and_one_thread(workspace):
    workspace.overlay(OWN_RULE, "own.smk")
    workspace.overlay(LOOK, "own/model_jobs.py")
    workspace.overlay(BARE, "own/__init__.py")
    targets = [f"seen/{n}.json" for n in range(4)]
    # A budget above the number of cards, so that only the claims keep jobs apart.
    workspace.run(
        *targets,
        "-s",
        "own.smk",
        "--cores",
        "4",
        "--resources",
        "gpu=4",
        env={"CUDA_VISIBLE_DEVICES": "2,5"},
    )
    seen = [json.loads((workspace.folder / target).read_text()) for target in targets]
    assert {job["card"] for job in seen} == {"2", "5"}
    for a, b in combinations(seen, 2):
        assert a["card"] != b["card"] or a["end"] < b["start"] or b["end"] < a["start"]
    assert {count for job in seen for count in job["threads"]} == {1}


def test_model_jobs_ask_for_a_gpu_only_where_there_may_be_one(workspace):
    none = {"CUDA_VISIBLE_DEVICES": ""}
    local = workspace.run("-n", *SMOKE, env=none).stdout
    assert "gpu=0" in resources(local, "train_adder")

    (workspace.folder / "site").mkdir()
    profile = (HOME / "profiles/slurm/config.yaml").read_text()
    workspace.overlay(profile + "default-resources: {slurm_account: ours}\n", "site/config.yaml")
    cluster = workspace.run("-n", *SMOKE, "--profile", "site", env=none).stdout
    assert {"gpu=1", "slurm_account=ours"} <= set(resources(cluster, "train_adder").split(", "))
    assert "gpu" not in resources(cluster, "summarise_repair")


@pytest.mark.parametrize(("device", "file"), [("auto", "models-cuda"), ("cpu", "models")])
def test_under_conda_the_device_picks_the_environment_as_the_docs_say(workspace, device, file):
    own = workspace.overlay('include: "Snakefile"\nprint(models_env(None))\n', "own.smk")
    arguments = ["--list-rules", "-s", own, "--config", f"compute={{device: {device}}}"]
    assert (
        f"envs/{file}.yaml" in workspace.run(*arguments, env={"CUDA_VISIBLE_DEVICES": "0"}).stdout
    )
    assert "`compute.device` | Nothing, except" in (HOME / "docs/configuration.md").read_text()


def test_the_profiles_partitions_keep_gpu_jobs_and_others_apart():
    partitions = read_partition_file(HOME / "profiles/slurm/partitions.yaml")

    def chosen(**resources):
        resources |= {"mem_mb": 50_000, "runtime": 480}
        job = SimpleNamespace(name="job", threads=4, resources=resources)
        return get_best_partition(partitions, job, logging.getLogger())

    assert [chosen(gpu=1), chosen(gpu=0), chosen()] == [
        "my-gpu-partition",
        *["my-cpu-partition"] * 2,
    ]


def test_the_paper_preset_plans_offline_with_one_fetch_per_model(workspace):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(workspace.folder / "empty")}
    output = workspace.run("-n", "--configfile", "presets/paper.yaml", env=offline).stdout
    jobs = re.findall(r"log: results/paper/logs/(\S+)\.log", output)
    assert rules_of(jobs)["fetch_model"] == 7

    def memory(job):
        return int(re.search(rf"{job}\.log.*?mem_mb=(\d+)", output, re.DOTALL)[1])

    # Neither task stores layers, and the weights take two bytes each.
    assert memory("extract_states/qwen3-8b/3x12") > 2 * 8200
    assert (
        memory("extract_states/qwen3-8b/3x12") > memory("extract_states/qwen3-4b/5x10") > 2 * 4000
    )


def test_a_fetched_model_loads_by_path_with_the_hub_out_of_reach(smoke, tmp_path):
    code = "from arithlens.models.subject import load_subject as load\n"
    code += "import sys; print(load(sys.argv[1]).layers)"
    environment = {
        "PYTHONPATH": HOME / "workflow_scripts",
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": tmp_path,
    }
    command = [sys.executable, "-c", code, smoke.folder / "results/smoke/models/distilgpt2"]
    assert subprocess.check_output(command, env=environment, text=True) == "6\n"


def test_a_job_in_another_environment_loses_the_hosts_packages(tmp_path):
    scripts = str(HOME / "workflow_scripts")
    code = f"import sys; sys.path += ['/host/site-packages', {scripts!r}]\n"
    code += "import run_job; print(sys.path)"
    environment = {"ARITHLENS_SCRIPTS": scripts, "ARITHLENS_HOST": "/host", "OMP_NUM_THREADS": "1"}
    path = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "/host" not in path
    assert scripts in path


def test_the_environments_agree_with_the_lock():
    pin = runpy.run_path(str(HOME / "envs/pin.py"))
    for name in pin["ENVIRONMENTS"]:
        for file, text in pin["described"](name).items():
            assert (HOME / "envs" / file).read_text() == text, "Run ./run python envs/pin.py"
    assert (
        f"/pytorch-{pin['locked']()['torch']}-"
        in (HOME / "envs/models.linux-64.pin.txt").read_text()
    )
    assert not any("torch" in path.read_text() for path in HOME.glob("envs/figures.*"))


def test_the_test_cluster_leaves_an_existing_slurm_alone(tmp_path):
    (tmp_path / "slurm.conf").write_text("theirs")
    script = f"SLURM_FOLDER={tmp_path}; source '{HOME}/tests/cluster/slurm.sh'\n"
    script += f"start_slurm {tmp_path}/state"
    result = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert (result.returncode, "Nothing was changed" in result.stderr) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


MODEL_RULES = "train|finetune|measure|extract|follow|score_finetuned|steer|correct|compare_sh|run_"
MODEL_RULES += "|predict_failures|tune_adapter|compare_potentials|store_sums|learn_carry"
MODEL_RULES += "|trace_circuit|explain_noise|mend_head|try_mended"


def test_every_job_has_what_a_cluster_needs(workspace):
    output = workspace.run("-n", *SMOKE, "--profile", "profiles/slurm").stdout
    jobs = re.findall(r"^ *(?:local)?rule (\w+):\n((?: +\w+: .*\n)+)", output, re.MULTILINE)
    assert len(jobs) == int(re.search(r"^total +(\d+)", output, re.MULTILINE)[1]) > 100
    for rule, text in jobs:
        if rule != "all":
            assert re.search(rf"log: \S+/logs/{rule}\b", text)
            assert re.search(rf"benchmark: \S+/benchmarks/{rule}\b", text)
            assert re.search(r"\bmem_mb=\d", text) and re.search(r"\bruntime=\d", text)
            assert ("gpu=1" in text) == bool(re.match(MODEL_RULES, rule)), rule


def test_a_users_file_is_never_taken_for_one_of_the_studys(workspace):
    files = ["data/tables/mine.csv", "data/figures/mine.csv", "a/claims.csv"]
    tasks = {
        f"own{k}": {"file": workspace.overlay("prompt,target\nA b,c\n", file), "models": ["gpt2"]}
        for k, file in enumerate(files)
    }
    output = workspace.run("-n", *SMOKE, workspace.overlay({"prompts": tasks})).stdout
    for file in files:
        assert f"input: {file}" in output and f"output: {file}" not in output
    assert "Exception" not in output


@pytest.mark.parametrize(
    ("rate", "is_kept"), [([], False), (["--max-jobs-per-timespan=5/1s"], True)]
)
def test_snakemake_polls_only_for_a_limit_that_a_user_has_set(workspace, rate, is_kept):
    own = workspace.overlay(
        'include: "Snakefile"\n'
        'atexit.register(lambda: print("Polls:", bool(workflow.scheduler.job_rate_limiter)))\n'
        'rule mark:\n    output: "mark-{number}"\n    shell: "touch {output}"\n',
        "own.smk",
    )
    marks = [f"mark-{number}" for number in range(4)]
    assert f"Polls: {is_kept}" in workspace.run(*marks, "-s", own, "--force", *rate).stdout
