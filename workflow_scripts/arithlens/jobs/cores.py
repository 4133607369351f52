"""Lending a run's idle cores to a model's forward passes."""

import time
from typing import TYPE_CHECKING

import psutil

if TYPE_CHECKING:
    from torch import nn

# How the Snakefile tells local jobs how many cores the run may use. Unset under a scheduler.
CORES = "ARITHLENS_CORES"
# The machine counts as idle while all other processes use less than this share of one core.
IDLE, SECONDS_BETWEEN_LOOKS = 0.35, 2.0
# A smaller model gains nothing from more threads.
FEWEST_WEIGHTS = 50_000_000


def others_seconds() -> float:
    """Return the CPU time that all other processes have used."""
    machine = psutil.cpu_times()
    return float(machine.user + machine.nice + machine.system - time.process_time())


class IdleWatch:
    """Says whether the machine was otherwise idle since it last looked."""

    def __init__(self) -> None:
        self._then, self._used, self._is_idle = time.monotonic(), others_seconds(), False

    def is_idle(self) -> bool:
        if (elapsed := time.monotonic() - self._then) >= SECONDS_BETWEEN_LOOKS:
            used = others_seconds()
            self._is_idle = used - self._used < IDLE * elapsed
            self._then, self._used = self._then + elapsed, used
        return self._is_idle


def lend_idle_cores(model: "nn.Module", cores: int) -> None:
    """Give each forward pass `cores` threads while nothing else runs, and else the job's own.

    All other work keeps to the job's threads, since rounding would change what a probe learns.
    """
    import torch

    watch, threads = IdleWatch(), torch.get_num_threads()

    def before(*_: object) -> None:
        torch.set_num_threads(max(cores, threads) if watch.is_idle() else threads)

    model.register_forward_pre_hook(before)
    model.register_forward_hook(lambda *_: torch.set_num_threads(threads), always_call=True)
