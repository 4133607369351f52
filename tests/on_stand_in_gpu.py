"""Run model code on the stand-in GPU, and print how it compares with the CPU, as JSON.

It is a program of its own because torch cannot forget a device once it is registered.

    on_stand_in_gpu.py jobs FOLDER MANIFEST...   replay finished jobs, writing to FOLDER
    on_stand_in_gpu.py models MODEL...           what `check-gpu` compares
"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
import torch

from arithlens.doctor.gpu_check import compare_with_cpu
from arithlens.jobs.job import Job
from arithlens.jobs.runner import perform
from stand_in_gpu import stand_in_gpu
from workspaces import study

# Enough to take a step with warm moments, validate and export.
FEW_STEPS = 2


def shortened(settings):
    if not isinstance(settings, dict):
        return settings
    return {
        key: value | {"steps": FEW_STEPS} if key == "optimiser" else shortened(value)
        for key, value in settings.items()
    }


def replay(device, folder, *manifests):
    found = {}
    for path in manifests:
        manifest = json.loads(Path(path).read_text())
        call, inputs = manifest["call"], manifest["inputs"]
        outputs = Path(folder, str(len(found)))
        job = Job(
            manifest["wildcards"],
            {name: outputs / name / Path(file).name for name, file in manifest["outputs"].items()},
            call["tables"],
            device,
            2048,
            outputs / "scratch",
            "",
            {k: Path(v) if isinstance(v, str) else list(map(Path, v)) for k, v in inputs.items()},
        )
        if call["function"].endswith(":finetune_control"):
            # It trains for as many steps as the tuned copies took.
            perform(call["function"], job, call["settings"])
        else:
            perform(call["function"], job, shortened(call["settings"]))
        pairs = [(manifest["outputs"][name], str(file)) for name, file in job.outputs.items()]
        found[path] = {"devices": [device for device, _ in job.ran_on], "outputs": pairs}
    return found


def compare(device, *models):
    return {
        model: compare_with_cpu(model, device, study("smoke")).to_dict("records")
        for model in models
    }


def require_the_rules_of_a_gpu(device):
    there, here = torch.ones(2, device=device), torch.ones(2)
    for mistake in (
        lambda: there + here,
        lambda: there.numpy(),
        lambda: here[there.long()],
        lambda: torch.cat([there, here]),
        lambda: torch.nn.Linear(2, 2)(there),
    ):
        with pytest.raises((RuntimeError, TypeError)):
            mistake()
    assert (there * here[0])[here.long()].cpu().numpy().tolist() == [1, 1]


if __name__ == "__main__":
    with stand_in_gpu() as device, redirect_stdout(sys.stderr):
        require_the_rules_of_a_gpu(device)
        result = {"jobs": replay, "models": compare}[sys.argv[1]](device, *sys.argv[2:])
    print(json.dumps(result))
