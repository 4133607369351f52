"""How the workflow's processes start and stop."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from arithlens.errors import InputError


def collect_rarely() -> None:
    """Importing the libraries makes a million objects that all live on.

    By default Python searches them for garbage again and again, and once more on exit.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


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
