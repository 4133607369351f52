"""Downloading a model's files from the Hugging Face hub, or finding them in its cache."""

import errno
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path

from arithlens.errors import InputError
from arithlens.io.files import read_json

# The hub's client is imported within functions: the Snakefile reads this on hosts that lack it.
# Its `httpx` is another package from version 2 on, with errors of its own.

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
UNWRITABLE = (errno.EACCES, errno.EROFS, errno.EIO)


def download(name: str, revision: str | None, patterns: list[str]) -> Path:
    """Download the files that match, and return their folder, which is named by the commit."""
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import httpx

    snapshot = partial(
        snapshot_download, name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
    )
    with _explained(name, revision):
        try:
            return Path(snapshot(local_files_only=False))
        except (httpx.TransportError, OSError) as error:
            # After a full disk, the cache holds only a part of what was asked for.
            if _system_error(error) not in NO_ROOM:
                with suppress(errors.LocalEntryNotFoundError):
                    return Path(snapshot(local_files_only=True))
            raise


def fetch_code(folders: Iterable[Path]) -> None:
    """Download the code that a model's config files name in another repository, unless cached."""
    from huggingface_hub import try_to_load_from_cache

    files = [
        folder / name for folder in folders for name in ("config.json", "tokenizer_config.json")
    ]
    named = json.dumps([read_json(file).get("auto_map") for file in files])
    for repository, module in re.findall(r'"([^"]+)--([^"]+)\.\w+"', named):
        if not isinstance(try_to_load_from_cache(repository, f"{module}.py"), str):
            download(repository, None, ["*.py"])


def remote_size(name: str, commit: str, file: str) -> int:
    """Return a file's size in bytes, without downloading it."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _explained(name, commit):
        return get_hf_file_metadata(hf_hub_url(name, file, revision=commit)).size or 0


@contextmanager
def _explained(name: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx

    try:
        yield
    # Xet's client raises RuntimeError.
    except (httpx.TransportError, OSError, RuntimeError, errors.HFValidationError) as error:
        raise InputError(_refusal(name, revision or "main", error)) from None


def _system_error(error: BaseException) -> int | None:
    """Return the errno behind an error. Xet's client gives it only in its message."""
    in_message = re.search(r"\(os error (\d+)\)|Os \{ code: (\d+)", str(error))
    return int(in_message[1] or in_message[2]) if in_message else getattr(error, "errno", None)


def _refusal(name: str, revision: str, error: BaseException) -> str:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    response = getattr(error, "response", None)
    status = f" (status {response.status_code})" if response is not None else ""
    message = " ".join((getattr(error, "server_message", None) or "").split())[:400]
    explanation = f' The hub says: "{message}"' if message else ""
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{name} is gated{status}. Accept its licence at https://huggingface.co/{name}, "
            f"then log in with `hf auth login`.{explanation}"
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            f"{name} is neither a folder nor a model that the hub knows{status}. Check its "
            "spelling, or log in with `hf auth login` if it is private."
        )
    if response is not None:
        # A signed address has a credential in its query.
        address = str(response.url).partition("?")[0]
        commit = re.search(r"\b[0-9a-f]{40}\b", address)
        at = f", commit {commit[0]}" if commit and commit[0] != revision else ""
        return (
            f"The hub would not serve {name} at the revision {revision}{at}{status}.{explanation} "
            f"{_remedy(response.status_code)} The request was {address}"
        )
    cache, code = Path(constants.HF_HUB_CACHE), _system_error(error)
    if code in NO_ROOM:
        there = next(folder for folder in (cache, *cache.parents) if folder.exists())
        return (
            f"The disk of {cache} has no room for {name}: {os.strerror(code)}. It has "
            f"{shutil.disk_usage(there).free / 1e9:.1f} GB free. Make room, or set HF_HOME to a "
            "folder on another disk."
        )
    if code and (getattr(error, "filename", None) or code in UNWRITABLE):
        return (
            f"{name} could not be stored in {cache}: {os.strerror(code)}. Set HF_HOME to a folder "
            "that you can write to, on a disk with room."
        )
    if type(error) in (OSError, RuntimeError):
        cause = re.sub(r"\?\S+", "", " ".join(str(error).split()))[:400]
        return f"The download of {name} failed: {cause} Run the same command again."
    return (
        f"{name} is no folder, the cache {cache} lacks its revision {revision}, "
        f"and the hub is out of reach ({type(error).__name__}). Check the connection and "
        "HF_HUB_OFFLINE, or set HF_HOME to a cache that has it."
    )


def _remedy(status: int) -> str:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return "Check that your token may read it, and log in with `hf auth login`."
    if status == HTTPStatus.NOT_FOUND:
        return "Give the model a `revision` that it serves."
    return "Try again later."
