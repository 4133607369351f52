import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

import arithlens as al
import oracles
from workspaces import HOME

PROMPTS = ["1+2, 3+4", "9 is", "5+6, 7+8"]


@pytest.mark.parametrize("component", ["resid", "attention", "mlp", "head"])
def test_activations_equal_plain_hooks(tiny_subject, component):
    every = al.read_activations(tiny_subject, PROMPTS, component, "all")
    last = al.read_activations(tiny_subject, PROMPTS, component, layers=[1])
    assert last.shape == ((3, 1, 4, 8) if component == "head" else (3, 1, 32))
    for prompt, whole, end in zip(PROMPTS, every, last, strict=True):
        plain = torch.stack(
            oracles.hooked(tiny_subject, tiny_subject.text.prompt(prompt), component)[1]
        )
        if component in ("attention", "mlp") and tiny_subject.model_type == "granite":
            plain = 0.3 * plain
        np.testing.assert_allclose(whole.reshape(plain.shape), plain, atol=2e-5)
        np.testing.assert_allclose(end.flatten(), plain[1, -1], atol=2e-5)


def test_attention_weights_are_the_models_own_and_leave_it_as_it_was(tiny_subject):
    usual = tiny_subject.module.config.get_text_config()._attn_implementation
    stock = AutoModelForCausalLM.from_pretrained(tiny_subject.name, attn_implementation="eager")
    for prompt, weights in zip(PROMPTS, al.read_attention(tiny_subject, PROMPTS), strict=True):
        ids = torch.tensor([tiny_subject.text.prompt(prompt)])
        plain = torch.cat(stock(input_ids=ids, output_attentions=True).attentions).detach()
        np.testing.assert_allclose(weights, plain, atol=1e-4)
    assert tiny_subject.module.config.get_text_config()._attn_implementation == usual


@pytest.mark.parametrize(("network", "prompt"), [("adder", "12+34=04"), ("sequence", "2, 4, 6,")])
def test_a_trained_networks_weights_mix_its_values_into_its_heads(network, prompt):
    subject = al.load_subject(HOME / "tests/stored/format-1/models" / network, device="cpu")
    [weights], block = al.read_attention(subject, [prompt], layers=[1]), subject.module.blocks[1]
    [resid], [heads] = (al.read_activations(subject, [prompt], c, "all") for c in ("resid", "head"))
    values = block.attention.qkv(block.attention_norm(torch.tensor(resid[0]))).chunk(3, -1)[2]
    mixed = np.einsum("hqk,khd->qhd", weights[0], values.view(len(values), subject.heads, -1))
    np.testing.assert_allclose(mixed, heads[1], atol=1e-5)


@pytest.mark.slow
def test_tokens_name_the_positions(distilgpt2, digit_writer):
    assert distilgpt2.tokens("12 + 34") == ["12", " +", " 34"]
    assert digit_writer.tokens("1 a") == digit_writer.tokens("<s>1 a") == ["<s>", "1", " ", "a"]
