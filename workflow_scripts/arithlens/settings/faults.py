"""Pydantic's errors as one plain line each."""

from types import UnionType
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from arithlens.errors import did_you_mean


def explain(error: ErrorDetails, root: type[BaseModel]) -> str:
    key = ".".join(str(part) for part in error["loc"] if "[" not in str(part))
    if error["type"] == "extra_forbidden":
        known = _keys_at(root, error["loc"][:-1])
        listing = f"The keys here are {', '.join(known)}."
        return f"{key}: unknown key. {did_you_mean(str(error['loc'][-1]), known, listing)}"
    if error["type"] == "value_error":
        return ": ".join(filter(None, [key, str(error["ctx"]["error"])])) + "."
    if error["type"] == "missing":
        return f"{key}: missing. Add it."
    if error["type"] == "string_pattern_mismatch":
        return f"{key}: {error['input']!r} is not a name. Use letters, digits, '.', '_' and '-'."
    return f"{key}: {error['msg']}, not {error['input']!r}."


def _keys_at(root: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    """Return the keys that the schema allows at a location in the config."""
    kind: Any = root
    for part in location:
        is_section = isinstance(kind, type) and issubclass(kind, BaseModel)
        kind = kind.model_fields[part].annotation if is_section else get_args(kind)[-1]
        while isinstance(kind, UnionType) or hasattr(kind, "__metadata__"):
            kind = get_args(kind)[0]
    return list(kind.model_fields)
