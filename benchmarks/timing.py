"""Timing two ways of getting the same numbers."""

import gc
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from arithlens.models.memory import release_freed_memory

# Gives the numbers to compare, or None if it is only a limit on speed.
Work = Callable[[], Any]
ROUNDS = 5
# Work that has taken this long is not repeated, since it has averaged over the machine's load.
ENOUGH_SECONDS = 25


@dataclass(frozen=True)
class Cost:
    result: Any
    seconds: float
    megabytes: float


def _status(field: str) -> float:
    match = re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    assert match is not None
    return int(match[1]) / 1024


def _cost(work: Work) -> Cost:
    """Measure the time, and the peak memory above what was held before. Linux only."""
    gc.collect()
    release_freed_memory()
    Path("/proc/self/clear_refs").write_text("5")
    before, start = _status("VmRSS"), time.perf_counter()
    result = work()
    return Cost(result, time.perf_counter() - start, _status("VmHWM") - before)


def costs(works: Sequence[Work]) -> list[Cost]:
    """Return each work's median cost. They take turns, so that a slow minute falls on all."""
    runs: list[list[Cost]] = [[] for _ in works]
    for _ in range(ROUNDS):
        for work, samples in zip(works, runs, strict=True):
            if sum(run.seconds for run in samples) < ENOUGH_SECONDS:
                samples.append(_cost(work))
    return [
        Cost(
            samples[0].result,
            median(r.seconds for r in samples),
            median(r.megabytes for r in samples),
        )
        for samples in runs
    ]


def compare(work: str, ours: Work, peers: dict[str, Work], tolerance: float) -> None:
    """Print one line per peer, having checked that its numbers are ours."""
    ours()
    mine, *others = costs([ours, *peers.values()])
    for name, other in zip(peers, others, strict=True):
        agreement = "no numbers"
        if other.result is not None:
            difference = np.abs(mine.result - other.result).max()
            if not difference <= tolerance:
                raise SystemExit(f"{work}: {name} gives other numbers, by up to {difference:g}.")
            agreement = f"equal to {difference:.0e}"
        print(
            f"| {work} | {name} | {mine.seconds:.2f} s against {other.seconds:.2f} s "
            f"| {other.seconds / mine.seconds:.2f} times "
            f"| {mine.megabytes:.0f} against {other.megabytes:.0f} MB | {agreement} |",
            flush=True,
        )
