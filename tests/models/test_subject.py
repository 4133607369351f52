import dataclasses
import gc

import pytest
import torch
from transformers import AutoModelForCausalLM, LlamaForCausalLM

import oracles
import tiny
from arithlens.cli import pinned
from arithlens.errors import InputError
from arithlens.models import devices
from arithlens.models.batching import by_length, in_batches
from arithlens.models.loading import architectures
from arithlens.models.subject import load_subject
from arithlens.models.tracing import cache_argument
from hub import DISTILGPT2
from tiny import IDS

LONG_PREFIX = torch.hstack([torch.arange(10, 22).expand(3, -1), IDS])


def close(a, b):
    # Rotary tables and some norms are computed in float32 whatever the model's precision.
    torch.testing.assert_close(a, b, atol=2e-5, rtol=1e-5, check_dtype=False)


def test_the_lens_on_the_last_residual_gives_the_logits(tiny_subject):
    close(
        tiny_subject.logits(tiny_subject.run(IDS).final), tiny_subject.module(input_ids=IDS).logits
    )


def test_input_and_contributions_add_up_to_each_output(tiny_subject):
    assert tiny_subject.layers == 2
    parts = ("input", "attention", "mlp")
    states = tiny_subject.run(
        IDS, read=[(p, i) for p in (*parts, "resid") for i in range(2)]
    ).states
    for layer in range(2):
        close(sum(states[part, layer] for part in parts), states["resid", layer])


def test_a_shared_prefix_and_a_cache_change_nothing(tiny_subject):
    # The second prefix must displace the first, which is remembered.
    for ids in (LONG_PREFIX, LONG_PREFIX, LONG_PREFIX + 1):
        cache = tiny_subject.prefix(ids[:, :-3])
        for _ in range(2):
            close(tiny_subject.run(ids[:, -3:], cache).final, tiny_subject.run(ids).final[:, -3:])


@pytest.mark.parametrize("name", ["cache", "past_key_values"])
def test_the_cache_reaches_a_model_under_whichever_name_it_takes(name):
    inner = cache_argument(LlamaForCausalLM)

    def newer(self, input_ids, cache=None, **more):
        more.pop("past_key_values", None)
        return LlamaForCausalLM.forward(self, input_ids, **more, **{inner: cache})

    def older(self, input_ids, past_key_values=None, **more):
        more.pop("cache", None)
        return LlamaForCausalLM.forward(self, input_ids, **more, **{inner: past_key_values})

    kind = type("Renamed", (LlamaForCausalLM,), {"forward": newer if name == "cache" else older})
    words = tiny.tokenizer()
    model = tiny.randomised(kind(tiny.CONFIGS["llama"](vocab_size=len(words))))
    subject = load_subject(model, tokenizer=words, device="cpu", precision="float64")
    cached = subject.run(IDS[:, -1:], subject.prefix(IDS[:, :-1]))
    close(subject.logits(cached.final), model.double()(IDS).logits[:, -1:])


def test_a_prompt_reads_the_same_beside_a_longer_one(tiny_subject):
    short, long = (5, 6, 7), tuple(range(20, 40))
    together = tiny_subject.last_residuals([long, short, (4,)])
    close(together[1], tiny_subject.last_residuals([short])[0])
    close(together[2, -1], oracles.full_pass(tiny_subject, [4])[1][-1][1])


def test_a_patch_touches_its_own_copy_and_ends_with_its_call(tiny_subject):
    plain = tiny_subject.run(IDS, read=[("resid", 0)])
    last, cache = IDS[:, -1:], tiny_subject.prefix(IDS[:, :-1])
    states, expected = (x[:, -1:].repeat(1, 6, 1) for x in (plain.states["resid", 0], plain.final))
    shift = torch.linspace(-1, 1, 32, dtype=torch.float64)
    states[1, 2] += shift
    expected[1, 2] = oracles.full_pass(tiny_subject, IDS[1].tolist(), 0, shift)[1][-1][1]
    assert not torch.allclose(expected[1, 2], expected[1, 0])
    close(tiny_subject.resume(last, cache, 0, states), expected)
    close(tiny_subject.run(last, cache).final, plain.final[:, -1:])


def test_a_pass_for_the_last_tokens_gives_those_of_a_full_pass(tiny_subject):
    read = [(part, layer) for part in ("input", *tiny_subject.components) for layer in range(2)]
    whole = [tiny_subject.run(ids[None], read=read).states for ids in LONG_PREFIX]
    for last in (1, 3, 10):
        states = tiny_subject.run(LONG_PREFIX, read=read, last=last).states
        for key in read:
            close(states[key], torch.cat([row[key][:, -last:] for row in whole]))


def test_gradients_equal_finite_differences(tiny_subject):
    gradient = tiny_subject.gradients(
        IDS[:, -1:], tiny_subject.prefix(IDS[:, :-1]), torch.tensor([3, 4, 5])
    )
    step = 1e-2 * torch.linspace(-1, 1, 32, dtype=torch.float64)
    for layer in range(2):
        up, down = (
            oracles.full_pass(tiny_subject, IDS[1].tolist(), layer, s)[0][4] for s in (step, -step)
        )
        assert float(gradient[1, layer] @ step) == pytest.approx(
            float(up - down) / 2, rel=0.02, abs=2e-6
        )


@pytest.mark.slow
def test_loading_leaves_the_models_own_logits_as_they_were(distilgpt2):
    stock = AutoModelForCausalLM.from_pretrained(DISTILGPT2, revision=pinned(DISTILGPT2))
    ours = distilgpt2.logits(distilgpt2.run(IDS).final)
    torch.testing.assert_close(ours, stock(IDS).logits, atol=1e-3, rtol=0)


def test_a_pass_frees_its_tensors_without_waiting_for_the_collector(digit_writer):
    def held():
        return sum(
            t.untyped_storage().nbytes() for t in gc.get_objects() if type(t) is torch.Tensor
        )

    def every_kind_of_pass():
        last, cache = LONG_PREFIX[:, -1:], digit_writer.prefix(LONG_PREFIX[:, :-1])
        digit_writer.gradients(last, cache, last[:, 0])
        digit_writer.resume(last, cache, 0, digit_writer.residuals(LONG_PREFIX))
        return digit_writer.run(LONG_PREFIX, last=1).final

    kept = every_kind_of_pass()
    assert kept.untyped_storage().nbytes() == kept.numel() * kept.element_size()
    gc.collect()
    gc.disable()
    try:
        before = held()
        for _ in range(20):
            every_kind_of_pass()
        assert held() == before
    finally:
        gc.enable()


def test_a_wrong_entry_in_the_table_fails_the_self_check(tmp_path, monkeypatch):
    wrong = dataclasses.replace(architectures.ARCHITECTURES["gemma3_text"], attention="self_attn")
    monkeypatch.setitem(architectures.ARCHITECTURES, "gemma3_text", wrong)
    with pytest.raises(InputError, match=rf"{tmp_path} failed its self-check: input \+ attention"):
        load_subject(tiny.save_model(tmp_path, "gemma3-capped"))


def test_a_prompt_longer_than_the_context_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"300 tokens, and .* at most 256"):
        load_subject(tiny.save_model(tmp_path, "gpt2")).run(torch.ones(1, 300, dtype=torch.long))


def test_running_out_of_memory_halves_the_batch_and_says_so():
    def work(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return batch

    with pytest.warns(UserWarning, match="halving the batch to [42]"):
        assert list(in_batches(range(9), 8, work)) == [[0, 1], [2, 3], [4, 5], [6, 7], [8]]


def test_batches_share_a_length_and_keep_to_the_budget():
    assert list(by_length([5, 9, 5, 5, 5, 30], 10, list)) == [[0, 2], [3, 4], [1], [5]]


@pytest.mark.parametrize(
    ("features", "dtype"),
    [({"avx2": True, "avx512_bf16": False}, torch.float32), ({"amx_bf16": True}, torch.bfloat16)],
)
def test_fast_precision_is_bfloat16_only_where_the_cpu_has_it(monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert devices.pick_dtype("fast", torch.device("cpu"), 10**9) == dtype


def test_auto_precision_halves_only_what_would_crowd_a_gpu(monkeypatch):
    gpu = type("Gpu", (), {"total_memory": 24e9})
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: gpu)
    assert devices.pick_dtype("auto", torch.device("cuda"), 10**9) == torch.float32
    assert devices.pick_dtype("auto", torch.device("cuda"), 4 * 10**9) == torch.bfloat16
    assert devices.pick_dtype("auto", torch.device("cpu"), 4 * 10**9) == torch.float32


def test_a_deep_model_is_checked_to_its_last_layer_and_a_view_stops_early():
    config = tiny.CONFIGS["llama"](vocab_size=len(words := tiny.tokenizer()))
    config.num_hidden_layers = 6
    model = tiny.randomised(AutoModelForCausalLM.from_config(config))
    subject = load_subject(model, tokenizer=words, device="cpu")
    hidden = model(input_ids=tiny.IDS, output_hidden_states=True).hidden_states
    torch.testing.assert_close(subject.first_layers(2).run(tiny.IDS).final, hidden[2])
    tiny.assert_is(subject, model)
    model.model.layers[5].register_forward_hook(
        lambda _, given, output: output + given[0], prepend=True
    )
    with pytest.raises(InputError, match="failed its self-check"):
        load_subject(model, tokenizer=words, device="cpu")
