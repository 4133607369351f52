"""Keeping the folders of the author's disk out of what is published."""

import re
from typing import Any

# The config keys whose values, at any depth, may be paths.
PATH_KEYS = ("source", "base", "tokenizer", "file", "function", "custom_regimes", "local_copies")
# An endpoint's address may name a private host.
HIDDEN_URL = "https://endpoint.invalid"


def without_folders(path: str) -> str:
    """Return the last name of a path that leads out of the working folder; any other, unchanged."""
    return re.sub(r"^(/|~|\.\./)(.*/(?=[^/]))?", "", path)


def scrubbed(value: Any, is_path: bool = False) -> Any:
    """Return a copy of a config or a run's record, with `without_folders` applied to its paths."""
    if isinstance(value, dict):
        value = value | {"url": HIDDEN_URL} if isinstance(value.get("url"), str) else value
        return {
            # Under any other key, a mapping is the entry of something that a user named so.
            key: scrubbed(inner, is_path or key == "custom_regimes")
            if isinstance(inner, dict)
            else scrubbed(inner, is_path or key in PATH_KEYS)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [scrubbed(inner, is_path) for inner in value]
    return without_folders(value) if is_path and isinstance(value, str) else value
