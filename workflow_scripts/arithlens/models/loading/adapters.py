"""Merging a PEFT adapter into its base, and checking that the result is the tuned model."""

import warnings
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig, PeftModel, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import load_file
from torch import Tensor, nn

from arithlens.errors import InputError
from arithlens.models.loading.folders import ADAPTER_WEIGHTS
from arithlens.models.loading.weights import COMPILED, agreement_needed, untie

SAVED_TWICE = ".modules_to_save."
# Initialisations that rewrite the base's weights, which loading cannot repeat.
REWRITING = ("corda", "loftq", "lora_ga")


def _require_mergeable(config: Any, name: str) -> None:
    start = str(getattr(config, "init_lora_weights", ""))
    if config.is_prompt_learning or config.is_adaption_prompt:
        raise InputError(
            f"{name} is a {config.peft_type.value} adapter, which adds tokens to every "
            "prompt and cannot be merged. Only adapters that change weights, such as LoRA, can."
        )
    if start in REWRITING or start.startswith("pissa_niter"):
        raise InputError(
            f"{name} was started by {start}, which changed its base in a way that cannot be "
            "repeated. Save it merged, or converted to a plain LoRA."
        )


def read_adapter_config(folder: Path, name: str) -> Any:
    """Return the config of the adapter in `folder`, unless its kind cannot be merged."""
    config = PeftConfig.from_pretrained(str(folder))
    _require_mergeable(config, name)
    return config


def _grow_vocabulary(model: Any, weights: dict[str, Tensor]) -> None:
    """Resize the embeddings for an adapter's added tokens, whose rows it must fill itself."""
    tables = (model.get_input_embeddings(), model.get_output_embeddings())
    paths = [path for path, module in model.named_modules() if module in tables]
    sizes = {
        weight.shape[-1 if "embedding_A" in key else 0]
        for key, weight in weights.items()
        for path in paths
        if key.startswith(f"base_model.model.{path}.")
        and key.removeprefix(f"base_model.model.{path}.")
        in ("weight", "base_layer.weight", "lora_embedding_A", "lora_B.weight")
    }
    known = len(tables[0].weight)
    if sizes - {known}:
        model.resize_token_embeddings(min(sizes - {known}), mean_resizing=False)
        for table in (model.get_input_embeddings(), model.get_output_embeddings()):
            table.weight.data[known:] = torch.nan


def attach_adapter(model: Any, folder: Path, name: str) -> Any:
    """Return `model` with the adapter in `folder`, checking that their weights match exactly."""
    config = read_adapter_config(folder, name)
    config.inference_mode = True
    stored = load_file(folder / ADAPTER_WEIGHTS)
    weights = {key.replace(COMPILED, ""): weight for key, weight in stored.items()}
    # With added tokens, peft saves a wholly retrained table under two names.
    for key in [key for key in weights if SAVED_TWICE in key]:
        if torch.equal(weights[key], weights.get(key.replace(SAVED_TWICE, "."), torch.empty(0))):
            del weights[key]
    _grow_vocabulary(model, weights)
    tuned = PeftModel(model, config)
    wanted = get_peft_model_state_dict(tuned, save_embedding_layers=False)
    lacking, unused = wanted.keys() - weights.keys(), weights.keys() - wanted.keys()
    if not lacking:
        unused = set_peft_model_state_dict(tuned, weights).unexpected_keys
    faults = {"lacks": lacking, "has no place for": unused}
    if named := [f"{fault} the weight {min(keys)}" for fault, keys in faults.items() if keys]:
        raise InputError(
            f"On its base, the adapter {name} {' and '.join(named)}. Check that the base is "
            "its own."
        )
    if not all(weight.isfinite().all() for weight in tuned.parameters()):
        raise InputError(
            f"The adapter {name} has a NaN or an infinity, or lacks the embeddings of tokens that "
            "were added for it. Save it with save_embedding_layers=True."
        )
    return tuned


@torch.no_grad()
def merged(tuned: Any, name: str) -> Any:
    _require_mergeable(tuned.active_peft_config, name)
    tuned.eval()
    ids = torch.arange(1, 9, device=tuned.device)[None]
    before = tuned(input_ids=ids).logits.double()
    base = tuned.get_base_model()
    tables = (base.get_input_embeddings(), base.get_output_embeddings())
    # Merging into one of two tied tables would move the other too.
    if not all(isinstance(table, nn.Embedding | nn.Linear) for table in tables):
        untie(base)
    with tuned.disable_adapter():
        if torch.equal(tuned(input_ids=ids).logits.double(), before):
            warnings.warn(f"The adapter {name} changes nothing on a short input.", stacklevel=2)
    model = tuned.merge_and_unload()
    after = model(input_ids=ids).logits.double()
    if not (after - before).norm() <= agreement_needed(model.dtype) * before.norm():
        raise InputError(
            f"Merging the adapter {name} changes its logits. Save the tuned model whole instead."
        )
    return model
