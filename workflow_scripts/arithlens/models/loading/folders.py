"""What a model's folder holds, read without any model library."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from arithlens.errors import InputError
from arithlens.io.checksums import Checksums
from arithlens.io.files import read_json

CONFIG_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
TOKENIZERS = ("tokenizer.json", "tokenizer.model", "vocab.json")
BLOCK = 2**24


def model_files(folder: Path) -> list[Path]:
    """Return the files that loading a model or a tokenizer from `folder` may read."""
    patterns = [*CONFIG_FILES, "*.safetensors", "*.tiktoken", "additional_chat_templates/*.jinja"]
    if any("auto_map" in read_json(folder / n) for n in ("config.json", "tokenizer_config.json")):
        patterns.append("*.py")
    files = {path for pattern in patterns for path in folder.glob(pattern)}
    return sorted(filter(Path.is_file, files | {folder / name for name in weight_names(folder)}))


def weight_names(folder: Path) -> list[str]:
    """Return the weight files that are loaded, and no others, such as a consolidated copy."""
    if (folder / ADAPTER_CONFIG).is_file():
        return [ADAPTER_WEIGHTS]
    return sorted({*read_json(folder / INDEX).get("weight_map", {}).values()}) or [WEIGHTS]


def tokenizer_folder(folder: Path) -> Path | None:
    """Return the folder with the tokenizer. A trainer saves it above its checkpoint folders."""
    places = [folder, folder.parent] if folder.name.startswith("checkpoint-") else [folder]
    return next((place for place in places if any((place / n).is_file() for n in TOKENIZERS)), None)


def files_digest(files: Iterable[Path]) -> str:
    digests = b"".join(map(bytes.fromhex, map(Checksums().of_file, files)))
    return f"sha256:{hashlib.sha256(digests).hexdigest()}"


def tensors_digest(paths: Iterable[Path]) -> str:
    """Return a hash of the tensors' values, whatever their names and their split into files."""
    digests = set()
    for path in paths:
        with path.open("rb") as file:
            start = 8 + int.from_bytes(file.read(8), "little")
            try:
                header = json.loads(file.read(min(start - 8, BLOCK)))
            except ValueError:
                raise InputError(f"{path} is damaged. Save or download it again.") from None
            header.pop("__metadata__", None)
            for first, end in (entry["data_offsets"] for entry in header.values()):
                digest = hashlib.sha256()
                file.seek(start + first)
                for at in range(first, end, BLOCK):
                    digest.update(file.read(min(BLOCK, end - at)))
                digests.add(digest.hexdigest())
    return hashlib.sha256(repr(sorted(digests)).encode()).hexdigest()
