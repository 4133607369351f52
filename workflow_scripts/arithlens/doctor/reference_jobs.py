"""Deriving `measured_jobs.csv`, which ships with the package, from the published reference."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import pandas as pd

from arithlens.doctor.costs import Costs, model_of, network_sizes
from arithlens.doctor.durations import AVX512, MEASURED_JOBS, Measured, Speed, measured_jobs
from arithlens.doctor.sizes import Size, digits_per_token, of_fetched
from arithlens.errors import InputError
from arithlens.io.storage import save_table
from arithlens.models.loading.sources import POINTER, read_pointer
from arithlens.settings.language_tasks import LANGUAGE_TASKS
from arithlens.settings.names import ModelId
from arithlens.settings.study import Study, validate
from arithlens.workflow.pending import Pending

# Snakemake reads a long job's CPU time this many seconds apart.
SAMPLING_SECONDS = 30


def job_named(name: str, study: Study) -> Pending:
    """Return the job of a name such as fit_errors/smollm2/2x3, with the wildcards that size it."""
    rule, *parts = name.split("/")
    known = {
        "model": [*study.models, *network_sizes(study)],
        "model_group": ["trained", "pretrained"],
        "shape": [task.shape for tasks in study.addition.tasks.values() for task in tasks],
        "series": list(study.checkpoints),
        "task": [*study.prompts, *LANGUAGE_TASKS],
    }
    wildcards = {key: p for key in known for p in parts if ModelId.parse(p).name in known[key]}
    return Pending(0, rule.partition("-")[0], Path(name), wildcards)


def speed_of(record: Mapping[str, Any]) -> Speed:
    """Return the speed of a run's cores: as it was timed, or else as is usual for their kind."""
    has_avx512 = any("AVX512" in place["device"] for place in record["ran_on"])
    return replace(AVX512 if has_avx512 else Speed(), **record.get("speed", {}))


def one_core_seconds(jobs: pd.DataFrame) -> "pd.Series[float]":
    """Return what each job would take with one core. Some shared theirs, and some had several."""
    return jobs.seconds.clip(jobs.cpu_seconds, jobs.cpu_seconds + SAMPLING_SECONDS)


def _rows(
    jobs: pd.DataFrame, record: Mapping[str, Any], sizes: Mapping[str, Size]
) -> Iterator[tuple]:
    """Yield the fields of `Measured` for each job of one run that can stand for others on a CPU."""
    study, places = validate(record["config"]), record["ran_on"]
    costs = Costs(study, {**sizes, **network_sizes(study)}, {}, False)
    ran_on = {name: (p["device"], p["precision"]) for p in places for name in p["jobs"]}
    # The file keeps six digits of a number, and must follow from the reference with those.
    speed = [float(f"{rate:.6g}") for rate in astuple(speed_of(record))]
    for name, seconds in zip(jobs.job, one_core_seconds(jobs), strict=True):
        job = job_named(name, study)
        model, (device, precision) = model_of(job) or "", ran_on.get(name, ("cpu", ""))
        if device.startswith("cuda"):
            continue
        if model in study.models and model not in study.with_weights:
            model = ""
        # A run's folder can still hold jobs whose model or checkpoints have left its config.
        with suppress(KeyError):
            size = costs.sizes[model] if model else Size(0, 0, 0, 0)
            shape = size.layers, size.width, size.multiplied, size.digits_per_token
            yield job.rule, model, *shape, costs.work(job), *speed, precision, seconds


def from_reference(
    jobs: pd.DataFrame, runs: Mapping[str, Any], sizes: Mapping[str, Size]
) -> pd.DataFrame:
    """Return the rows of the file, from the reference's `jobs.csv` and its runs' provenance."""
    rows: list[tuple] = []
    for run, record in runs.items():
        # A config may name files of prompts or sums that only its author has.
        with suppress(InputError):
            rows += _rows(jobs[jobs.run == run], record, sizes)
    *keys, _ = columns = list(Measured.model_fields)
    return pd.DataFrame(rows, columns=columns).groupby(keys, as_index=False).mean()


def shipped_sizes() -> dict[str, Size]:
    return {
        m.model: Size(m.layers, m.width, m.parameters, 0, digits_per_token=m.digits_per_token)
        for m in measured_jobs()
        if m.model
    }


def write_measured_jobs(reference: Path, runs: Mapping[str, Any], results: Path) -> None:
    """Write the file anew. Models that it lacks are sized by the files that `results` fetched.

    It keeps its rows for each rule and model that the reference has not timed on a CPU.
    """
    sizes = shipped_sizes()
    for pointer in results.glob("models/*"):
        if size := of_fetched(pointer):
            # The file keeps six digits of a size, and must follow from the reference with those.
            kept = Size(size.layers, size.width, float(f"{size.multiplied:.6g}"), 0)
            digits = digits_per_token(read_pointer(pointer / POINTER)[0])
            sizes[pointer.name] = replace(kept, digits_per_token=digits)
    jobs = pd.read_csv(reference / "jobs.csv", dtype={"run": str})
    table = from_reference(jobs, runs, sizes)
    timed = set(zip(table.rule, table.model, strict=True))
    untimed = [job.model_dump() for job in measured_jobs() if (job.rule, job.model) not in timed]
    table = pd.DataFrame([*table.to_dict("records"), *untimed])
    save_table(MEASURED_JOBS, table.sort_values(list(table)))
