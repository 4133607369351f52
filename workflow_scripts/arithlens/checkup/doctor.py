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

from arithlens.cards import visible_cards
from arithlens.checkup.costs import Costs, model_of, network_sizes
from arithlens.checkup.inquiries import ask
from arithlens.checkup.sizes import Size, of_billions
from arithlens.settings.study import Study
from arithlens.workflow.pending import Pending, Slots, in_words

# The most seconds that the hub and torch get for their answers.
PATIENCE = {"models": 20, "device": 60}
CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Problem:
    """One that `stops` the run dooms most of it. One that `fails` costs some jobs."""

    weight: Literal["stops", "fails", "warns"]
    text: str


@dataclass(frozen=True)
class Setting:
    """How Snakemake was asked to run. `whereabouts` are the arguments that locate each model."""

    slots: Slots
    whereabouts: Mapping[str, Mapping[str, Any]]
    uses_conda: bool = False
    # Whether to ask torch even where the answer can only be the CPU and the configured precision.
    is_thorough: bool = False


@dataclass
class Diagnosis:
    facts: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    # The estimate for each job, by its number.
    seconds: dict[int, float] = field(default_factory=dict)

    def has(self, *weights: str) -> bool:
        return any(problem.weight in weights for problem in self.problems)

    def __str__(self) -> str:
        lines = list(self.facts.items())
        lines += [("Warning" if p.weight == "warns" else "PROBLEM", p.text) for p in self.problems]
        wrap = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
        wrap.subsequent_indent = " " * 11
        return "\n".join(wrap.fill(f"{name:<11}{text}") for name, text in lines)


def amount(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e8 else f"{size / 1e6:.1f} MB"


def host_memory() -> int:
    """In bytes, within a container's limit."""
    limit = CGROUP_LIMIT.read_text().strip() if CGROUP_LIMIT.is_file() else ""
    total: int = psutil.virtual_memory().total
    return min(total, int(limit)) if limit.isdigit() else total


def hub_cache() -> Path:
    """Where the hub's client keeps its files, by the variables that it documents."""
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{cache}/huggingface"
    return Path(os.environ.get("HF_HUB_CACHE") or f"{home}/hub").expanduser()


def diagnose(study: Study, jobs: Sequence[Pending], setting: Setting) -> Diagnosis:
    found = Diagnosis()
    used = {model_of(job) for job in jobs if job.runs_model or job.rule == "fetch_model"}
    sizes = {name: of_billions(own.billions) for name, own in study.models.items()}
    sizes |= network_sizes(study)
    sizes |= _models(found, {n: own for n, own in setting.whereabouts.items() if n in used})
    loaded = {model_of(job) for job in jobs if job.runs_model}
    device = _device(found, study, {n: own for n, own in sizes.items() if n in loaded}, setting)

    on_card = "card_bytes" in device or study.compute.device == "cuda"
    if "name" not in device:
        on_card = on_card or (study.compute.device == "auto" and _may_have_a_card(setting))
    # Where the device is unknown, so are `auto` and `fast`. A card gets the benefit of the doubt.
    assumed = {
        name: _precision(study, name, "bfloat16" if on_card else "float32") for name in sizes
    }
    precisions = assumed | device.get("precisions", {})
    costs = Costs(study, sizes, precisions, on_card, device.get("name", ""))
    found.problems += _card_memory(costs, jobs, device.get("card_bytes"))
    if setting.slots.cores:
        _memory(found, costs, jobs, setting.slots.cores)
    else:
        found.problems += _understated(study, sizes)
    _disk(found, Path(study.results), sum(map(costs.disk, jobs)), sizes)

    found.seconds = {job.number: costs.seconds(job) for job in jobs}
    slots = Slots(setting.slots.cores, setting.slots.cards * on_card)
    where = f"on {slots.cores} core{'s' * (slots.cores != 1)}" if slots.cores else "with no queue"
    found.facts["Time"] = (
        f"about {in_words(slots.wall_seconds(jobs, found.seconds))} for {len(jobs)} "
        f"job{'s' * (len(jobs) != 1)} {where}"
        + ("; a GPU's speed is assumed, not measured" if on_card else ", give or take half")
    )
    return found


def _precision(study: Study, model: str, open_choice: str | None = None) -> str:
    """As configured, with `open_choice` for one that the device decides."""
    entry = study.models.get(model)
    own = (entry and entry.precision) or study.compute.precision
    return open_choice if open_choice and own in ("auto", "fast") else own


def _understated(study: Study, sizes: Mapping[str, Size]) -> Iterator[Problem]:
    for name, entry in study.models.items():
        if (billions := sizes[name].parameters / 1e9) > 1.25 * entry.billions + 0.1:
            yield Problem(
                "warns",
                f"Jobs on {name} will ask the cluster for too little memory. Give it "
                f"`billions: {billions:.2g}`.",
            )


def _may_have_a_card(setting: Setting) -> bool:
    return not setting.slots.cores or bool(visible_cards())


def _models(found: Diagnosis, whereabouts: Mapping[str, Mapping[str, Any]]) -> dict[str, Size]:
    if not whereabouts:
        return {}
    answers = ask("models", whereabouts, PATIENCE["models"])
    sizes = {name: Size(**own) for name, own in answers.items() if isinstance(own, dict)}
    states = defaultdict(list)
    for name in whereabouts:
        if name in sizes:
            states["to download" if sizes[name].download else "on this machine"].append(name)
        elif name in answers:
            states["not to be had"].append(name)
            found.problems.append(Problem("fails", f"{name}: {answers[name]}"))
        else:
            states["not checked, for want of an answer from the hub or its client"].append(name)
    found.facts["Models"] = "; ".join(f"{how}: {', '.join(own)}" for how, own in states.items())
    return sizes


def _device(
    found: Diagnosis, study: Study, sizes: Mapping[str, Size], setting: Setting
) -> dict[str, Any]:
    if not sizes and not setting.is_thorough:
        return {}
    asked = study.compute.device
    wanted = {name: (_precision(study, name), own.parameters) for name, own in sizes.items()}
    is_plain = asked == "cpu" or (asked == "auto" and not _may_have_a_card(setting))
    is_plain = is_plain and all(own != "fast" for own, _ in wanted.values())
    if is_plain and not setting.is_thorough:
        precisions = {name: _precision(study, name, "float32") for name in sizes}
        device: dict[str, Any] = {"name": "cpu", "precisions": precisions}
    elif setting.uses_conda or not setting.slots.cores:
        device = {}
    else:
        device = ask("device", {"device": asked, "wanted": wanted}, PATIENCE["device"])

    if "fault" in device:
        found.problems.append(Problem("stops", device["fault"]))
    elif "name" not in device:
        found.facts["Device"] = f"{asked}, which cannot be checked from here; each job logs its own"
    else:
        found.facts["Device"] = device["name"]
    if "warning" in device:
        found.problems.append(Problem("warns", device["warning"]))
    models = defaultdict(list)
    for name, precision in device.get("precisions", {}).items():
        models[precision].append(name)
    if models:
        found.facts["Precision"] = "; ".join(f"{p}: {', '.join(own)}" for p, own in models.items())
    return device


def _too_large(costs: Costs, jobs: Sequence[Pending], room: float, where: str) -> Iterator[Problem]:
    weights = {model_of(job): costs.weight_bytes(job) for job in jobs if job.runs_model}
    for model, size in weights.items():
        if size > room:
            yield Problem(
                "stops",
                f"The weights of {model} take {amount(size)}, and {where} has "
                f"{amount(room)}. Give it `precision: bfloat16` if it has not got that, or "
                "leave it out, or use a larger machine.",
            )


def _card_memory(costs: Costs, jobs: Sequence[Pending], room: int | None) -> list[Problem]:
    return list(_too_large(costs, jobs, room, "the GPU")) if room else []


def _memory(found: Diagnosis, costs: Costs, jobs: Sequence[Pending], cores: int) -> None:
    room, largest = host_memory(), sorted(jobs, key=costs.memory, reverse=True)
    threads = list(accumulate(job.threads for job in largest))
    peaks = list(accumulate(map(costs.memory, largest)))[: sum(own <= cores for own in threads)]
    peak = max(peaks, default=0)
    found.facts["Memory"] = f"up to about {amount(peak)}, of {amount(room)}"
    if too_large := list(_too_large(costs, jobs, room, "this machine's memory")):
        found.problems += too_large
    elif peak > room:
        fitting = max(1, sum(own <= room for own in peaks))
        found.problems.append(
            Problem(
                "warns",
                "The largest jobs would not fit in memory together. If one is killed, run again "
                f"with --cores {min(threads[fitting - 1], max(1, cores - 1))}.",
            )
        )


def _disk(found: Diagnosis, results: Path, stored: float, sizes: Mapping[str, Size]) -> None:
    download = sum(size.download for size in sizes.values())
    needs = [("results", results, stored, 0.4), ("downloads", hub_cache(), download, 1)]
    disks, said = defaultdict(list), []
    for what, folder, size, least in needs:
        there = next(own for own in (folder.resolve(), *folder.resolve().parents) if own.exists())
        if size:
            disks[there.stat().st_dev].append((there, size, least))
            room = amount(shutil.disk_usage(there).free)
            said.append(f"up to {amount(size)} of {what} in {folder}, where {room} is free")
    if said:
        found.facts["Disk"] = "; ".join(said)
    for own in disks.values():
        free, most = shutil.disk_usage(own[0][0]).free, sum(size for _, size, _ in own)
        if free < most:
            found.problems.append(
                Problem(
                    "stops" if free < sum(size * least for _, size, least in own) else "warns",
                    f"The disk of {own[0][0]} has {amount(free)} free, and may need "
                    f"{amount(most)}. Make room, move the downloads with HF_HOME, or store "
                    "less with addition.storage and layer_problems.",
                )
            )
