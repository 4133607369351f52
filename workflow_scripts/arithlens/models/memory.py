"""Giving memory back as soon as a pass or a batch ends."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_cycles() -> Iterator[None]:
    """Collect the reference cycles that the block made.

    nnsight ends a trace by an exception, whose frames hold the pass's tensors in a cycle. Python
    counts objects and not bytes, so it would let many batches pile up. Pausing the collector keeps
    those cycles in the youngest generation, which takes microseconds to sweep.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)
        if enabled:
            gc.enable()


def keep_few_kernels() -> None:
    """Limit the kernels that oneDNN and torch cache, by default for 1,024 shapes at 0.6 MB each.

    A pass has about ten shapes. Both read their limit once, at the first matmul.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "32")


def release_freed_memory() -> None:
    """Hand the heap's free pages to the system. Worth its cost only between large batches.

    Small results that are kept split the holes that large tensors leave, so glibc takes new memory
    for later batches, and a job's size would grow with their number.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)
