"""Turning a model's files into a torch module and a tokenizer, on the right device."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from arithlens.errors import InputError
from arithlens.models.checkpoints import open_network, read_blueprint
from arithlens.models.devices import pick_dtype
from arithlens.models.networks import SequenceModel
from arithlens.models.sources import Source
from arithlens.models.text import Text


@dataclass(frozen=True)
class Loaded:
    module: nn.Module
    model_type: str
    heads: int
    head_width: int
    # The most tokens that the model can read; None if it has no table of positions.
    context: int | None
    soft_cap: float | None = None
    # Whether a mask and positions that it is given decide alone what each token attends to.
    packs: bool = False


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
        network.to(device, pick_dtype(precision, device, 0))
        packs = isinstance(network, SequenceModel)
        heads, context = blueprint.sizes["heads"], blueprint.sizes.get("context")
        return Loaded(
            network,
            blueprint.model_type,
            heads,
            blueprint.sizes["width"] // heads,
            context,
            packs=packs,
        )

    # Seconds of imports, which jobs on the networks trained here do without.
    from transformers import AutoConfig, AutoModelForCausalLM

    config = AutoConfig.from_pretrained(folder, trust_remote_code=trust_remote_code)
    if getattr(config, "activation_function", None) == "gelu_new":
        # The same formula, in one kernel instead of eight.
        config.activation_function = "gelu_pytorch_tanh"
    options: dict[str, Any] = {"trust_remote_code": trust_remote_code}
    with torch.device("meta"):
        parameters = AutoModelForCausalLM.from_config(config, **options).num_parameters()
    options["dtype"] = pick_dtype(precision, device, parameters)
    if untrained_seed is not None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(untrained_seed)
            model = AutoModelForCausalLM.from_config(config, **options)
    else:
        model, report = AutoModelForCausalLM.from_pretrained(
            folder, config=config, use_safetensors=True, output_loading_info=True, **options
        )
        if report["missing_keys"]:
            raise InputError(
                f"{source.name} lacks weights for {min(report['missing_keys'])}, which would be "
                "left random. Save the whole causal language model, with its head."
            )
        if source.adapter is not None:
            from peft import PeftModel

            model = PeftModel.from_pretrained(model, source.adapter).merge_and_unload()
    text_config = config.get_text_config()
    heads = text_config.num_attention_heads
    return Loaded(
        model.to(device),
        config.model_type,
        heads,
        getattr(text_config, "head_dim", None) or text_config.hidden_size // heads,
        text_config.max_position_embeddings,
        getattr(text_config, "final_logit_softcapping", None),
        packs=not any(getattr(text_config, key, None) for key in ("sliding_window", "window_size")),
    )


def load_text(source: Source, trust_remote_code: bool = False) -> Text:
    folder = Path(source.folder)
    if read_blueprint(folder) is not None:
        from transformers import PreTrainedTokenizerFast

        return Text(
            PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json")), source.name
        )

    from transformers import AutoTokenizer

    if source.adapter is not None and Path(source.adapter, "tokenizer.json").is_file():
        folder = Path(source.adapter)
    if not any(
        (folder / name).is_file() for name in ("tokenizer.json", "tokenizer.model", "vocab.json")
    ):
        raise InputError(
            f"{source.name} has no tokenizer. Save it beside the weights with "
            "tokenizer.save_pretrained()."
        )
    return Text(
        AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code), source.name
    )
