"""The exceptions that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A config, file or model that cannot be used. The message names the cause and the remedy."""


class DamagedFile(InputError):
    """A stored file that is missing, cut short or unreadable."""

    def __init__(self, path: object, fault: object) -> None:
        super().__init__(
            f"{path} is damaged ({fault}). If a study made it, delete it and run the study again "
            "with it, or the folder that its job made, as the target."
        )


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    """Return a question that suggests the closest of the `known` names, or else `otherwise`."""
    closest = get_close_matches(name, known, n=1)
    return f"Did you mean {closest[0]}?" if closest else otherwise
