"""Giving each local GPU job a card to itself. Snakemake counts GPUs, but assigns none."""

import fcntl
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

# How the Snakefile tells local jobs which cards there are. Unset under a cluster's scheduler.
CARDS = "ARITHLENS_CARDS"


def visible_cards() -> list[str]:
    """The GPUs that this process may use, found without importing torch."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        listed = os.environ["CUDA_VISIBLE_DEVICES"].split(",")
        return [card.strip() for card in listed if card.strip() not in ("", "-1")]
    if shutil.which("nvidia-smi") is None:
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    result = subprocess.run(query, capture_output=True, text=True, check=False)
    return result.stdout.split() if result.returncode == 0 else []


def try_lock(path: Path) -> IO[str] | None:
    """An open file that holds the lock until it is closed or its process dies; None if taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def claim_card(cards: Sequence[str], locks: Path) -> IO[str]:
    """Wait for a free card, and hide all others from this process."""
    while True:
        for card in cards:
            if lock := try_lock(locks / f"gpu-{card}.lock"):
                os.environ["CUDA_VISIBLE_DEVICES"] = card
                return lock
        time.sleep(1)
