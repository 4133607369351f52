"""Locks that die with their process: on a results folder, on a job, and on a GPU."""

import errno
import fcntl
import os
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import IO

from arithlens.io.files import unwritable

# How the Snakefile tells local jobs which GPUs there are. Unset under a cluster's scheduler.
GPUS = "ARITHLENS_GPUS"
# What a file system without locks answers, as some Lustre and NFS mounts do.
NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@cache
def _warn_of_no_locks() -> None:
    print(
        "Warning: this file system has no locks. Nothing stops a second run in this folder, or "
        "two jobs from sharing a GPU.",
        file=sys.stderr,
    )


def try_lock(path: Path) -> IO[str] | None:
    """Return a file that holds the lock until it is closed, or None if the lock is taken."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a")
    except OSError as error:
        raise unwritable(path, error) from None
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
        _warn_of_no_locks()
    return file


def claim_job(path: Path) -> IO[str]:
    """Wait for any copy of this job that a killed run left behind, as a cluster's queue does."""
    if not (lock := try_lock(path)):
        print("Waiting for a copy of this job from an earlier run to end.", file=sys.stderr)
    while not lock:
        time.sleep(1)
        lock = try_lock(path)
    return lock


def claim_gpu(gpus: Sequence[str], locks: Path) -> IO[str]:
    """Wait for a free GPU, and hide all others. Snakemake counts GPUs, but assigns none."""
    while True:
        for gpu in gpus:
            if lock := try_lock(locks / f"gpu-{gpu}.lock"):
                os.environ["CUDA_VISIBLE_DEVICES"] = gpu
                return lock
        time.sleep(1)
