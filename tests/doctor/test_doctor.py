import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from transformers import AutoModelForCausalLM

import tiny
from arithlens.cli import pinned
from arithlens.doctor import checks as doctor
from arithlens.doctor.checks import Setting, diagnose
from arithlens.doctor.durations import Speed
from arithlens.doctor.inquiries import about_device, about_jobs, about_models, about_speed
from arithlens.doctor.reference_jobs import shipped_sizes
from arithlens.doctor.sizes import Size, look_at
from arithlens.models.loading.run_precision import record_precision
from arithlens.models.loading.sources import locate
from arithlens.workflow.pending import Pending, Slots
from hub import DISTILGPT2
from mock_hub import COMMIT, MODEL, mock_hub
from workspaces import SMOKE, Workspace, study

# Qwen3-4B's shape.
LARGE = Size(36, 2560, 3.6e9, 0.4e9)


def of_source(source, **options):
    return look_at(source, **options)[1]


def extraction(number, model="qwen3-4b", shape="3x10"):
    wildcards = {"model": model, "shape": shape}
    return Pending(number, "extract_states", Path(), wildcards, has_torch=True, runs_model=True)


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """A diagnosis of two extractions from a model of 4 billion weights."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    def examine(
        memory=1e12,
        disk=1e12,
        device=None,
        cores=2,
        overlay=None,
        download=0,
        size=LARGE,
        speed=None,
    ):
        source = {"name": "Qwen/Qwen3-4B", "version": "", "folder": ""}
        model = {"size": vars(size) | {"download": download}, "source": source}
        answers = {
            about_models: {"qwen3-4b": model},
            about_jobs: {"qwen3-4b": []},
            about_device: device,
            about_speed: speed or {},
        }
        monkeypatch.setattr(doctor, "ask", lambda question, *_, seconds: answers[question])
        monkeypatch.setattr(doctor, "host_memory", lambda: memory)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=disk))
        usual = {
            "compute": {"device": "cuda" if device else "cpu"},
            "models": {"qwen3-4b": {"precision": "auto"}},
        }
        config = study("paper", usual, overlay or {})
        jobs = [extraction(0), extraction(1, shape="5x10")]
        return diagnose(config, jobs, Setting(Slots(cores), {"qwen3-4b": {}}))

    return examine


def problems(found):
    return [f"{weight}: {text}" for weight, text in found.problems]


def test_a_machine_with_room_has_no_problem(machine):
    found = machine()
    assert found.problems == []
    assert found.facts["Precision"] == "float32: qwen3-4b"
    # 30,000 problems of 11 rows, of which 700 have 36 layers of three states.
    stored = 4 * 11 * (30_000 * (2 * 2560 + 10) + 700 * 36 * (3 * 2560 + 10))
    assert found.facts["Disk"].startswith(f"up to {stored / 1e9:.1f} GB of results")


@pytest.mark.parametrize(
    ("lack", "expected"),
    [
        ({"memory": 12e9}, "stops: The weights of qwen3-4b take 16.0 GB.*12.0 GB.*bfloat16"),
        ({"memory": 30e9}, "warns: .* not fit in memory together.*--cores 1"),
        ({"disk": 10e9}, "warns: The disk .* has 10.0 GB free, and may need 15.3 GB"),
        ({"disk": 10e9, "download": 8e9}, "stops: The disk .* may need 23.3 GB.*HF_HOME"),
        ({"device": {"fault": "An old driver."}}, "stops: An old driver."),
        (
            {"device": {"name": "cuda", "gpu_bytes": 6e9}},
            "stops: .* 8.0 GB, or 9.6 GB .* GPU has 6.0",
        ),
    ],
)
def test_each_lack_is_named_with_its_remedy(machine, lack, expected):
    [problem] = problems(machine(**lack))
    assert re.match(expected, problem)


def test_half_precision_fits_where_full_does_not(machine):
    halved = {"models": {"qwen3-4b": {"precision": "bfloat16"}}}
    assert machine(memory=20e9, cores=1).has("stops", "warns")
    assert machine(memory=20e9, cores=1, overlay=halved).problems == []


@pytest.mark.parametrize(
    ("gibibytes", "expected"),
    [
        (16, "stops: .* take 16.4 GB, or 18.9 GB with a float32 copy .* has 17.2 GB. Leave it out"),
        (18, "warns: .* leaves 0.5 GB of the GPU"),
        (24, "$"),
    ],
)
def test_a_gpu_must_hold_the_float32_copy_of_the_unembedding(machine, gibibytes, expected):
    table = 151_936 * 4096
    qwen3_8b = Size(36, 4096, 8.19e9 - 2 * table, table, embedding=table)
    found = machine(device={"name": "cuda", "gpu_bytes": gibibytes * 2**30}, size=qwen3_8b)
    assert re.match(expected, "".join(problems(found)))


@pytest.mark.parametrize("kind", ["llama", "gemma3-multimodal"])
def test_the_size_counts_an_untied_embedding_and_a_vocabulary_left_at_its_default(tmp_path, kind):
    folder = tiny.save_model(tmp_path, kind)
    if kind == "llama":
        assert of_source(str(folder)).embedding == len(tiny.tokenizer()) * 32
        return
    text = {"model_type": "gemma3_text", "hidden_size": 32, "num_hidden_layers": 2}
    tiny.edit_json(folder / "config.json", text_config=text)
    with (folder / "model.safetensors").open("ab") as weights:
        weights.truncate(4 * 262_208 * 32 * 2)
    assert of_source(str(folder)).head == 262_208 * 32


def test_a_resumed_run_is_examined_in_the_precision_that_it_began_with(machine, tmp_path):
    fetched = tmp_path / "results/paper/models/qwen3-4b"
    locate(str(tiny.save_model(tmp_path / "model", "llama"))).save(fetched)
    record_precision(fetched, "auto", "bfloat16")
    [warning] = problems(machine(device={"name": "cuda", "has_fast_bfloat16": False}))
    assert warning.startswith("warns: This run began qwen3-4b in bfloat16")


def test_a_models_size_is_read_without_loading_it(tmp_path, distilgpt2):
    folder = tiny.save_model(tmp_path, "llama")
    model, size = AutoModelForCausalLM.from_pretrained(folder), of_source(str(folder))
    blocks = sum(weight.numel() for weight in model.model.layers.parameters())
    assert (size.layers, size.width, size.head) == (
        len(model.model.layers),
        model.config.hidden_size,
        model.lm_head.weight.numel(),
    )
    # The file's header counts as weights, which shows in a model this small.
    assert size.body == pytest.approx(blocks, rel=0.1)
    size = of_source(DISTILGPT2, revision=pinned(DISTILGPT2))
    assert (size.layers, size.width, size.download) == (6, 768, 0)
    assert size.parameters == pytest.approx(82e6, rel=0.1)
    assert shipped_sizes()["distilgpt2"].multiplied == pytest.approx(size.multiplied, rel=1e-5)


def test_a_long_run_on_this_machine_is_scaled_by_its_timing_and_no_other_is(machine):
    halved = {name: rate / 2 for name, rate in vars(Speed()).items()}
    assert machine(speed=halved).seconds[0] == pytest.approx(2 * machine().seconds[0])
    assert machine(speed=halved, cores=None).seconds == machine(cores=None).seconds
    assert (machine(speed=halved).speed, machine(speed=halved, cores=None).speed) == (halved, {})
    tiny_model = Size(1, 8, 100, 100)
    assert machine(speed=halved, size=tiny_model).seconds == machine(size=tiny_model).seconds


@pytest.mark.slow
def test_the_doctor_reports_every_problem_at_once_and_runs_nothing(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    (tmp_path / "empty").mkdir()
    sources = {"lost": MODEL, "typo": "someone/else", "empty": "empty"}
    config = {
        "compute": {"device": "cuda"},
        "models": {name: {"source": source} for name, source in sources.items()},
        "repair": {"models": list(sources)},
        "language": {"models": []},
        "addition": {"models": []},
        "hard_problems": None,
        "carry": None,
        "emergence": None,
    }
    with mock_hub(tmp_path / "cache") as environment:
        environment["CUDA_VISIBLE_DEVICES"] = ""
        arguments = [*SMOKE, workspace.overlay(config)]
        examined = workspace.run("doctor", *arguments, check=False, env=environment)
        assert not (tmp_path / "results").exists()
        refused = workspace.run(*arguments, check=False, env=environment)
    for result in (examined, refused):
        output = " ".join(result.stdout.split())
        assert (result.returncode, output.count("PROBLEM")) == (1, 4)
        for cause in (COMMIT, "Check its spelling", "has no config.json", "A GPU was asked for"):
            assert cause in output
    assert "Nothing was run" in refused.stdout
    assert not (tmp_path / "results/smoke/logs").exists()


@pytest.mark.slow
def test_the_doctor_examines_the_targets_that_it_is_given(tmp_path):
    output = Workspace.checkout(tmp_path).run("doctor", "results/default/models/sequence").stdout
    assert re.search(r"Precision +float32: sequence\n(.*\n)+Time .* for 1 job on", output)
    assert output.endswith("No problem was found.\n")
