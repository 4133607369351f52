"""Which precision a model gets, and that it keeps it throughout a run."""

import pytest
import torch

import tiny
from arithlens.addition.task.adder_training import adder_blueprint, adder_tokenizer
from arithlens.io.storage import save_arrays
from arithlens.jobs.job import Job, Loading
from arithlens.models import devices
from arithlens.models.loading import run_precision
from arithlens.models.loading.sources import locate
from arithlens.models.training.checkpoints import export_snapshot, snapshot_path, weights_of
from workspaces import study


@pytest.fixture
def open_on(tmp_path, monkeypatch):
    """Open a fetched model as a job does, on a CPU that has fast bfloat16 or on one without."""
    fetched = tmp_path / "results/models/mine"
    locate(str(tiny.save_model(tmp_path / "mine", "llama"))).save(fetched)

    def opened(has_bfloat16, checkpoint=fetched, **loading):
        monkeypatch.setattr(devices, "has_fast_bfloat16", lambda _: has_bfloat16)
        job = Job({}, {}, {}, "cpu", 2048, tmp_path / "scratch", "")
        subject = job.open_subject(checkpoint, Loading(**{"precision": "fast"} | loading))
        [(_, logged)] = job.ran_on
        assert subject.model_dtype == getattr(torch, logged)
        return logged

    return opened


@pytest.mark.parametrize(("first", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_later_jobs_and_controls_take_the_first_jobs_precision(open_on, first, precision):
    assert open_on(first) == open_on(not first) == precision
    assert open_on(not first, untrained_seed=0) == precision
    assert open_on(not first, precision="float64") == "float64"


def test_of_two_jobs_that_start_together_the_later_loads_again(open_on, monkeypatch):
    record = run_precision.record_precision

    def overtaken(checkpoint, asked, chosen):
        record(checkpoint, asked, "bfloat16")
        return record(checkpoint, asked, chosen)

    monkeypatch.setattr(run_precision, "record_precision", overtaken)
    assert open_on(False) == "bfloat16"


def test_other_weights_under_the_same_name_choose_anew(open_on, tmp_path):
    assert open_on(True) == "bfloat16"
    other = tiny.save_model(tmp_path / "other", "llama", seed=1)
    locate(str(other)).save(tmp_path / "results/models/mine")
    assert open_on(False) == "float32"


def test_a_network_trained_here_has_one_precision_on_every_device(open_on, tmp_path):
    blueprint = adder_blueprint(study("smoke").adder)
    save_arrays(snapshot_path(tmp_path, 0), weights_of(blueprint.build()))
    export_snapshot(tmp_path, 0, tmp_path / "adder", blueprint, adder_tokenizer())
    assert open_on(True, tmp_path / "adder") == open_on(False, tmp_path / "adder") == "float32"


def test_a_job_turns_tf32_off(open_on):
    torch.set_float32_matmul_precision("high")
    open_on(False)
    assert not torch.backends.cuda.matmul.allow_tf32


@pytest.mark.parametrize(("has_acl", "dtype"), [(False, torch.float32), (True, torch.bfloat16)])
def test_on_arm_fast_is_bfloat16_only_if_torch_uses_the_instructions(monkeypatch, has_acl, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"neon": True, "bf16": True})
    monkeypatch.setattr(torch.backends.mkldnn, "is_acl_available", lambda: has_acl)
    assert devices.pick_dtype("fast", torch.device("cpu"), 10**9) == dtype


def test_the_paper_preset_runs_the_addition_papers_models_in_bfloat16():
    paper = study("paper")
    models = [paper.models[name] for name in paper.addition.models if name in paper.models]
    assert [model.precision for model in models] == ["bfloat16"] * 3
