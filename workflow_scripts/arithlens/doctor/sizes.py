"""How large a model is, from its config and the length of its files, without loading it."""

from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any

from arithlens.errors import InputError
from arithlens.io.files import read_json
from arithlens.models.loading.folders import weight_names
from arithlens.models.loading.hub import download, remote_size
from arithlens.models.loading.sources import POINTER, Source, is_local, locate, require_weights
from arithlens.settings.networks import Shape

WEIGHT_BYTES = {"float64": 8, "float32": 4, "bfloat16": 2, "float16": 2}
LONG_NUMBER = "3141592653" * 6


@dataclass(frozen=True)
class Size:
    layers: int
    width: int
    # The parameters of the blocks, and of the unembedding.
    body: float
    head: float
    # Bytes that are not on this machine yet.
    download: int = 0
    # The parameters of the input embedding, unless it is tied to the unembedding.
    embedding: float = 0
    digits_per_token: int = 1
    # How many attention heads share one head's keys and values.
    heads_per_key: float = 4

    @property
    def parameters(self) -> float:
        return self.body + self.head + self.embedding

    @property
    def multiplied(self) -> float:
        """The parameters that each token is multiplied by."""
        return self.body + self.head

    def number_tokens(self, digits: int) -> int:
        """Return the tokens of a number and of the sign or space that follows it."""
        return ceil(digits / self.digits_per_token) + 1

    def weight_bytes(self, precision: str) -> float:
        return self.parameters * WEIGHT_BYTES.get(precision, 4)

    def cached_token_bytes(self, precision: str) -> float:
        return 2 * self.layers * self.width / self.heads_per_key * WEIGHT_BYTES.get(precision, 4)

    def lens_bytes(self, precision: str) -> float:
        """Return the size of the lens's float32 copy of a half-precision unembedding."""
        return 4 * self.head if WEIGHT_BYTES.get(precision, 4) < 4 else 0


def of_network(shape: Shape, matrices: int, vocabulary: int) -> Size:
    """Return the size of a network trained here, with that many square `matrices` in a block."""
    body = matrices * shape.layers * shape.width**2
    return Size(shape.layers, shape.width, body, vocabulary * shape.width, heads_per_key=1)


def of_billions(billions: float) -> Size:
    """Guess the size of a model that cannot be looked at, with a layer per 64 of its width."""
    width = round((billions * 1e9 * 64 / 12) ** (1 / 3))
    return Size(max(1, width // 64), width, 0.85e9 * billions, 0.15e9 * billions)


def look_at(source: str, **options: Any) -> tuple[Source, Size]:
    """Locate and size a model from its small files alone, or raise what fetching it would."""
    lengths: dict[Path, int] = {}

    def measure(name: str, folder: Path) -> Source:
        if is_local(name):
            require_weights(name, folder)
        elif "auto_map" in read_json(folder / "config.json"):
            download(name, folder.name, ["*.py"])
        for file in weight_names(folder):
            if not (folder / file).is_file():
                lengths[folder / file] = remote_size(name, folder.name, file)
        return Source(name, "", str(folder))

    located = locate(source, **options, fetch=measure)
    folder = Path(located.folder)
    files = [folder / file for file in weight_names(folder)]
    stored = sum(lengths[path] if path in lengths else path.stat().st_size for path in files)
    config = read_json(folder / "config.json")
    config["text_config"] = _text_config(config.get("text_config") or {})
    size = _of_config(config, stored, sum(lengths.values()))
    return located, replace(size, digits_per_token=digits_per_token(located))


def digits_per_token(source: Source) -> int:
    """Return how many digits a token of a long number holds, by the model's tokenizer.json."""
    from tokenizers import Tokenizer

    file = (source.tokenizer_folder or Path(source.folder)) / "tokenizer.json"
    try:
        tokens = Tokenizer.from_file(str(file)).encode(LONG_NUMBER, add_special_tokens=False)
    except Exception:
        # The library raises no narrower kind. If the tokenizer is unusable, its jobs will say so.
        return 1
    return max(1, round(len(LONG_NUMBER) / len(tokens))) if len(tokens) else 1


def of_fetched(pointer: Path) -> Size | None:
    """Return the size of a model that a run has fetched, with no library and no network."""
    try:
        folder = Path(read_json(pointer / POINTER)["folder"])
        stored = sum((folder / file).stat().st_size for file in weight_names(folder))
        return _of_config(read_json(folder / "config.json"), stored)
    except (KeyError, OSError, InputError):
        # It is not fetched yet, or its files are gone, which its jobs will say.
        return None


def _of_config(config: dict[str, Any], stored: int, download: int = 0) -> Size:
    config = config | config.get("sizes", {}) | (config.get("text_config") or {})

    def first(*keys: str, otherwise: Any) -> Any:
        return next((config[key] for key in keys if config.get(key)), otherwise)

    parameters = stored / WEIGHT_BYTES.get(first("dtype", "torch_dtype", otherwise=""), 4)
    guess = of_billions(parameters / 1e9)
    layers = first("num_hidden_layers", "n_layer", "num_layers", "layers", otherwise=guess.layers)
    width = first("hidden_size", "n_embd", "d_model", "width", otherwise=guess.width)
    head = min(first("vocab_size", otherwise=0) * width, parameters)
    embedding = 0 if config.get("tie_word_embeddings", True) else head
    body = max(parameters - head - embedding, 4 * layers * width**2)
    heads = first("num_attention_heads", otherwise=1)
    sharing = heads / first("num_key_value_heads", otherwise=heads)
    return Size(layers, width, body, head, download, embedding, heads_per_key=sharing)


def _text_config(given: dict[str, Any]) -> dict[str, Any]:
    """Add the default size of the vocabulary, which a config such as Gemma 3's leaves out."""
    if "vocab_size" in given or "model_type" not in given:
        return given
    from transformers import CONFIG_MAPPING

    if given["model_type"] not in CONFIG_MAPPING:
        return given
    return {"vocab_size": getattr(CONFIG_MAPPING[given["model_type"]](), "vocab_size", 0)} | given
