"""Whether the pending jobs can run here, with every problem and its remedy at once."""

import os
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

import psutil

from arithlens.doctor.costs import Costs, configured_sizes, model_of
from arithlens.doctor.durations import Speed, estimate_seconds
from arithlens.doctor.inquiries import about_device, about_jobs, about_models, about_speed, ask
from arithlens.doctor.sizes import WEIGHT_BYTES, Size
from arithlens.models.gpus import visible_gpus
from arithlens.models.loading.run_precision import DEVICE_DEPENDENT, recorded_precision
from arithlens.models.loading.sources import Source
from arithlens.settings.names import ADDERS, NETWORKS
from arithlens.settings.study import Study
from arithlens.workflow.pending import Pending, Slots, in_words

# A run that is estimated at fewer seconds than this does not wait for the machine to be timed.
WORTH_TIMING = 60
# What CUDA itself and the smallest batch take on a GPU. Assumed, not measured.
GPU_WORKING_BYTES = 1e9
CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")
# A problem `stops` most of the run, `fails` some of its jobs, or only `warns`.
Weight = Literal["stops", "fails", "warns"]


@dataclass(frozen=True)
class Setting:
    """How Snakemake was asked to run. `sources` are the arguments that locate each model."""

    slots: Slots
    sources: Mapping[str, Mapping[str, Any]]
    uses_conda: bool = False
    # Whether to ask torch even where the answer can only be the CPU and the configured precision.
    is_thorough: bool = False


@dataclass
class Diagnosis:
    facts: dict[str, str] = field(default_factory=dict)
    problems: list[tuple[Weight, str]] = field(default_factory=list)
    # The estimate for each job, by its number.
    seconds: dict[int, float] = field(default_factory=dict)
    # The fields of a `Speed`, if this machine was timed.
    speed: dict[str, float] = field(default_factory=dict)

    def add(self, weight: Weight, text: str) -> None:
        self.problems.append((weight, text))

    def has(self, *weights: Weight) -> bool:
        return any(weight in weights for weight, _ in self.problems)

    def __str__(self) -> str:
        lines = list(self.facts.items())
        for weight, text in self.problems:
            lines.append(("Warning" if weight == "warns" else "PROBLEM", text))
        wrap = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
        wrap.subsequent_indent = " " * 11
        return "\n".join(wrap.fill(f"{name:<11}{text}") for name, text in lines)


def amount(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e8 else f"{size / 1e6:.1f} MB"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def host_memory() -> int:
    """Return the bytes of this machine's memory, within a container's limit."""
    limit = CGROUP_LIMIT.read_text().strip() if CGROUP_LIMIT.is_file() else ""
    total: int = psutil.virtual_memory().total
    return min(total, int(limit)) if limit.isdigit() else total


def hub_cache() -> Path:
    """Return where the hub's client keeps its files, by the variables that it documents."""
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{cache}/huggingface"
    return Path(os.environ.get("HF_HUB_CACHE") or f"{home}/hub").expanduser()


def diagnose(study: Study, jobs: Sequence[Pending], setting: Setting) -> Diagnosis:
    found = Diagnosis()
    used = {model_of(job) for job in jobs if job.runs_model or job.rule == "fetch_model"}
    seen, sources = _models(found, {n: where for n, where in setting.sources.items() if n in used})
    sizes = configured_sizes(study) | seen
    # Importing torch takes seconds, and a run without the check need not wait for that.
    if study.compute.check or setting.is_thorough:
        _rehearse(found, study, jobs, sources)
    loaded = {model_of(job) for job in jobs if job.runs_model}
    asked = {name: _precision(study, name, jobs) for name in sizes}
    wanted = {name: (asked[name], sizes[name].parameters) for name in sizes if name in loaded}
    device = _device(found, study, wanted, setting)

    on_gpu = "gpu_bytes" in device or study.compute.device == "cuda"
    if "name" not in device:
        on_gpu = on_gpu or (study.compute.device == "auto" and _may_have_a_gpu(setting))
    # Where the device is unknown, so are `auto` and `fast`. A GPU gets the benefit of the doubt.
    assumed = {name: _settled(asked[name], "bfloat16" if on_gpu else "float32") for name in sizes}
    precisions = assumed | device.get("precisions", {})
    costs = Costs(study, sizes, precisions, on_gpu)
    if room := device.get("gpu_bytes"):
        _gpu_memory(found, costs, jobs, room)
    if setting.slots.cores:
        _memory(found, costs, jobs, setting.slots.cores)
    _disk(found, Path(study.results), sum(map(costs.disk, jobs)), sizes)

    if requests := list(_requests(study, jobs)):
        found.facts["Requests"] = f"{'; '.join(requests)}. Their time is not counted below"

    found.seconds = {job.number: estimate_seconds(job, costs, Speed()) for job in jobs}
    # A cluster's nodes are not this machine.
    if setting.slots.cores and sum(found.seconds.values()) > WORTH_TIMING:
        found.speed = ask(about_speed, seconds=5)
        speed = Speed(**found.speed)
        found.seconds = {job.number: estimate_seconds(job, costs, speed) for job in jobs}
    slots = Slots(setting.slots.cores, setting.slots.gpus * on_gpu)
    where = f"on {_counted(slots.cores, 'core')}" if slots.cores else "with no queue"
    found.facts["Time"] = (
        f"about {in_words(slots.wall_seconds(jobs, found.seconds))} for "
        f"{_counted(len(jobs), 'job')} {where}"
        + ("; a GPU's speed is assumed, not measured" if on_gpu else ", give or take half")
    )
    return found


def _requests(study: Study, jobs: Sequence[Pending]) -> Iterator[str]:
    """Yield how many problems each job will put to an endpoint, unless their replies are saved."""
    for job in jobs:
        if job.rule == "ask_endpoint":
            count = study.addition.task(job.wildcards["model"], job.wildcards["shape"]).problems
        elif job.rule == "predict_endpoint_failures":
            count = study.hard_problems[job.wildcards["model"]].requests
        else:
            continue
        yield f"up to {count:,} to {study.models[job.wildcards['model']].url}"


def _configured_precision(study: Study, model: str) -> str:
    entry = study.models.get(model)
    precision = (entry and entry.precision) or study.compute.precision
    return _settled(precision, "float32") if model in NETWORKS else precision


def _precision(study: Study, model: str, jobs: Sequence[Pending]) -> str:
    """Return a model's precision as configured, or as an earlier job of this run settled it."""
    asked = _configured_precision(study, model)
    if any(job.rule == "fetch_model" and model_of(job) == model for job in jobs):
        return asked
    return recorded_precision(Path(study.results, "models", model), asked)


def _settled(precision: str, open_choice: str) -> str:
    return open_choice if precision in DEVICE_DEPENDENT else precision


def _may_have_a_gpu(setting: Setting) -> bool:
    return not setting.slots.cores or bool(visible_gpus())


def _models(
    found: Diagnosis, wanted: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[str, Size], dict[str, Source]]:
    if not wanted:
        return {}, {}
    answers = ask(about_models, wanted, seconds=20)
    sizes, sources, states = {}, {}, defaultdict(list)
    for name in wanted:
        if name not in answers:
            states["not checked, for want of an answer from the hub or its client"].append(name)
        elif isinstance(answer := answers[name], str):
            states["not to be had"].append(name)
            found.add("fails", f"{name}: {answer}")
        else:
            sizes[name], sources[name] = Size(**answer["size"]), Source(**answer["source"])
            states["to download" if sizes[name].download else "on this machine"].append(name)
    found.facts["Models"] = "; ".join(f"{how}: {', '.join(names)}" for how, names in states.items())
    return sizes, sources


def _rehearse(
    found: Diagnosis, study: Study, jobs: Sequence[Pending], sources: Mapping[str, Source]
) -> None:
    """Report what the jobs would fail on, as far as configs and tokenizers show it."""
    pending = defaultdict(list)
    for job in jobs:
        is_adders = model_of(job) in ADDERS and "shape" in job.wildcards
        if job.runs_model and (is_adders or model_of(job) in sources):
            pending[model_of(job)].append((job.rule, dict(job.wildcards)))
    if not pending:
        return
    answers = ask(about_jobs, study, sources, pending, seconds=120)
    for model, faults in answers.items():
        found.problems += [("fails", f"{model}: {fault}") for fault in faults]
    if unchecked := [str(model) for model in pending if model not in answers]:
        found.facts["Prompts"] = f"could not be checked from here for {', '.join(unchecked)}"


def _device(
    found: Diagnosis, study: Study, wanted: Mapping[str, tuple[str, float]], setting: Setting
) -> dict[str, Any]:
    """Check the device. `wanted` has the precision and the parameters of each model to load."""
    if not wanted and not setting.is_thorough:
        return {}
    asked = study.compute.device
    kept_in_bfloat16 = [
        name
        for name, (precision, _) in wanted.items()
        if precision == "bfloat16" != _configured_precision(study, name)
    ]
    is_plain = asked == "cpu" or (asked == "auto" and not _may_have_a_gpu(setting))
    is_plain = is_plain and all(precision != "fast" for precision, _ in wanted.values())
    if is_plain and not kept_in_bfloat16 and not setting.is_thorough:
        precisions = {
            name: _settled(precision, "float32") for name, (precision, _) in wanted.items()
        }
        device: dict[str, Any] = {"name": "cpu", "precisions": precisions}
    elif setting.uses_conda or not setting.slots.cores:
        device = {}
    else:
        device = ask(about_device, asked, wanted, seconds=60)

    if "fault" in device:
        found.add("stops", device["fault"])
    elif "name" not in device:
        found.facts["Device"] = f"{asked}, which cannot be checked from here; each job logs its own"
    else:
        found.facts["Device"] = device["name"]
    if "warning" in device:
        found.add("warns", device["warning"])
    if kept_in_bfloat16 and device.get("has_fast_bfloat16") is False:
        found.add(
            "warns",
            f"This run began {', '.join(kept_in_bfloat16)} in bfloat16 and keeps to it, which "
            "is slow on this device. `precision: float32` starts a model's jobs again.",
        )
    models = defaultdict(list)
    for name, precision in device.get("precisions", {}).items():
        models[precision].append(name)
    if models:
        found.facts["Precision"] = "; ".join(
            f"{p}: {', '.join(names)}" for p, names in models.items()
        )
    return device


def _too_large(
    costs: Costs, jobs: Sequence[Pending], room: float, where: str, with_lens: bool
) -> Iterator[tuple[Weight, str]]:
    for model, job in {model_of(job): job for job in jobs if job.runs_model}.items():
        weights, whole = costs.weight_bytes(job, False), costs.weight_bytes(job, with_lens)
        if whole <= room:
            continue
        copy = f", or {amount(whole)} with a float32 copy of its unembedding"
        is_half = WEIGHT_BYTES.get(costs.precisions.get(model or "", ""), 4) < 4
        yield (
            "stops",
            f"The weights of {model} take {amount(weights)}{copy if whole > weights else ''}, and "
            f"{where} has {amount(room)}. "
            + ("Leave it out" if is_half else "Give it `precision: bfloat16`, or leave it out")
            + ", or use a larger machine.",
        )


def _gpu_memory(found: Diagnosis, costs: Costs, jobs: Sequence[Pending], room: int) -> None:
    found.problems += _too_large(costs, jobs, room, "the GPU", with_lens=True)
    spare = {model_of(job): room - costs.weight_bytes(job) for job in jobs if job.runs_model}
    for model, left in spare.items():
        if 0 <= left < GPU_WORKING_BYTES:
            found.add(
                "warns",
                f"{model} leaves {amount(left)} of the GPU for CUDA and the batches, which may not "
                "do. If its jobs run out of memory, use a larger GPU.",
            )


def _memory(found: Diagnosis, costs: Costs, jobs: Sequence[Pending], cores: int) -> None:
    room, largest = host_memory(), sorted(jobs, key=costs.memory, reverse=True)
    threads = list(accumulate(job.threads for job in largest))
    peaks = list(accumulate(map(costs.memory, largest)))[: sum(used <= cores for used in threads)]
    peak = max(peaks, default=0)
    found.facts["Memory"] = f"up to about {amount(peak)}, of {amount(room)}"
    if too_large := list(_too_large(costs, jobs, room, "this machine's memory", not costs.on_gpu)):
        found.problems += too_large
    elif peak > room:
        fitting = max(1, sum(total <= room for total in peaks))
        found.add(
            "warns",
            "The largest jobs would not fit in memory together. If one is killed, run again "
            f"with --cores {min(threads[fitting - 1], max(1, cores - 1))}.",
        )


def _disk(found: Diagnosis, results: Path, stored: float, sizes: Mapping[str, Size]) -> None:
    download = sum(size.download for size in sizes.values())
    needs = [("results", results, stored, 0.4), ("downloads", hub_cache(), download, 1)]
    disks, lines = defaultdict(list), []
    for what, folder, size, least in needs:
        there = next(
            path for path in (folder.resolve(), *folder.resolve().parents) if path.exists()
        )
        if size:
            disks[there.stat().st_dev].append((there, size, least))
            room = amount(shutil.disk_usage(there).free)
            lines.append(f"up to {amount(size)} of {what} in {folder}, where {room} is free")
    if lines:
        found.facts["Disk"] = "; ".join(lines)
    for on_disk in disks.values():
        free, most = shutil.disk_usage(on_disk[0][0]).free, sum(size for _, size, _ in on_disk)
        if free < most:
            found.add(
                "stops" if free < sum(size * least for _, size, least in on_disk) else "warns",
                f"The disk of {on_disk[0][0]} has {amount(free)} free, and may need "
                f"{amount(most)}. Make room, move the downloads with HF_HOME, or store "
                "less with addition.storage and layer_problems.",
            )
