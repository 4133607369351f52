"""Two-layer random-weight models of the table's architectures, and of some that it lacks."""

import json
from itertools import product
from string import digits

import torch
import transformers as hf
from safetensors.torch import load_file, save_file
from torch.nn.utils.rnn import pad_sequence

IDS = torch.tensor([[5, 9, 14, 3, 77, 21, 8], [1, 2, 3, 4, 5, 6, 7], [90, 80, 70, 60, 50, 40, 30]])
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
# Not in the package's table, so their parts are found by name.
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
SCALES = {"residual_multiplier": 0.3, "logits_scaling": 4.0, "embedding_multiplier": 3.0}
CONFIGS |= {
    "gemma2": lambda **k: hf.Gemma2Config(
        **GEMMA, final_logit_softcapping=2.0, attn_logit_softcapping=1.0, **k
    ),
    "phi3": lambda **k: hf.Phi3Config(**ROTARY, sliding_window=4, pad_token_id=0, **k),
    "olmo2": lambda **k: hf.Olmo2Config(**ROTARY, **k),
    "gpt-j": lambda **k: hf.GPTJConfig(n_embd=32, n_layer=2, n_head=4, rotary_dim=4, **k),
    "opt": lambda **k: hf.OPTConfig(**SHAPE, ffn_dim=48, word_embed_proj_dim=32, **k),
    "granite": lambda **k: hf.GraniteConfig(**ROTARY, **SCALES, **k),
    "smollm3": lambda **k: hf.SmolLM3Config(**ROTARY, no_rope_layers=[1, 0], pad_token_id=0, **k),
    "qwen3-moe": lambda **k: hf.Qwen3MoeConfig(**ROTARY, **EXPERTS, **k),
    "cohere": lambda **k: hf.CohereConfig(**ROTARY, logit_scale=0.25, **k),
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


def grouping_tokenizer(from_left=True, chat=False):
    """As Llama 3's: digits in threes, with a token for every group, and apart from any space."""
    from tokenizers import Regex, pre_tokenizers

    stems = ["".join(stem) for n in (1, 2) for stem in product(digits, repeat=n)]
    words = tokenizer([(stem, digit) for stem in stems for digit in digits], chat=chat)
    words.backend_tokenizer.model.ignore_merges = True
    group = r"\d{1,3}" if from_left else r"\d{1,3}(?=(?:\d{3})*(?!\d))"
    words.backend_tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(group), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    return words


def parrot(words, replies):
    """A model taught to go on from each prompt with the tokens that `replies` lists for it."""
    torch.manual_seed(0)
    config = CONFIGS["llama"](vocab_size=len(words), bos_token_id=0, eos_token_id=0)
    model = hf.AutoModelForCausalLM.from_config(config)
    pairs = [
        (words.encode(text), words.convert_tokens_to_ids(reply)) for text, reply in replies.items()
    ]
    ids = pad_sequence([torch.tensor(asked + reply) for asked, reply in pairs], True)
    labels = pad_sequence([torch.tensor([-100] * len(a) + reply) for a, reply in pairs], True, -100)
    optimiser = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(1000):
        result = model(input_ids=ids, labels=labels)
        if (
            result.loss < 0.3
            and ((result.logits.argmax(-1)[:, :-1] == labels[:, 1:]) | (labels[:, 1:] < 0)).all()
        ):
            return model.eval()
        optimiser.zero_grad()
        result.loss.backward()
        optimiser.step()
    raise AssertionError("The model did not learn its replies.")


def randomised(model):
    """Norm weights are random too, or a norm applied twice would go unnoticed."""
    for name, weight in model.named_parameters():
        is_norm = ("norm" in name.lower() or "ln_" in name) and name.endswith("weight")
        weight.data.normal_(1.0 if is_norm else 0.0, 0.2)
    return model


def save_model(folder, kind, words=None, seed=0, writes_digits=False):
    words = words or tokenizer()
    torch.manual_seed(seed)
    config = CONFIGS[kind](vocab_size=len(words), bos_token_id=0, eos_token_id=0)
    model = randomised(hf.AutoModelForCausalLM.from_config(config))
    if writes_digits:
        numbers = [token for text, token in words.get_vocab().items() if {*text} <= {*digits}]
        model.get_output_embeddings().weight.data[numbers] *= 30
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


def edit_weights(path, change):
    save_file(change(load_file(path)), path, {"format": "pt"})


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def assert_is(subject, model, ids=IDS):
    ours, theirs = subject.logits(subject.run(ids).final), model.eval()(input_ids=ids).logits
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4, check_dtype=False)
