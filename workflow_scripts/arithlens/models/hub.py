"""Downloading a model's files from the Hugging Face hub, or finding them in its cache."""

from pathlib import Path

from arithlens.errors import InputError


def download(name: str, revision: str | None, patterns: list[str]) -> Path:
    """The snapshot's folder, which is named by its commit."""
    # Imported here because the Snakefile reads this module on hosts that have no hub client.
    from httpx import TransportError
    from huggingface_hub import errors, snapshot_download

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

    try:
        try:
            return snapshot(cached=False)
        except (TransportError, errors.OfflineModeIsEnabled):
            return snapshot(cached=True)
    except errors.GatedRepoError:
        raise InputError(
            f"{name} is gated. Accept its licence at https://huggingface.co/{name}, "
            "then log in with `hf auth login`."
        ) from None
    except (errors.HfHubHTTPError, errors.HFValidationError, FileNotFoundError) as error:
        response = getattr(error, "response", None)
        cause = type(error).__name__ + (f", status {response.status_code}" if response else "")
        raise InputError(
            f"{name} is neither a folder nor a model that the hub or its cache would serve at the "
            f"revision {revision or 'main'}. Check its spelling, its revision and the connection, "
            f"or log in with `hf auth login` if it is private. ({cause})"
        ) from None
