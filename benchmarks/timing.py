"""Timing two ways of getting the same numbers."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Work = Callable[[], np.ndarray]


@dataclass(frozen=True)
class Cost:
    result: np.ndarray
    seconds: float
    megabytes: float


def _status(field: str) -> float:
    match = re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    assert match is not None
    return int(match[1]) / 1024


def cost(work: Work, repeats: int = 1) -> Cost:
    """The best time of `repeats`, and the peak memory above what was held before. Linux only."""
    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, times = _status("VmRSS"), []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return Cost(result, min(times), _status("VmHWM") - before)


def compare(
    work: str, ours: Work, peers: dict[str, Work], tolerance: float, repeats: int = 1
) -> None:
    """Print one line per peer, having checked that its numbers are ours."""
    ours()
    own = cost(ours, repeats)
    for name, peer in peers.items():
        other = cost(peer, repeats)
        difference = np.abs(own.result - other.result).max()
        if not difference <= tolerance:
            raise SystemExit(f"{work}: {name} gives other numbers, by up to {difference:g}.")
        print(
            f"| {work} | {name} | {own.seconds:.2f} s | {other.seconds:.2f} s "
            f"| {other.seconds / own.seconds:.2f} | {own.megabytes:.0f} / {other.megabytes:.0f} MB "
            f"| {difference:.0e} |",
            flush=True,
        )
