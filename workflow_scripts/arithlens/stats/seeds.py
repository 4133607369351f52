"""Random streams named by what they are for, so that no job's numbers depend on another's."""

import hashlib

import numpy as np


def derive_seed(*labels: object) -> int:
    """A 32-bit seed that depends on the labels alone, in every process and on every platform."""
    digest = hashlib.sha256("/".join(map(str, labels)).encode()).digest()
    return int.from_bytes(digest[:4], "little")


def stream(*labels: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(*labels))


def fraction(*labels: object) -> float:
    """A fixed point of [0, 1) for the labels: the same item always lands in the same split."""
    return derive_seed(*labels) / 2**32


def of_repeat(seed: int, repeat: int) -> int:
    """The seed of a network that is trained again. Repeat 0 is the first, and has the study's."""
    return derive_seed(seed, "repeat", repeat) if repeat else seed
