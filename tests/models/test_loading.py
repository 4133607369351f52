"""Checkpoints as people have them: each gives the model that was saved, or a refusal."""

import json
import os
import shutil
import subprocess
import sys

import huggingface_hub
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import tiny
from arithlens.cli import pinned
from arithlens.errors import InputError
from arithlens.models.loading import sources
from arithlens.models.loading.sources import locate
from arithlens.models.subject import load_subject
from arithlens.report.origins import origins_of
from hub import DISTILGPT2
from tiny import IDS, assert_is, edit_json, edit_weights
from workspaces import HOME, hub_out_of_reach


@pytest.fixture
def saved(tmp_path):
    folder = tiny.save_model(tmp_path / "run", "llama")
    return folder, AutoModelForCausalLM.from_pretrained(folder)


@pytest.mark.parametrize(
    "rename", [lambda k: f"_orig_mod.{k}", lambda k: k.replace(".mlp.", ".mlp._orig_mod.")]
)
def test_a_compiled_models_keys_load(saved, rename):
    folder, model = saved
    edit_weights(
        folder / "model.safetensors", lambda weights: {rename(k): v for k, v in weights.items()}
    )
    assert_is(load_subject(folder), model)


def test_any_other_prefix_is_named(saved):
    edit_weights(
        saved[0] / "model.safetensors",
        lambda weights: {f"module.{k}": v for k, v in weights.items()},
    )
    with pytest.raises(InputError, match=r"It has module\.lm_head"):
        load_subject(saved[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"num_hidden_layers": 1}, r"no place for, such as model\.layers\.1\."),
        ({"intermediate_size": 40}, "could not be loaded"),
    ],
)
def test_a_config_that_does_not_fit_its_weights_is_refused(saved, change, message):
    edit_json(saved[0] / "config.json", **change)
    with pytest.raises(InputError, match=message):
        load_subject(saved[0])


def test_a_head_of_its_own_is_used_though_the_config_ties_it(saved):
    edit_json(saved[0] / "config.json", tie_word_embeddings=True)
    assert_is(load_subject(saved[0]), saved[1])


@pytest.mark.parametrize("weight", ["model.norm.weight", "lm_head.weight"])
def test_a_nan_after_the_last_block_names_the_model(saved, weight):
    with_weight(saved[0], weight, lambda w: w.index_fill(0, torch.tensor([7]), torch.nan))
    with pytest.raises(InputError, match=f"{saved[0]} has a NaN or an infinity in its logits"):
        load_subject(saved[0])


def test_a_checkpoint_takes_its_runs_tokenizer_and_no_other_folder_does(saved):
    run, model = saved
    for name in ("checkpoint-500", "another-model"):
        model.save_pretrained(run / name)
    assert_is(load_subject(run / "checkpoint-500"), model)
    assert str(run / "tokenizer.json") in sources.local_files(str(run / "checkpoint-500"))
    with pytest.raises(InputError, match=r"has no tokenizer.* as `tokenizer`"):
        load_subject(run / "another-model")
    for tokenizer in (run, tiny.tokenizer()):
        assert load_subject(run / "another-model", tokenizer=tokenizer).tokens("12") == [
            "<s>",
            "1",
            "2",
        ]


def test_a_tokenizer_with_tokens_that_the_model_lacks_is_named(saved):
    subject = load_subject(saved[0], tokenizer=tiny.tokenizer([("1", "2")]))
    with pytest.raises(InputError, match="'12' has no embedding"):
        subject.run(subject.tensor([subject.text.prompt("12")]))


def test_files_left_from_another_save_and_damaged_ones_are_refused(saved, tmp_path):
    folder, model = saved
    model.save_pretrained(tmp_path / "shards", max_shard_size="20KB")
    shutil.copy(folder / "model.safetensors", tmp_path / "shards")
    with pytest.raises(InputError, match="either may be left from an earlier save"):
        locate(str(tmp_path / "shards"))
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:9000])
    with pytest.raises(InputError, match=f"{folder} could not be loaded"):
        load_subject(folder)


def test_of_sharded_and_consolidated_weights_one_copy_is_fetched(saved, tmp_path, monkeypatch):
    folder, model = saved
    remote, cache = tmp_path / "remote", tmp_path / "cache" / ("0" * 40)
    model.save_pretrained(remote, max_shard_size="20KB")
    shutil.copy(folder / "model.safetensors", remote / "consolidated.safetensors")
    cache.mkdir(parents=True)

    def snapshot(name, allow_patterns, **_):
        for path in (path for pattern in allow_patterns for path in remote.glob(pattern)):
            shutil.copy(path, cache)
        return cache

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    assert_is(load_subject("someone/something", tokenizer=folder), model)
    assert {path.name for path in remote.iterdir()} - {path.name for path in cache.iterdir()} == {
        "consolidated.safetensors"
    }


@pytest.mark.slow
@pytest.mark.parametrize("environment", [{"HF_HUB_OFFLINE": "1"}, None])
def test_a_cached_model_is_found_with_the_hub_out_of_reach(distilgpt2, environment):
    with hub_out_of_reach() as unreachable:
        environment = environment or unreachable
        code = "import sys; from arithlens.models.loading.sources import locate\n"
        code += "print(locate(*sys.argv[1:]).version)"
        command = [sys.executable, "-c", code, DISTILGPT2, pinned(DISTILGPT2)]
        found = subprocess.check_output(
            command, cwd=HOME / "workflow_scripts", env=os.environ | environment, text=True
        )
    assert found.strip() == pinned(DISTILGPT2)


def test_the_same_weights_under_two_names_are_noticed_however_they_are_stored(saved, tmp_path):
    _, model = saved
    model.save_pretrained(tmp_path / "shards", max_shard_size="20KB")
    tiny.save_model(tmp_path / "other", "llama", seed=1)
    names = ["run", "shards", "other"]
    for name in names:
        locate(str(tmp_path / name)).save(tmp_path / "models" / name)
    origins = origins_of(tmp_path, [tmp_path / "models" / name for name in names])
    assert origins.warnings == ["run and shards have the same weights. Check their sources."]


def test_a_pointer_of_the_first_release_opens(saved, tmp_path):
    old = {"format": 1, "name": "mine", "version": "1", "folder": str(saved[0]), "adapter": None}
    (tmp_path / "source.json").write_text(json.dumps(old))
    assert_is(load_subject(tmp_path), saved[1])


@pytest.mark.slow
def test_a_model_in_memory_is_copied_and_left_as_it_was(saved):
    folder, model = saved
    for given in (model.train(), torch.compile(model)):
        subject = load_subject(
            given, tokenizer=AutoTokenizer.from_pretrained(folder), precision="float64"
        )
        assert model.training and all(
            w.requires_grad and w.dtype == torch.float32 for w in model.parameters()
        )
    model.model.layers[0].mlp.down_proj.weight.data.zero_()
    assert_is(subject, AutoModelForCausalLM.from_pretrained(folder))
    assert_is(load_subject(subject.module, tokenizer=subject.text.tokenizer), subject.module)
    with pytest.raises(InputError, match="pass a tokenizer in memory"):
        load_subject(model)


def with_weight(folder, name, change):
    def changed(weights):
        return {k: v for k, v in (weights | {name: change(weights[name])}).items() if v is not None}

    edit_weights(folder / "model.safetensors", changed)
    return folder


def test_half_precision_checkpoints_load_in_float32_and_keep_huge_states(tmp_path):
    folder = tiny.save_model(tmp_path, "llama")
    with_weight(folder, "model.embed_tokens.weight", lambda w: (w.sign() * 8e5).bfloat16())
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"dtype": "float16"}))
    for precision in ("auto", "bfloat16"):
        final = load_subject(folder, device="cpu", precision=precision).run(IDS).final
        assert final.dtype == torch.float32
        assert float(final.abs().max()) == pytest.approx(8e5, rel=0.01)


def test_a_nan_names_the_model_and_the_layer(tmp_path):
    folder = with_weight(
        tiny.save_model(tmp_path, "llama"),
        "model.layers.1.mlp.down_proj.weight",
        lambda w: w * torch.nan,
    )
    with pytest.raises(InputError, match=rf"{folder} has a NaN .* layer 1"):
        load_subject(folder)


def test_missing_weights_are_refused_not_invented(tmp_path):
    folder = with_weight(tiny.save_model(tmp_path, "llama"), "lm_head.weight", lambda w: None)
    with pytest.raises(InputError, match=r"lacks weights for lm_head\.weight"):
        load_subject(folder)


@pytest.mark.parametrize(
    ("kind", "remedy"),
    [("GatedRepoError", "Accept its licence"), ("RepositoryNotFoundError", "Check its spelling")],
)
def test_a_model_that_the_hub_withholds_gets_its_remedy(monkeypatch, kind, remedy):
    def refuse(*_, **__):
        error = getattr(huggingface_hub.errors, kind)
        raise error.__new__(error, "refused")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(InputError, match=remedy):
        locate("someone/something")


def test_a_broken_connection_is_explained_whichever_client_the_hub_uses(monkeypatch):
    def snapshot(*_, local_files_only, **__):
        if local_files_only:
            raise huggingface_hub.errors.LocalEntryNotFoundError("not cached")
        raise huggingface_hub.utils.httpx.ProxyError("refused")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    with pytest.raises(InputError, match=r"out of reach \(ProxyError\)"):
        locate("someone/something")
