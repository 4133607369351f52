"""The released import path of the corrector."""

from arithlens.addition.correction.corrector import Corrector, load_corrector

__all__ = ["Corrector", "load_corrector"]
