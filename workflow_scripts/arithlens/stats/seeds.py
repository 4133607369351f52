"""Random streams named by what they are for, so that no job's numbers depend on another's."""

import hashlib

import numpy as np


def derive_seed(*labels: object) -> int:
    """Return a 32-bit seed that depends on the labels alone, in any process, on any platform."""
    digest = hashlib.sha256("/".join(map(str, labels)).encode()).digest()
    return int.from_bytes(digest[:4], "little")


def stream(*labels: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(*labels))


def fraction(*labels: object) -> float:
    """Hash the labels to a point of [0, 1), so that an item always lands in the same split."""
    return derive_seed(*labels) / 2**32


def of_repeat(seed: int, repeat: int) -> int:
    """Return the seed of one of a network's training runs. Repeat 0 has the study's seed."""
    return derive_seed(seed, "repeat", repeat) if repeat else seed
