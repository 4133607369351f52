"""Turning a model's files, or a model in memory, into a torch module on the right device."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from arithlens.errors import InputError
from arithlens.models.devices import pick_dtype
from arithlens.models.loading.architectures import ARCHITECTURES
from arithlens.models.loading.folders import weight_names
from arithlens.models.loading.offline import use_built_in_kernels
from arithlens.models.loading.sources import Source
from arithlens.models.loading.weights import COMPILED, require_all_used, require_as_stored
from arithlens.models.text import Text
from arithlens.models.training.checkpoints import Blueprint, open_network, read_blueprint
from arithlens.models.training.networks import SequenceModel


@dataclass(frozen=True)
class Loaded:
    module: nn.Module
    model_type: str
    heads: int
    # The most tokens that the model can read; None if it has no table of positions.
    context: int | None
    # Whether attention follows only the mask and positions given, so that tokens can be packed.
    packs: bool = False
    # A Hugging Face model's text config, or else what a network trained here is built from.
    config: Any = None
    blueprint: Blueprint | None = None


@contextmanager
def refused_as(failure: str) -> Iterator[None]:
    """Raise any error of the block as an InputError, since libraries raise every kind."""
    try:
        yield
    except (InputError, torch.OutOfMemoryError):
        raise
    except Exception as error:
        message = next((line for line in reversed(str(error).splitlines()) if line.strip()), "")
        raise InputError(f"{failure} ({type(error).__name__}: {message.strip()[:400]})") from error


def without_weights(source: Source, trust_remote_code: bool) -> Any:
    """Build a Hugging Face model from its config alone, on the meta device."""
    from transformers import AutoConfig, AutoModelForCausalLM

    with refused_as(f"{source.name} could not be loaded."):
        config = AutoConfig.from_pretrained(source.folder, trust_remote_code=trust_remote_code)
        if getattr(config, "activation_function", None) == "gelu_new":
            # The same formula, in one kernel instead of eight.
            config.activation_function = "gelu_pytorch_tanh"
        use_built_in_kernels(config)
        with torch.device("meta"):
            return AutoModelForCausalLM.from_config(config, trust_remote_code=trust_remote_code)


def load_module(
    source: Source,
    device: torch.device,
    precision: str,
    untrained_seed: int | None,
    trust_remote_code: bool,
) -> Loaded:
    folder = Path(source.folder)
    blueprint = read_blueprint(folder)
    if blueprint is not None:
        network = (
            open_network(folder) if untrained_seed is None else blueprint.build(untrained_seed)
        )
        # They are too small to gain from bfloat16, and so have one precision on every device.
        network.to(device, pick_dtype("auto" if precision == "fast" else precision, device, 0))
        heads, context = blueprint.sizes["heads"], blueprint.sizes.get("context")
        packs = isinstance(network, SequenceModel)
        return Loaded(network, blueprint.model_type, heads, context, packs, blueprint=blueprint)

    # These imports take seconds, which jobs on the networks trained here are spared.
    from transformers import AutoModelForCausalLM

    empty = without_weights(source, trust_remote_code)
    config = empty.config
    with refused_as(f"{source.name} could not be loaded."):
        options: dict[str, Any] = {"trust_remote_code": trust_remote_code}
        options["dtype"] = pick_dtype(precision, device, empty.num_parameters())
        if untrained_seed is not None:
            return _described(_untrained(config, untrained_seed, **options).to(device))
        model, report = AutoModelForCausalLM.from_pretrained(
            folder,
            config=config,
            use_safetensors=True,
            output_loading_info=True,
            key_mapping={COMPILED.replace(".", r"\."): ""},
            **options,
        )
        require_all_used(report, source.name)
        if config.model_type not in ARCHITECTURES:
            require_as_stored(model, [folder / name for name in weight_names(folder)], source.name)
        if source.adapter is not None:
            from arithlens.models.loading.adapters import attach_adapter, merged

            model = merged(attach_adapter(model, Path(source.adapter), source.name), source.name)
        return _described(model.to(device))


def copy_module(
    model: nn.Module, name: str, device: torch.device, precision: str, untrained_seed: int | None
) -> Loaded:
    """Copy a model in memory, so that the caller's is left as it was and can go on training."""
    model = getattr(model, COMPILED[:-1], model)
    if not hasattr(model, "config"):
        raise InputError(
            f"Pass a causal language model of transformers or peft, not a {type(model).__name__}."
        )
    with refused_as(f"{name} could not be copied."):
        dtype = pick_dtype(precision, device, sum(weight.numel() for weight in model.parameters()))
        if untrained_seed is not None:
            return _described(_untrained(model.config, untrained_seed, dtype=dtype).to(device))
        copied: Any = copy.deepcopy(model).to(device)
        # Buffers stay as they are: rotary tables are in float32 whatever the model's precision.
        for weight in copied.parameters():
            weight.grad, weight.data = None, weight.data.to(dtype)
        if hasattr(copied, "active_peft_config"):
            from arithlens.models.loading.adapters import merged

            copied = merged(copied, name)
        return _described(copied)


def untrained_like(loaded: Loaded, seed: int) -> Loaded:
    """Return the same architecture with fresh random weights, in its device and precision."""
    weight = next(loaded.module.parameters())
    if loaded.blueprint:
        return replace(loaded, module=loaded.blueprint.build(seed).to(weight))
    return _described(_untrained(loaded.module.config, seed, dtype=weight.dtype).to(weight.device))


def _untrained(config: Any, seed: int, **options: Any) -> Any:
    from transformers import AutoModelForCausalLM

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return AutoModelForCausalLM.from_config(copy.deepcopy(config), **options)


def _described(model: Any) -> Loaded:
    if model.dtype == torch.float64:
        # The kernel for mixtures of experts has no such precision.
        model.set_experts_implementation("eager")
    config = model.config.get_text_config()
    has_window = any(getattr(config, key, None) for key in ("sliding_window", "window_size"))
    heads = getattr(config, "num_attention_heads", None) or 0
    return Loaded(model, model.config.model_type, heads, context_of(config), not has_window, config)


def context_of(config: Any) -> int | None:
    """Return the most tokens that a model with this text config can read, if there is a limit."""
    context = getattr(config, "max_position_embeddings", None)
    rotary = getattr(config, "rope_parameters", None) or {}
    # Past this length, such a model changes the rotary angles of its earlier tokens too.
    if rotary.get("rope_type") == "longrope":
        context = rotary.get("original_max_position_embeddings", context)
    return context if context and context > 0 else None


def load_text(source: Source, trust_remote_code: bool = False) -> Text:
    folder = Path(source.folder)
    if read_blueprint(folder) is not None:
        from transformers import PreTrainedTokenizerFast

        tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
        return Text(tokenizer, source.name)

    from transformers import AutoTokenizer

    found = source.tokenizer_folder
    if found is None:
        raise InputError(
            f"{source.tokenizer or source.name} has no tokenizer. Save it beside the weights with "
            "tokenizer.save_pretrained(), or name its folder or hub id as `tokenizer`."
        )
    with refused_as(f"The tokenizer of {source.name} could not be loaded."):
        tokenizer = AutoTokenizer.from_pretrained(found, trust_remote_code=trust_remote_code)
        return Text(tokenizer, source.name)
