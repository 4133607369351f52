"""Models that run here, asked for whole replies and tuned on them."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf
from peft import PeftModel

import tiny
from arithlens import ask, explain_errors, load_subject
from arithlens.addition.analyses.prediction.gains import gain_table, shuffled
from arithlens.addition.asking import open_local
from arithlens.addition.task import local_model
from arithlens.models.generation import generate
from arithlens.models.training.lora import reply_loss, tune_lora
from arithlens.settings.hard_problems import Tuning
from arithlens.settings.prompt import PAPER_PROMPT

PROMPTS = [(*range(1, 10), *ending) for ending in ([20, 21], [30, 31], [40, 41], [50], [60, 1, 2])]


def test_greedy_decoding_is_that_of_transformers(tiny_subject, monkeypatch):
    model = tiny_subject.module

    def theirs(prompt, end):
        ids = torch.tensor([prompt])
        whole = model.generate(
            ids, attention_mask=ids * 0 + 1, max_new_tokens=6, do_sample=False, eos_token_id=end
        )
        return whole[0, len(prompt) :].tolist()

    # An end token that the first row writes early on, so that it leaves its batch.
    ends = [0, theirs(PROMPTS[0], 0)[2]]
    monkeypatch.setattr(model.generation_config, "eos_token_id", ends)
    for index, text, has_ended in generate(tiny_subject, PROMPTS, 6):
        tokens = theirs(PROMPTS[index], ends)
        assert has_ended == (tokens[-1] in ends)
        assert text == tiny_subject.text.decode(tokens[: len(tokens) - has_ended])


def test_weights_are_hashed_only_for_a_file_of_replies(digit_writer, tmp_path, monkeypatch):
    hashed = []
    monkeypatch.setattr(local_model, "_fingerprint", hashed.append)
    ask(digit_writer, [[1, 2], [5, 7]], max_tokens=1)
    assert not hashed
    ask(digit_writer, [[1, 2], [5, 7]], max_tokens=1, replies=tmp_path / "replies.jsonl")
    assert len(hashed) == 1


def test_a_model_without_chat_is_read_to_the_end_of_its_line():
    words = tiny.tokenizer(chat=False)
    replies = {"1 + 2 =": ["Ġ", "3", "Ċ", "9", "9"], "5 + 7 =": list("1111111")}
    subject = load_subject(tiny.parrot(words, replies), tokenizer=words)
    written = ask(subject, [[1, 2], [5, 7]], max_tokens=5)
    assert written == [" 3\n", "11111"]
    assert explain_errors([[1, 2], [5, 7]], written).answers.status.tolist() == [
        "right",
        "no answer",
    ]


def test_saved_replies_are_not_taken_for_those_of_new_weights(tmp_path):
    log, replies = tmp_path / "replies.jsonl", []
    for seed in (0, 1, 1):
        folder = tiny.save_model(tmp_path / "model", "qwen3", seed=seed, writes_digits=True)
        replies += ask(folder, [[12, 34]], max_tokens=8, replies=log)
    assert replies[0] != replies[1] == replies[2] and len(log.read_text().splitlines()) == 2


def test_a_real_model_adds(smollm):
    found = explain_errors([[2, 3], [20, 22]], ask(smollm, [[2, 3], [20, 22]]))
    assert found.answers.status.tolist() == ["right", "right"]
    [(prompt, reply)] = open_local(smollm, PAPER_PROMPT).examples(["20 + 22"], ["42"])
    assert smollm.text.decode(prompt).endswith("assistant\n20 + 22 =")
    assert smollm.text.decode(reply) == " 42<|im_end|>"


@pytest.mark.parametrize("kind", ["gpt2", "llama", "gemma2"])
def test_the_loss_and_its_gradient_are_those_of_unshared_passes(tmp_path, kind):
    subject = load_subject(tiny.save_model(tmp_path, kind), precision="float64")
    weight = subject.module.get_input_embeddings().weight.requires_grad_()
    batch = [(prompt, (7, 8, 9)[: 1 + row % 3]) for row, prompt in enumerate(PROMPTS)]
    losses = []
    for prompt, reply in batch:
        logits = subject.module(input_ids=torch.tensor([prompt + reply])).logits[0]
        losses += [-logits[len(prompt) - 1 + i].log_softmax(0)[t] for i, t in enumerate(reply)]
    ours, theirs = reply_loss(subject, batch), torch.stack(losses).mean()
    assert ours.item() == pytest.approx(theirs.item(), abs=1e-5)
    gradients = [torch.autograd.grad(loss, weight)[0] for loss in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_a_lora_learns_its_examples_and_loads_in_plain_peft(tmp_path):
    folder = tiny.save_model(tmp_path / "base", "llama")
    subject, problems, answers = load_subject(folder), ["1 + 2", "4 + 4"], ["3", "8"]
    examples = open_local(subject, PAPER_PROMPT).examples(problems, answers)
    tuning = Tuning(epochs=80, batch=2, learning_rate=0.02)
    tuned = tune_lora(subject, examples, tuning, 0, tmp_path / "adapter", str(folder))
    plain = PeftModel.from_pretrained(
        hf.AutoModelForCausalLM.from_pretrained(folder), tmp_path / "adapter"
    )
    torch.testing.assert_close(tuned(tiny.IDS).logits, plain(tiny.IDS).logits, atol=1e-3, rtol=0)
    tiny.assert_is(load_subject(tmp_path / "adapter"), tuned)
    for prompt, reply in examples:
        logits = tuned(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1]
        assert logits.argmax(-1).tolist() == list(reply)


def test_gains_cover_both_seeds_and_problems(rng):
    def scores(hard):
        rates = {("nothing", 0): 0.4} | {("random", seed): 0.6 for seed in range(3)}
        rates |= {("hard", seed): rate for seed, rate in enumerate(hard)}
        return pd.DataFrame({key: rng.random(4000) < rate for key, rate in rates.items()})

    steady, varied = scores([0.7] * 3), scores([0.6, 0.7, 0.8])
    assert gain_table(steady).gain.tolist() == pytest.approx([0.3, 0.2, 0.1], abs=0.025)
    assert (
        gain_table(steady).gain_low[2] > 0.03
        and np.abs(gain_table(shuffled(steady)).gain).max() < 0.03
    )
    # Student's t at 2 degrees of freedom is 4.30, and these seeds' deviation 0.1.
    last = gain_table(varied).iloc[2]
    assert last.gain_high - last.gain == pytest.approx(4.30 * 0.1 / 3**0.5, abs=0.04)
