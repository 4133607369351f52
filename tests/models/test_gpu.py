"""The GPU's path, without a GPU: choosing one, and the model code on a stand-in."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import peft
import pytest
import torch
from transformers import AutoModelForCausalLM

import tiny
from arithlens.doctor.gpu_check import compare_with_cpu
from arithlens.errors import InputError
from arithlens.io.storage import load_table
from arithlens.jobs.manifests import all_manifests
from arithlens.models import devices
from workspaces import HOME, study

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040)."


def on_stand_in_gpu(*arguments, cwd=None):
    result = subprocess.run(
        [sys.executable, HOME / "tests/on_stand_in_gpu.py", *arguments],
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": str(HOME / "workflow_scripts"), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr[-4000:]
    return json.loads(result.stdout)


@pytest.fixture
def old_driver(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError(f"{OLD_DRIVER}\nMore lines.")

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch, "ones", refuse)
    devices.cuda_fault.cache_clear()
    yield
    devices.cuda_fault.cache_clear()


def test_a_gpu_that_was_asked_for_and_does_not_work_is_an_error(old_driver):
    with pytest.raises(InputError, match=r"built for CUDA 13\.0.*driver on your system is too old"):
        devices.pick_device(study("paper").compute.device)


def test_auto_warns_of_a_gpu_that_it_cannot_use_and_of_no_other(old_driver, monkeypatch, recwarn):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert (devices.pick_device("auto").type, len(recwarn)) == ("cpu", 0)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.warns(UserWarning, match="the CPU is used instead.*too old"):
        assert devices.pick_device("auto").type == "cpu"


@pytest.mark.slow
def test_the_check_of_a_gpu_passes_on_the_stand_in(tmp_path):
    """Plain attention, a sliding window, and an adapter, which is merged before it moves."""
    models = [tiny.save_model(tmp_path / kind, kind) for kind in ("qwen3", "gemma3-multimodal")]
    lora = peft.LoraConfig(target_modules=["q_proj"], init_lora_weights=False)
    tuned = peft.get_peft_model(AutoModelForCausalLM.from_pretrained(models[0]), lora)
    tuned.save_pretrained(tmp_path / "adapter")
    found = on_stand_in_gpu("models", *models, tmp_path / "adapter")
    assert [[row["agrees"] for row in rows] for rows in found.values()] == [[True] * 10] * 3


@pytest.mark.parametrize(
    ("words", "quantities"),
    [(tiny.grouping_tokenizer, 10), (lambda: tiny.tokenizer([("1", "2"), ("Ġ", "4")]), 8)],
)
def test_the_check_of_a_gpu_takes_a_model_that_merges_digits(tmp_path, words, quantities):
    folder = tiny.save_model(tmp_path, "llama", words())
    assert (
        compare_with_cpu(str(folder), "cpu", study("smoke")).agrees.tolist() == [True] * quantities
    )


def test_every_kind_of_model_job_runs_on_the_stand_in_and_gives_the_cpus_numbers(
    smoke, results, tmp_path
):
    chosen = {}
    for path, manifest in all_manifests(results):
        if manifest["ran_on"]:
            rule = path.relative_to(results / "logs").parts[0]
            # The networks trained here come last, and are the quickest.
            chosen[rule] = path
    assert len(chosen) == 27
    found = on_stand_in_gpu("jobs", tmp_path, *chosen.values(), cwd=smoke.folder)
    compared = 0
    for job in found.values():
        assert {name.split()[0] for name in job["devices"]} == {"standin"}
        for first, second in job["outputs"]:
            assert Path(second).exists()
            if second.endswith((".csv", ".parquet")):
                compared += 1
                assert_alike(load_table(smoke.folder / first), load_table(Path(second)), first)
    assert compared > 20


def assert_alike(first, second, name):
    """Rounding may flip a near tie, and so move a few numbers by much."""
    pd.testing.assert_index_equal(first.columns, second.columns)
    numbers = [table.select_dtypes("number").to_numpy(float) for table in (first, second)]
    close = np.isclose(*numbers, rtol=1e-2, atol=1e-3, equal_nan=True)
    assert not close.size or close.mean() > 0.95, name
