"""Finding a model's files, on the hub or on disk, without loading them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from arithlens.errors import InputError
from arithlens.io.checksums import Checksums
from arithlens.io.files import FORMAT, atomically, check_format, read_json
from arithlens.models.loading.architectures import ARCHITECTURES
from arithlens.models.loading.folders import (
    ADAPTER_CONFIG,
    CONFIG_FILES,
    INDEX,
    WEIGHTS,
    files_digest,
    model_files,
    tensors_digest,
    tokenizer_folder,
    weight_names,
)
from arithlens.models.loading.hub import download

POINTER = "source.json"
# The prefixes of the files, other than weights, that decide what a model computes.
DECISIVE = ("config.", "adapter_config.", "tokenizer", "vocab", "merges", "chat_template")
OTHER_BASE = "Name the model that it was tuned from, or a copy in full precision, as `base`."


@dataclass(frozen=True)
class Source:
    """A model on this disk. `version` is its hub commit, or a hash of a local folder's files."""

    name: str
    version: str
    folder: str
    adapter: str | None = None
    # The tokenizer's folder, where one was named.
    tokenizer: str | None = None
    # A hash of the tensors alone, by which two names for one model are noticed.
    weights: str | None = None

    @property
    def folders(self) -> list[Path]:
        """Return the adapter's folder, if there is one, and then the model's."""
        return [Path(path) for path in (self.adapter, self.folder) if path]

    @property
    def tokenizer_folder(self) -> Path | None:
        """Return where the tokenizer is: where it was named, or with the adapter, or its base."""
        places = [Path(self.tokenizer)] if self.tokenizer else self.folders
        return next(filter(None, map(tokenizer_folder, places)), None)

    def save(self, folder: Path, local: Sequence[Path] = ()) -> None:
        """Write a pointer, which can be followed only while the `local` files stay as they are."""
        files = [path / name for path in self.folders for name in weight_names(path)]
        fields, checksums = asdict(replace(self, weights=tensors_digest(files))), Checksums()
        fields["checksums"] = {
            str(path.absolute()): checksums.of_file(path)
            for path in local
            if path.suffix in (".safetensors", ".py") or path.name.startswith(DECISIVE)
        }
        with atomically(folder / POINTER) as partial:
            partial.write_text(json.dumps({"format": FORMAT, **fields}, indent=2))


# From a model's name and the folder of its config files to the whole model.
Fetch = Callable[[str, Path], Source]


def adapter_base(source: str) -> str | None:
    """Return the model that a local PEFT adapter names as its base."""
    config = read_json(Path(source).expanduser() / ADAPTER_CONFIG)
    return config.get("base_model_name_or_path") or None


def local_files(source: str, base: str | None = None, tokenizer: str | None = None) -> list[str]:
    """Return the files of a local model, its base and its tokenizer; none for a hub id."""
    folders = [Path(n).expanduser() for n in (source, base or adapter_base(source)) if n]
    folders = [folder for folder in folders if folder.is_dir()]
    files = [path for folder in folders for path in model_files(folder)]
    # The source may be the pointer of another run.
    pointed = [name for path in folders for name in read_json(path / POINTER).get("checksums", ())]
    files += filter(Path.is_file, map(Path, pointed))
    return list(map(str, dict.fromkeys([*files, *tokenizer_files(folders, tokenizer)])))


def tokenizer_files(folders: Sequence[Path], tokenizer: str | None) -> list[Path]:
    """Return the files of a local tokenizer that lies outside the model's own `folders`."""
    named = [Path(tokenizer).expanduser()] if tokenizer and is_local(tokenizer) else []
    others = {tokenizer_folder(folder) or folder for folder in (*folders, *named)} - {*folders}
    # Such a folder may hold another model too, which has no bearing on this one.
    return [p for other in sorted(others) for p in model_files(other) if p.suffix != ".safetensors"]


def locate(
    name: str,
    revision: str | None = None,
    *,
    base: str | None = None,
    base_pin: str | None = None,
    tokenizer: str | None = None,
    fetch: Fetch | None = None,
) -> Source:
    """Resolve a hub id or a folder. Weights are downloaded only once nothing else is amiss.

    An adapter's base is fetched at the revision that the adapter names, or else at `base_pin`.
    `fetch` takes the place of getting the weights.
    """
    fetch = fetch or _with_weights
    if (pointer := Path(name).expanduser() / POINTER).is_file() and not base:
        source = follow(pointer)
    elif (folder := _config_folder(name, revision)).joinpath(ADAPTER_CONFIG).is_file():
        parent = _base(name, folder, base, base_pin, fetch)
        tuned = fetch(name, folder)
        source = Source(name, f"{tuned.version} on {parent.version}", parent.folder, tuned.folder)
    elif base:
        raise InputError(f"{name} is not a PEFT adapter, so it has no base. Leave `base` out.")
    else:
        _require_causal(name, folder)
        source = fetch(name, folder)
    return replace(source, tokenizer=str(_config_folder(tokenizer))) if tokenizer else source


def is_local(name: str) -> bool:
    return Path(name).expanduser().is_dir()


def _config_folder(name: str, revision: str | None = None) -> Path:
    if not name.strip():
        raise InputError("A model's source is empty. Give a hub id or a folder.")
    if not is_local(name):
        return download(name, revision, CONFIG_FILES)
    return Path(name).expanduser().resolve()


def _require_causal(name: str, folder: Path) -> None:
    if not (config := read_json(folder / "config.json")):
        raise InputError(f"{name} has no config.json. Save the model with save_pretrained().")
    if (kind := config.get("model_type")) in ARCHITECTURES:
        return
    from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES as CAUSAL

    if kind not in CAUSAL and "AutoModelForCausalLM" not in config.get("auto_map", {}):
        raise InputError(
            f"{name} has the architecture {kind!r}, which transformers does not know as a causal "
            "language model."
        )


def _with_weights(name: str, folder: Path) -> Source:
    files = weight_names(folder)
    if not is_local(name):
        code = ["*.py"] if "auto_map" in read_json(folder / "config.json") else []
        folder = download(name, folder.name, [*CONFIG_FILES, *files, *code])
    require_weights(name, folder)
    version = files_digest(model_files(folder)) if is_local(name) else folder.name
    return Source(name, version, str(folder))


def require_weights(name: str, folder: Path) -> None:
    files, has_both = weight_names(folder), all((folder / n).is_file() for n in (WEIGHTS, INDEX))
    if is_local(name) and WEIGHTS not in files and has_both:
        raise InputError(
            f"{name} holds both {WEIGHTS} and the shards of {INDEX}, and either may be left from "
            "an earlier save. Remove the one that you do not mean."
        )
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise InputError(
            f"{name} lacks the safetensors weights {missing[0]}, and pickled ones are never "
            "loaded. Save it with save_pretrained() and name that folder."
        )


def _base(adapter: str, folder: Path, base: str | None, pin: str | None, fetch: Fetch) -> Source:
    config = read_json(folder / ADAPTER_CONFIG)
    declared = config.get("base_model_name_or_path")
    if not base and is_local(adapter) and any((folder / n).is_file() for n in (WEIGHTS, INDEX)):
        raise InputError(
            f"{adapter} holds both an adapter and a whole model. For the model, move "
            f"{ADAPTER_CONFIG} away. For the adapter, name its base as `base`."
        )
    if not (name := base or declared):
        raise InputError(f"The adapter {adapter} does not name its base. {OTHER_BASE}")
    try:
        found = _config_folder(name, (config.get("revision") if name == declared else None) or pin)
        if (found / ADAPTER_CONFIG).is_file():
            raise InputError("It is an adapter itself. Merge that into its own base first.")
        if "quantization_config" in read_json(found / "config.json"):
            raise InputError("It is quantized, so nothing can be merged into it exactly.")
        _require_causal(name, found)
        return fetch(name, found)
    except InputError as error:
        raise InputError(
            f"The base of the adapter {adapter}, {name}, cannot be used. {error} {OTHER_BASE}"
        ) from None


def read_pointer(pointer: Path) -> tuple[Source, dict[str, str]]:
    """Return the model that a pointer names, and the checksums that its local files had."""
    fields = read_json(pointer)
    check_format(fields.pop("format", None), pointer)
    recorded = fields.pop("checksums", {})
    return Source(**fields), recorded


def follow(pointer: Path) -> Source:
    """Return the model that a pointer names, unless its files have gone or changed."""
    (source, recorded), checksums = read_pointer(pointer), Checksums()
    for folder in source.folders:
        if not folder.is_dir():
            raise InputError(
                f"The files of {source.name} are no longer in {folder}. "
                f"Delete {pointer.parent} and run again to fetch them."
            )
    for name, checksum in recorded.items():
        if not Path(name).is_file() or checksums.of_file(Path(name)) != checksum:
            raise InputError(
                f"{name} has changed since {pointer.parent} was made from it, so the results there "
                "are those of another model. Run the study again, or put the earlier file back."
            )
    return source
