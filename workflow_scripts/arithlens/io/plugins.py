"""Functions that users write in their own files and name in the config."""

import runpy
from collections.abc import Callable
from typing import Any

from arithlens.errors import InputError


def load_function(reference: str) -> Callable[..., Any]:
    """Return the function that a reference such as `my_file.py:my_function` names."""
    file, _, name = reference.rpartition(":")
    function = runpy.run_path(file).get(name)
    if not callable(function):
        raise InputError(f"{file} defines no function {name}. Correct the config or the file.")
    return function
