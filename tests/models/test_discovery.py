"""Architectures outside the table. Those that pass are in `tiny.CONFIGS`, and meet every oracle."""

import pytest
import torch
import transformers as hf

import tiny
from arithlens.errors import InputError
from arithlens.models.loading import discovery
from arithlens.models.subject import load_subject


def test_a_model_that_is_no_causal_one_is_refused_before_its_code_or_weights(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "vit", "auto_map": {"AutoConfig": "mine.Config"}}'
    )
    with pytest.raises(InputError, match="'vit', which transformers does not know as a causal"):
        load_subject(tmp_path)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            lambda: hf.MambaConfig(hidden_size=16, num_hidden_layers=2, vocab_size=257),
            "has no projection by any usual name",
        ),
        (
            lambda: hf.OPTConfig(**tiny.SHAPE, ffn_dim=8, word_embed_proj_dim=16, vocab_size=257),
            "the lens on the last residual",
        ),
    ],
)
def test_one_that_does_not_fit_is_refused_with_its_check(config, message):
    with pytest.raises(InputError, match=message):
        load_subject(hf.AutoModelForCausalLM.from_config(config()), tokenizer=tiny.tokenizer())


def test_paths_can_be_given_where_the_usual_names_miss(tmp_path, monkeypatch):
    folder = tiny.save_model(tmp_path, "olmo2")
    monkeypatch.setattr(discovery, "PROJECTION", "no such name")
    with pytest.raises(InputError, match="under the model's `modules`"):
        load_subject(folder)
    given = {"projection": "self_attn.o_proj"}
    assert load_subject(folder, modules=given).paths.mlp == "post_feedforward_layernorm"
    for more, message in (
        ({"mlp": "mlp"}, r"input \+ attention \+ MLP differs.*mlp: mlp,"),
        ({"mlp": "mpl"}, r"runs no module mpl\. Correct modules\.mlp"),
        ({"ffn": "mlp"}, "modules has no key ffn"),
    ):
        with pytest.raises(InputError, match=message):
            load_subject(folder, modules=given | more)


def test_a_prompt_past_the_length_at_which_rotary_angles_change_is_refused():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
    config = hf.Phi3Config(
        **tiny.ROTARY,
        vocab_size=257,
        pad_token_id=0,
        max_position_embeddings=64,
        original_max_position_embeddings=16,
        rope_parameters=rope,
    )
    subject = load_subject(hf.AutoModelForCausalLM.from_config(config), tokenizer=tiny.tokenizer())
    with pytest.raises(InputError, match="reads at most 16"):
        subject.run(torch.ones(1, 17, dtype=torch.long))


def test_a_weight_that_transformers_changes_on_loading_is_not_measured(tmp_path, monkeypatch):
    folder, load = tiny.save_model(tmp_path, "olmo2"), hf.AutoModelForCausalLM.from_pretrained

    def spoiling(*given, **options):
        model, report = load(*given, **options)
        model.model.embed_tokens.weight.data[0] = 0
        return model, report

    monkeypatch.setattr(hf.AutoModelForCausalLM, "from_pretrained", spoiling)
    with pytest.raises(InputError, match=r"changes its weight model\.embed_tokens"):
        load_subject(folder)
