"""A PEFT adapter gives the logits of the model that was tuned, or a refusal. Never its base's."""

import peft
import pytest
import torch
from transformers import AutoModelForCausalLM

import tiny
from arithlens.errors import InputError
from arithlens.models.loading import sources
from arithlens.models.subject import load_subject
from tiny import IDS, assert_is, edit_json, edit_weights

WEIGHTS, CONFIG = "adapter_model.safetensors", "adapter_config.json"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")


def lora(*targets, **options):
    return peft.LoraConfig(target_modules=list(targets or ["q_proj"]), **options)


def tune(folder, config, tied=False, added=0, **saving):
    """Saves `base` and `adapter` in the folder, and gives the tuned model unmerged."""
    tiny.save_model(folder / "base", "llama")
    if tied:
        edit_json(folder / "base/config.json", tie_word_embeddings=True)
        edit_weights(
            folder / "base/model.safetensors",
            lambda weights: {k: v for k, v in weights.items() if "lm_head" not in k},
        )
    model, words = AutoModelForCausalLM.from_pretrained(folder / "base"), tiny.tokenizer()
    if added:
        words.add_tokens([f"<new{i}>" for i in range(added)])
        model.resize_token_embeddings(len(words))
        words.save_pretrained(folder / "adapter")
    tuned = peft.get_peft_model(model, config)
    for weight in filter(lambda w: w.requires_grad, tuned.parameters()):
        weight.data += 0.1 * torch.randn_like(weight)
    tuned.save_pretrained(folder / "adapter", **saving)
    return tuned


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "config",
    [
        lambda: lora("q_proj", "down_proj"),
        lambda: lora("lm_head"),
        lambda: lora("embed_tokens"),
        lambda: lora("embed_tokens", "lm_head"),
        lambda: lora(modules_to_save=["lm_head", "norm"]),
        lambda: lora(modules_to_save=["embed_tokens"]),
        lambda: lora(trainable_token_indices=[3, 5]),
        lambda: lora(use_dora=True, use_rslora=True),
        lambda: lora(init_lora_weights="pissa"),
        lambda: peft.IA3Config(
            target_modules=["v_proj", "down_proj"], feedforward_modules=["down_proj"]
        ),
    ],
)
def test_an_adapter_gives_the_unmerged_models_logits(tmp_path, config, tied):
    tuned = tune(tmp_path, config(), tied)
    assert not torch.allclose(
        tuned(IDS).logits,
        AutoModelForCausalLM.from_pretrained(tmp_path / "base")(IDS).logits,
        atol=1e-2,
    )
    assert_is(load_subject(tmp_path / "adapter"), tuned)
    assert_is(load_subject(tuned, tokenizer=tiny.tokenizer()), tuned)


def test_keys_from_a_compiled_model_load(tmp_path):
    tuned = tune(tmp_path, lora())
    edit_weights(
        tmp_path / "adapter" / WEIGHTS,
        lambda weights: {f"_orig_mod.{k}": v for k, v in weights.items()},
    )
    assert_is(load_subject(tmp_path / "adapter"), tuned)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda weights: {f"module.{k}": v for k, v in weights.items()},
            r"lacks the weight .* no place for the weight module\.",
        ),
        (
            lambda weights: {k: v for k, v in weights.items() if ".1." not in k},
            r"lacks the weight .*layers\.1",
        ),
        (
            lambda weights: (
                weights | {k.replace("q_proj", "k_proj"): v.clone() for k, v in weights.items()}
            ),
            "no place for the weight .*k_proj",
        ),
        (lambda weights: {k: v * torch.nan for k, v in weights.items()}, "has a NaN"),
    ],
)
def test_a_weight_left_unused_or_unfilled_stops_it(tmp_path, change, message):
    tune(tmp_path, lora())
    edit_weights(tmp_path / "adapter" / WEIGHTS, change)
    with pytest.raises(InputError, match=message):
        load_subject(tmp_path / "adapter")


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "config",
    [
        lora,
        lambda: lora("embed_tokens", "lm_head"),
        lambda: lora(modules_to_save=["embed_tokens", "lm_head"]),
    ],
)
def test_an_adapter_with_added_tokens_loads(tmp_path, config, tied):
    tuned = tune(tmp_path, config(), tied, added=2)
    subject = load_subject(tmp_path / "adapter")
    assert_is(subject, tuned, subject.tensor([subject.text.prompt("a<new1>b<new0>")]))


def test_added_tokens_whose_embeddings_were_not_saved_are_not_invented(tmp_path):
    tune(tmp_path, lora("embed_tokens"), added=2, save_embedding_layers=False)
    with pytest.raises(InputError, match="lacks the embeddings of tokens that were added"):
        load_subject(tmp_path / "adapter")


@pytest.mark.parametrize("base", [None, "", "/nowhere/at/all", "quantized", "adapter"])
def test_a_base_that_cannot_be_had_is_named_and_can_be_replaced(tmp_path, base):
    tuned = tune(tmp_path, lora())
    edit_json(
        tiny.save_model(tmp_path / "quantized", "llama") / "config.json",
        quantization_config={"load_in_4bit": True},
    )
    edit_json(tmp_path / "adapter" / CONFIG, base_model_name_or_path=base and str(tmp_path / base))
    with pytest.raises(
        InputError, match=r"(base of the adapter|does not name its base).* as `base`"
    ):
        load_subject(tmp_path / "adapter")
    assert_is(load_subject(tmp_path / "adapter", base=tmp_path / "base"), tuned)


@pytest.mark.parametrize(("revision", "asked"), [("step500", "step500"), (None, "our pin")])
def test_the_base_is_fetched_at_the_revision_that_the_adapter_names(
    tmp_path, monkeypatch, revision, asked
):
    tune(tmp_path, lora())
    edit_json(
        tmp_path / "adapter" / CONFIG, base_model_name_or_path="someone/base", revision=revision
    )
    revisions = []
    monkeypatch.setattr(
        sources, "download", lambda name, at, _: revisions.append(at) or tmp_path / "base"
    )
    sources.locate(str(tmp_path / "adapter"), base_pin="our pin")
    assert revisions[0] == asked


@pytest.mark.parametrize("kind", [peft.PromptTuningConfig, peft.PrefixTuningConfig])
def test_an_adapter_that_cannot_be_merged_is_refused_by_its_kind(tmp_path, kind):
    tuned = tune(tmp_path, kind(task_type="CAUSAL_LM", num_virtual_tokens=4))
    for given in (tmp_path / "adapter", tuned):
        with pytest.raises(InputError, match=r"is a (PROMPT|PREFIX)_TUNING adapter"):
            load_subject(given, tokenizer=tiny.tokenizer())


def test_an_adapter_that_was_never_trained_is_remarked_on(tmp_path):
    tune(tmp_path, lora())
    edit_weights(
        tmp_path / "adapter" / WEIGHTS, lambda weights: {k: 0 * v for k, v in weights.items()}
    )
    with pytest.warns(UserWarning, match="changes nothing"):
        load_subject(tmp_path / "adapter")


def test_a_merge_that_changes_the_logits_is_refused(tmp_path, monkeypatch):
    tune(tmp_path, lora("lm_head"), tied=True)
    monkeypatch.setattr("arithlens.models.loading.adapters.untie", lambda model: None)
    with pytest.raises(InputError, match="changes its logits"):
        load_subject(tmp_path / "adapter")
