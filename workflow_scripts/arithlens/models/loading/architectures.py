"""Where the commonest architectures keep their parts. `discovery` finds those of any other."""

from dataclasses import dataclass, replace

from arithlens.errors import InputError


@dataclass(frozen=True)
class Architecture:
    """Module paths. `attention` and `mlp` name the modules whose outputs join the residual.

    `projection` is the attention's output projection, whose input is the heads side by side.
    """

    blocks: str
    norm: str
    attention: str
    mlp: str | None
    projection: str
    soft_caps: bool = False
    # What multiplies each contribution before it joins the residual, and the logits.
    residual_scale: float = 1.0
    logit_scale: float = 1.0
    # Whether those two are read from the model's config.
    is_scaled: bool = False
    # Whether its code has been read, so that speed-ups which the self-check cannot test are safe.
    is_known: bool = True
    # A linear layer whose first rows are the heads' queries, one head after another.
    queries: str | None = None


QUERIES = "self_attn.q_proj"
LLAMA = Architecture(
    "model.layers", "model.norm", "self_attn", "mlp", "self_attn.o_proj", queries=QUERIES
)
# Gemma normalises each contribution before adding it.
GEMMA_PARTS = ("post_attention_layernorm", "post_feedforward_layernorm", "self_attn.o_proj")

ARCHITECTURES = {
    "arithlens_sequence": Architecture("blocks", "norm", "attention", None, "attention.out"),
    "arithlens_adder": Architecture(
        "blocks", "norm", "attention", "mlp", "attention.out", queries="attention.qkv"
    ),
    "gpt2": Architecture("transformer.h", "transformer.ln_f", "attn", "mlp", "attn.c_proj"),
    "gpt_neo": Architecture(
        "transformer.h", "transformer.ln_f", "attn", "mlp", "attn.attention.out_proj"
    ),
    "gpt_neox": Architecture(
        "gpt_neox.layers", "gpt_neox.final_layer_norm", "attention", "mlp", "attention.dense"
    ),
    "llama": LLAMA,
    "mistral": LLAMA,
    "qwen2": LLAMA,
    "qwen3": LLAMA,
    "smollm3": LLAMA,
    "granite": replace(LLAMA, is_scaled=True),
    "gemma3_text": Architecture(
        "model.layers", "model.norm", *GEMMA_PARTS, soft_caps=True, queries=QUERIES
    ),
    "gemma3": Architecture(
        "model.language_model.layers", "model.language_model.norm", *GEMMA_PARTS, queries=QUERIES
    ),
}


def queries_path(model_type: str, name: str) -> str:
    """Return the `queries` of an architecture, or refuse to tune the heads of the model `name`."""
    if model_type in ARCHITECTURES and (path := ARCHITECTURES[model_type].queries):
        return path
    tunable = ", ".join(kind for kind, paths in ARCHITECTURES.items() if paths.queries)
    raise InputError(f"The heads of {name} ({model_type}) cannot be tuned. Those of {tunable} can.")
