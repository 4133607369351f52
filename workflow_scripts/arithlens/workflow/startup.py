"""How the workflow's processes start and stop."""

import atexit
import gc
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from arithlens.errors import InputError

# The process of the Snakemake that starts a job's script. On a cluster, it is on the job's node.
PARENT = "ARITHLENS_PARENT"


def collect_rarely() -> None:
    """Make Python's garbage collector run seldom, and not at all on exit.

    Importing the libraries makes a million objects that all live on, and each run visits them.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def do_without_a_compiler() -> None:
    """Stop torch from compiling GPU kernels as it runs, since nodes often lack a C compiler.

    It has ordinary kernels for the same work. Call this before it is imported.
    """
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True


def end_with(parent: int) -> None:
    """End this process when `parent` ends. A Snakemake that is killed cannot stop its jobs."""

    def watch() -> None:
        while _is_alive(parent):
            time.sleep(0.2)
        os._exit(1)

    # A container may hide the parent. The job's own lock then keeps a later copy waiting.
    if _is_alive(parent):
        threading.Thread(target=watch, daemon=True).start()


def stop(message: object) -> NoReturn:
    """End with a message alone. Snakemake would print a traceback for any exception."""
    print(message, file=sys.stderr, flush=True)
    os._exit(1)


@contextmanager
def refusing() -> Iterator[None]:
    """Stop the run on bad input."""
    try:
        yield
    except InputError as error:
        stop(error)
