"""Published files: downloaded or taken from a user's copies, and checked by their sha256."""

import hashlib
from pathlib import Path
from urllib.request import urlopen

from arithlens.errors import InputError


def name_in(url: str) -> str:
    return url.rsplit("/", 1)[1]


def local_copy(url: str, folder: Path) -> Path | None:
    """Return the first file at any depth under `folder` that has the name in `url`."""
    return min(folder.rglob(name_in(url)), default=None)


def fetch_file(
    url: str, sha256: str, local_copies: Path | None, setting: str, otherwise: str = ""
) -> bytes:
    """Return a file from under `local_copies`, which is the config's `setting`, or its address.

    If the download fails, the error offers `otherwise` as a second remedy.
    """
    if local_copies is not None:
        if (copy := local_copy(url, local_copies)) is None:
            raise InputError(
                f"{setting}: {local_copies} holds no {name_in(url)}. Get it from {url}."
            )
        content = copy.read_bytes()
    else:
        try:
            with urlopen(url, timeout=60) as response:
                content = response.read()
        except OSError as error:
            second = f", or {otherwise}" if otherwise else ""
            raise InputError(
                f"Could not download {url} ({error}). Name a folder with a copy as "
                f"{setting}{second}."
            ) from None
    return checked_content(content, sha256, url)


def checked_content(content: bytes, sha256: str, origin: str) -> bytes:
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(
            f"{Path(origin).name} is not the published file: its sha256 should be {sha256}. Get it "
            f"again from {origin}."
        )
    return content
