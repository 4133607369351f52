"""Downloading a model's files from the Hugging Face hub, or finding them in its cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arithlens.errors import InputError

# The hub's client is imported within functions: the Snakefile reads this on hosts that lack it.
# Its `httpx` is another package from version 2 on, with errors of its own.


def download(name: str, revision: str | None, patterns: list[str]) -> Path:
    """The snapshot's folder, which is named by its commit."""
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import httpx

    def snapshot(cached: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=patterns,
                ignore_patterns=["*/*"],
                local_files_only=cached,
            )
        )

    with _explained(name, revision):
        try:
            return snapshot(cached=False)
        except (httpx.TransportError, OSError):
            with suppress(errors.LocalEntryNotFoundError):
                return snapshot(cached=True)
            raise


def remote_size(name: str, commit: str, file: str) -> int:
    """In bytes, without downloading it."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _explained(name, commit):
        return get_hf_file_metadata(hf_hub_url(name, file, revision=commit)).size or 0


@contextmanager
def _explained(name: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx

    try:
        yield
    except (httpx.TransportError, OSError, errors.HFValidationError) as error:
        raise InputError(_refusal(name, revision or "main", error)) from None


def _refusal(name: str, revision: str, error: BaseException) -> str:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    response = getattr(error, "response", None)
    status = f" (status {response.status_code})" if response is not None else ""
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{name} is gated{status}. Accept its licence at https://huggingface.co/{name}, "
            "then log in with `hf auth login`."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            f"{name} is neither a folder nor a model that the hub knows{status}. Check its "
            "spelling, or log in with `hf auth login` if it is private."
        )
    if response is not None:
        commit = re.search(r"\b[0-9a-f]{40}\b", str(response.url))
        at = f", commit {commit[0]}" if commit and commit[0] != revision else ""
        return (
            f"The hub would not serve {name} at the revision {revision}{at}{status}. Give the "
            f"model a `revision` that it serves, or try later. The request was {response.url}"
        )
    if isinstance(error, OSError) and error.filename:
        return (
            f"{name} could not be stored in {constants.HF_HUB_CACHE}: {error.strerror}. Set "
            "HF_HOME to a folder that you can write to, on a disk with room."
        )
    return (
        f"{name} is no folder, the cache {constants.HF_HUB_CACHE} lacks its revision {revision}, "
        f"and the hub is out of reach ({type(error).__name__}). Check the connection and "
        "HF_HUB_OFFLINE, or set HF_HOME to a cache that has it."
    )
