"""Two-layer random-weight models of every supported architecture."""

import torch
import transformers as hf

SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}
ROTARY = SHAPE | {"num_key_value_heads": 2, "head_dim": 8}
GEMMA = ROTARY | {"sliding_window": 4, "layer_types": ["sliding_attention", "full_attention"]}
VISION = SHAPE | {"num_hidden_layers": 3, "image_size": 16, "patch_size": 8}
CONFIGS = {
    "gpt2": lambda **k: hf.GPT2Config(n_embd=32, n_layer=2, n_head=4, n_positions=256, **k),
    "neox-parallel": lambda **k: hf.GPTNeoXConfig(**SHAPE, **k),
    "neox-sequential": lambda **k: hf.GPTNeoXConfig(**SHAPE, use_parallel_residual=False, **k),
    "gpt-neo": lambda **k: hf.GPTNeoConfig(
        hidden_size=32,
        num_layers=2,
        num_heads=4,
        attention_types=[[["global", "local"], 1]],
        window_size=4,
        max_position_embeddings=256,
        **k,
    ),
    "llama": lambda **k: hf.LlamaConfig(**ROTARY, **k),
    "mistral": lambda **k: hf.MistralConfig(**ROTARY, sliding_window=4, **k),
    "qwen2": lambda **k: hf.Qwen2Config(**ROTARY, **k),
    "qwen3": lambda **k: hf.Qwen3Config(**ROTARY, **k),
    "gemma3-capped": lambda **k: hf.Gemma3TextConfig(**GEMMA, final_logit_softcapping=2.0, **k),
    "gemma3-multimodal": lambda **k: hf.Gemma3Config(
        text_config=GEMMA | k, vision_config=VISION, mm_tokens_per_image=4
    ),
}
THINKING_TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}user: {{ m.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}model: "
    "{% if enable_thinking is not false %}<think>{% endif %}{% endif %}"
)


def tokenizer(merges=(), chat=True):
    """Bytes, a BOS before every text, and the given merges. Ġ stands for a space."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    symbols = ["<s>", *sorted(pre_tokenizers.ByteLevel.alphabet()), *(a + b for a, b in merges)]
    inner = Tokenizer(models.BPE({symbol: i for i, symbol in enumerate(symbols)}, list(merges)))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    inner.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=inner, bos_token="<s>", chat_template=THINKING_TEMPLATE if chat else None
    )


def save_model(folder, kind, words=None, seed=0, writes_digits=False):
    """Norm weights are random too, or a norm applied twice would go unnoticed."""
    words = words or tokenizer()
    torch.manual_seed(seed)
    config = CONFIGS[kind](vocab_size=len(words), bos_token_id=0, eos_token_id=0)
    model = hf.AutoModelForCausalLM.from_config(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            is_norm = ("norm" in name or "ln_" in name) and name.endswith("weight")
            weight.normal_(1.0 if is_norm else 0.0, 0.2)
        if writes_digits:
            model.get_output_embeddings().weight[
                words.convert_tokens_to_ids(list("0123456789"))
            ] *= 30
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    return folder
