"""Freeing a pass's tensors as soon as it ends."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected() -> Iterator[None]:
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
