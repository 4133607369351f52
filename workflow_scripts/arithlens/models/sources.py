"""Finding a model's files, on the hub or on disk, without loading them."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from arithlens.errors import InputError
from arithlens.files import FORMAT, atomically, check_format
from arithlens.models.architectures import architecture_of

DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja"]
WEIGHTS = ["*.safetensors"]
POINTER = "source.json"


@dataclass(frozen=True)
class Source:
    """A model on this disk. `version` is its hub commit, or a hash of a local folder's files."""

    name: str
    version: str
    folder: str
    adapter: str | None = None

    def save(self, folder: Path) -> None:
        with atomically(folder / POINTER) as partial:
            partial.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2))


def model_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in DESCRIPTIONS + WEIGHTS for path in folder.glob(pattern))


def adapter_base(folder: Path) -> str | None:
    """The model that a PEFT adapter was tuned from, or None if the folder holds no adapter."""
    path = folder / "adapter_config.json"
    return json.loads(path.read_text())["base_model_name_or_path"] if path.is_file() else None


def local_files(source: str) -> list[str]:
    """A local model's files, and its base's if it is an adapter; none for a hub id."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        return []
    base = adapter_base(folder)
    return [*map(str, model_files(folder)), *(local_files(base) if base else [])]


def locate(name: str, revision: str | None = None) -> Source:
    """Resolve a hub id or a folder. Weights are downloaded only for a supported architecture."""
    local = Path(name).expanduser()
    if (local / POINTER).is_file():
        return _follow(local / POINTER)
    folder = local.resolve() if local.is_dir() else _download(name, revision, DESCRIPTIONS)
    base = adapter_base(folder)
    if base is None:
        if not (folder / "config.json").is_file():
            raise InputError(f"{name} has no config.json. Save the model with save_pretrained().")
        architecture_of(json.loads((folder / "config.json").read_text()).get("model_type"), name)
    if not local.is_dir():
        folder = _download(name, folder.name, DESCRIPTIONS + WEIGHTS)
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"{name} has no safetensors weights, and pickled ones are never loaded. "
            "Convert it with save_pretrained() and name that folder."
        )
    version = _digest(folder) if local.is_dir() else folder.name
    if base is None:
        return Source(name, version, str(folder))
    parent = locate(base)
    return Source(name, f"{version} on {parent.version}", parent.folder, str(folder))


def _follow(pointer: Path) -> Source:
    fields = json.loads(pointer.read_text())
    check_format(fields.pop("format", None), pointer)
    source = Source(**fields)
    if not Path(source.folder).is_dir():
        raise InputError(
            f"The files of {source.name} are no longer in {source.folder}. "
            f"Delete {pointer.parent} and run again to fetch them."
        )
    return source


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in model_files(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    # Imported here because the Snakefile reads this module on hosts that have no hub client.
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        )
    except errors.GatedRepoError:
        raise InputError(
            f"{name} is gated. Accept its licence at https://huggingface.co/{name}, "
            "then log in with `hf auth login`."
        ) from None
    except (errors.HfHubHTTPError, errors.HFValidationError, FileNotFoundError) as error:
        raise InputError(
            f"{name} is neither a folder nor a model that the hub would serve. Check its spelling "
            "and the connection, or log in with `hf auth login` if it is private. "
            f"({type(error).__name__})"
        ) from None
