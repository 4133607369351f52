"""Try a tiny model of every causal architecture in transformers:  ./run test-architectures [types]

Each must equal plain hooks or be refused. A wrong number or a traceback fails the run.
"""

import inspect
import sys
import tempfile
import traceback
import warnings
from collections import defaultdict

import numpy as np
import torch
import transformers as hf
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

import arithlens as al
import oracles
import tiny

# Every name that configs give to each size. Windows are shorter than the prompts.
SIZES = {
    32: "hidden_size n_embd d_model emb_dim embed_dim dim word_embed_proj_dim embedding_size",
    2: "num_hidden_layers n_layer n_layers num_layers decoder_layers encoder_layers "
    "num_key_value_heads num_kv_heads num_experts_per_tok moe_topk top_k moe_k",
    4: "num_attention_heads n_head n_heads num_heads decoder_attention_heads rotary_dim "
    "encoder_attention_heads num_experts num_local_experts n_routed_experts moe_num_experts "
    "sliding_window window_size attention_chunk_size sliding_window_size",
    8: "head_dim v_head_dim qk_rope_head_dim qk_nope_head_dim kv_lora_rank q_lora_rank "
    "global_head_dim hidden_size_per_layer_input "
    "mamba_n_heads mamba_d_head mamba_d_state mamba_chunk_size",
    48: "intermediate_size ffn_dim n_inner d_ff dff decoder_ffn_dim encoder_ffn_dim "
    "ffn_hidden_size moe_intermediate_size shared_expert_intermediate_size "
    "shared_intermediate_size intermediate_size_mlp",
    1: "n_group topk_group first_k_dense_replace n_shared_experts bos_token_id eos_token_id",
    64: "mamba_d_ssm",
    0: "pad_token_id num_kv_shared_layers",
    257: "vocab_size vocab_size_per_layer_input",
}
ALTERNATING = {"attn_layer_period": 2, "attn_layer_offset": 1}
# What some architectures need besides, to be small and still whole.
SPECIAL = {
    "gpt_neo": {"attention_types": [[["global", "local"], 1]]},
    "jamba": ALTERNATING,
    "lfm2_moe": {"layer_types": ["conv", "full_attention"], "num_dense_layers": 1},
    "longcat_flash": {"expert_ffn_hidden_size": 16, "zero_expert_num": 2, "num_layers": 2},
    "mamba2": {"num_heads": 8, "n_groups": 1, "state_size": 8, "chunk_size": 8},
    "reformer": {"axial_pos_embds": False, "attn_layers": ["local", "local"]},
    "xmod": {"default_language": "en_XX"},
    "zaya": {"num_experts_per_tok": 1},
}
MOST_PARAMETERS = 30_000_000
CLEAN = ["12, 14, 16, 18,", "90, 87, 84, 81,", "5 is"]
CORRUPTED = ["12, 14, 00, 18,", "10, 87, 84, 21,", "7 is"]
ANSWERS = [("1", "2"), ("3", "4"), ("a", "b")]


def shrunk(kind, changes):
    known = inspect.signature(kind.__init__).parameters
    sizes = {name: size for size, names in SIZES.items() for name in names.split() if name in known}
    wanted = changes | {"is_decoder": True}
    sizes |= {name: value for name, value in wanted.items() if name in known}
    for name, part in kind.sub_configs.items():
        if name in known and part is not hf.AutoConfig:
            sizes[name] = shrunk(part, changes)
    return kind(**sizes)


def tiny_model(model_type):
    """The first way of shrinking it that runs as transformers has it; None if none does."""
    kind, whole_heads = hf.CONFIG_MAPPING[model_type], {"num_key_value_heads": 4, "num_kv_heads": 4}
    deeper = dict.fromkeys(["num_hidden_layers", "n_layer", "n_layers"], 4)
    for changes in (deeper, deeper | whole_heads, {}, whole_heads):
        try:
            config = shrunk(kind, changes | SPECIAL.get(model_type, {}))
            with torch.device("meta"):
                if hf.AutoModelForCausalLM.from_config(config).num_parameters() > MOST_PARAMETERS:
                    continue
            model = tiny.randomised(hf.AutoModelForCausalLM.from_config(config)).eval()
            if model(input_ids=tiny.IDS).logits.isfinite().all():
                return model
        except Exception:
            continue
    return None


def differences(subject, model):
    """Each measurement's name and its distance from the plain one."""
    ours, theirs = subject.logits(subject.run(tiny.IDS).final), model(input_ids=tiny.IDS).logits
    yield "logits", float((ours - theirs).abs().max())
    pairs = [
        ("readouts", al.repair_readouts, oracles.readouts, ()),
        ("linearity", al.linearity_test, oracles.linearity, ()),
        *(
            (part, al.patch, oracles.patch, (ANSWERS, part, "last" if part == "head" else "all"))
            for part in (*subject.components, "head")
        ),
    ]
    for name, measure, oracle, more in pairs:
        ours, theirs = (
            f(subject, CLEAN, CORRUPTED, *more).filter(regex="^(ld_|predicted|actual|logit_diff)")
            for f in (measure, oracle)
        )
        yield name, np.abs(ours.to_numpy() - theirs.to_numpy()).max()


def rounding_in_bfloat16(folder):
    """How far a tiny step's effect is from first order, beside its size. It should be near 0."""
    try:
        half = al.load_subject(
            folder, tokenizer=tiny.tokenizer(), device="cpu", precision="bfloat16"
        )
    except al.InputError:
        return 0
    table = al.linearity_test(half, CLEAN, CORRUPTED, alphas=[0.001])
    return (table.actual - table.predicted).abs().sum() / table.predicted.abs().sum()


def outcome(model_type):
    torch.manual_seed(0)
    if (model := tiny_model(model_type)) is None:
        return "not built", ""
    try:
        with tempfile.TemporaryDirectory() as folder:
            model.save_pretrained(folder)
            subject = al.load_subject(folder, tokenizer=tiny.tokenizer(), device="cpu")
            rounding = rounding_in_bfloat16(folder)
    except al.InputError as error:
        return "refused", str(error).removeprefix(folder)
    except Exception:
        return "TRACEBACK", traceback.format_exc()
    try:
        wrong = [
            f"{name} by {gap:.2g}" for name, gap in differences(subject, model) if not gap < 1e-3
        ]
    except Exception:
        return "TRACEBACK", traceback.format_exc()
    wrong += [] if rounding < 0.05 else [f"linearity in bfloat16 by {rounding:.2g} of its size"]
    return ("WRONG", ", ".join(wrong)) if wrong else ("equal", "")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    torch.set_num_threads(1)
    found = defaultdict(list)
    for model_type in sys.argv[1:] or MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
        result, detail = outcome(model_type)
        found[result].append(model_type)
        print(f"{model_type}: {result} {detail}", flush=True)
    for result, kinds in found.items():
        print(f"\n{result}, {len(kinds)}: {' '.join(kinds)}")
    sys.exit(bool(found.keys() & {"WRONG", "TRACEBACK"}))
