"""How long a job takes: the reference's most similar job, scaled by size and by speed."""

import csv
from dataclasses import dataclass
from functools import cache
from math import log1p
from pathlib import Path

from pydantic import BaseModel

from arithlens.doctor.costs import Costs
from arithlens.workflow.pending import Pending

MEASURED_JOBS = Path(__file__).with_name("measured_jobs.csv")
# A rule that the reference lacks counts as one that does similar work, or else as a few seconds.
SIMILAR = {
    **dict.fromkeys(
        ("measure_prompts", "patch_prompts", "attribute_prompts", "learn_prompt_subspaces"),
        "measure_language",
    ),
    **dict.fromkeys(
        ("score_checkpoint", "run_pilot", "predict_failures", "tune_adapter"), "extract_states"
    ),
    "train_masked_adder": "train_adder",
}
UNKNOWN_SECONDS = 3
# As SmolLM2-1.7B's extraction showed, for each token and parameter.
BFLOAT16_GAIN = 1.25
# Assumed, not measured. The first allows for the small batches of this study.
GPU_FLOPS, DOWNLOAD_RATE, THREAD_EXPONENT = 5e12, 30e6, 0.7


@dataclass(frozen=True)
class Speed:
    """A core's steps of Python and float32 operations a second, as `about_speed` times them.

    The defaults stand for the reference's usual cores with AVX2. They were timed on its faster
    kind, with the products held to AVX2.
    """

    python: float = 11e6
    matmul: float = 101e9


AVX512 = Speed(matmul=190e9)


class Measured(BaseModel):
    """The mean seconds of published jobs of one rule, model, size, core and precision."""

    rule: str
    model: str
    layers: int
    width: int
    parameters: float
    digits_per_token: int
    work: float
    python: float
    matmul: float
    precision: str
    seconds: float

    def at(self, speed: Speed) -> float:
        """Return its seconds on another core, as far as they are spent in Python."""
        return self.seconds * self.python / speed.python


@cache
def measured_jobs() -> list[Measured]:
    with MEASURED_JOBS.open(encoding="utf-8") as file:
        return [Measured.model_validate(row) for row in csv.DictReader(file)]


def _flops(matmul: float, precision: str) -> float:
    return matmul * (BFLOAT16_GAIN if precision == "bfloat16" else 1)


def estimate_seconds(job: Pending, costs: Costs, speed: Speed) -> float:
    """Return a job's time. Work in torch scales with `speed.matmul`, the rest with Python's."""
    size, work = costs.size(job), costs.work(job)
    # The shortest job shows what it takes to start one, with a model or without.
    starts = (m.at(speed) for m in measured_jobs() if m.precision or not job.has_torch)
    start = min(starts, default=0)
    same_rule = [m for m in measured_jobs() if m.rule == SIMILAR.get(job.rule, job.rule)]
    if not same_rule:
        return start + UNKNOWN_SECONDS * Speed().python / speed.python

    def distances(other: Measured) -> list[float]:
        pairs = (other.parameters, size.multiplied if size else 0), (other.work, work)
        return [abs(log1p(theirs) - log1p(ours)) for theirs, ours in pairs]

    nearest = min(same_rule, key=distances)
    start = min(start, nearest.at(speed))
    if job.rule == "fetch_model" and size:
        return start + size.download / DOWNLOAD_RATE
    # What is left after the start, as a share of the measured job.
    rest = (1 - start / nearest.at(speed)) * (work / nearest.work if nearest.work else 1)
    if not job.has_torch:
        return start + rest * nearest.at(speed)
    operations = rest * nearest.seconds * _flops(nearest.matmul, nearest.precision)
    if costs.on_gpu and job.runs_model:
        return start + operations / GPU_FLOPS
    core = _flops(speed.matmul, costs.precision(job) if job.runs_model else "")
    return start + operations / core / job.threads**THREAD_EXPONENT
