"""The doctor finds what a model's config and tokenizer show that its jobs would fail on."""

import re

import peft
import pytest
import transformers as hf

import tiny
from arithlens.doctor.rehearsal import faults
from arithlens.errors import InputError
from arithlens.models.loading.sources import locate
from arithlens.models.subject import load_subject
from workspaces import Workspace, study

SUMS = {"model": "mine", "shape": "2x4"}
TASK = {"operands": 2, "digits": 4, "problems": 100}
JOBS = {
    "extract_states": SUMS,
    "correct_sums": SUMS,
    "store_sums": SUMS,
    "try_mended": SUMS,
    "run_pilot": {"model": "mine"},
    "measure_repair": {"model": "mine-untrained", "regime": "zero"},
    "measure_language": {"model": "mine", "task": "agreement-choice"},
    "measure_prompts": {"model": "mine", "task": "own"},
    "patch_prompts": {"model": "mine", "task": "own", "component": "resid"},
}
PAIRS = "clean,corrupted,target\n1+2=,2+2=,3\n"


@pytest.fixture
def found(tmp_path):
    """The faults of one job on a tiny model, whose tokens are bytes unless `words` is given."""

    def rehearse(rule, *overlays, words=None, config=None, pairs=PAIRS):
        folder = tiny.save_model(tmp_path / "model", "llama", words)
        tiny.edit_json(folder / "config.json", **config or {})
        (tmp_path / "own.csv").write_text(pairs)
        task = {"file": str(tmp_path / "own.csv"), "models": ["mine"], "add_space": False}
        base = {
            "models": {"mine": {"source": str(folder)}},
            "addition": {"tasks": {"mine": [TASK]}},
            "prompts": {"own": task},
            "carry": {"mine": {"digits": 4, "circuit": {}, "mending": {}}},
        }
        return list(
            faults(study(base, *overlays), "mine", locate(str(folder)), [(rule, JOBS[rule])])
        )

    return rehearse


def tasks(**changes):
    return {"addition": {"tasks": {"mine": [TASK | changes]}}}


@pytest.mark.parametrize("rule", sorted(JOBS.keys() - {"measure_language"}))
def test_a_job_that_can_run_has_no_fault_and_one_that_is_too_long_has(found, rule):
    assert found(rule) == []
    if rule != "correct_sums":
        [fault] = found(rule, config={"max_position_embeddings": 4})
        assert "reads at most 4" in fault


def test_free_cuts_fail_only_the_analyses_that_need_fixed_ones(found):
    words, grouping = tiny.tokenizer([("1", "2")]), tiny.grouping_tokenizer()
    assert found("extract_states", tasks(analyses=[]), words=words) == []
    for rule, analysis in (("extract_states", "probes"), ("correct_sums", "correction")):
        [fault] = found(rule, tasks(analyses=[analysis]), words=words)
        assert "merges digits" in fault
        assert found(rule, tasks(analyses=[analysis]), words=grouping) == []


@pytest.mark.parametrize(
    ("rule", "overlay", "options", "fault"),
    [
        ("extract_states", {"addition": {"storage": {"layers": [2]}}}, {}, "has layers 0 to 1"),
        ("run_pilot", {"models": {"mine": {"modules": {"mlp": "ffn"}}}}, {}, "no module ffn"),
        ("run_pilot", {}, {"config": {"hidden_size": "wide"}}, "could not be loaded"),
        (
            "measure_prompts",
            {"prompts": {"own": {"chat": True}}},
            {"words": tiny.tokenizer(chat=False)},
            "no chat template",
        ),
        ("patch_prompts", {}, {"pairs": "clean,corrupted,target\n1+2=,12+2=,3\n"}, "in length"),
        ("patch_prompts", {}, {"pairs": "prefix,target\nA b c,d\n"}, "clean and corrupted"),
        ("measure_language", {}, {}, "No item .* passes the sanity filters"),
    ],
)
def test_each_fault_is_found_in_the_jobs_words(found, rule, overlay, options, fault):
    [message] = found(rule, overlay, **options)
    assert re.search(fault, message)


@pytest.mark.parametrize(
    ("saved", "fault"),
    [
        (b"", "two paragraphs or more"),
        (b"Only one.\n\n", "two paragraphs or more"),
        ("Café.\nThé.".encode("cp1252"), "not in UTF-8"),
        (b"One.\n\n" + b"long " * 1000, "Line 3 of .* has 4999 tokens"),
        (b"One.\n" * 200_001, "over 1,000,000 bytes"),
    ],
    ids=range(5),
)
def test_a_text_that_has_no_loss_is_refused_before_the_mending(found, tmp_path, saved, fault):
    (path := tmp_path / "text.txt").write_bytes(saved)
    [message] = found("try_mended", {"carry": {"mine": {"mending": {"text": str(path)}}}})
    assert re.search(fault, message)


def test_a_model_that_is_not_to_chat_does_so_with_no_prompt():
    config = study({"models": {"mine": {"source": "mine", "chat": False}}})
    assert config.addition.prompt.chat
    assert not config.prompt_for("mine-untrained", config.addition.prompt).chat
    assert config.prompt_for("smollm2", config.addition.prompt) == config.addition.prompt


def test_pairs_that_need_the_weights_to_go_on_are_no_fault(found):
    assert found("patch_prompts", pairs="clean,corrupted\n1+2=,2+2=\n") == []


def test_the_adder_is_checked_before_it_is_trained(tmp_path):
    (tmp_path / "sums.csv").write_text("problem\n5 + 2\n5 - 2\n")
    config = study({"addition": {"tasks": {"adder-early": [{"file": str(tmp_path / "sums.csv")}]}}})
    job = "extract_states", {"model": "adder-early", "shape": "file-sums"}
    [fault] = faults(config, "adder-early", None, [job])
    assert "knows no minus" in fault


@pytest.mark.parametrize("kind", ["recurrent", "own code", "prompt tuning"])
def test_a_model_that_loading_refuses_is_refused_without_its_weights(tmp_path, kind):
    folder = tiny.save_model(tmp_path / "model", "llama")
    if kind == "recurrent":
        config = hf.MambaConfig(vocab_size=257, hidden_size=16, num_hidden_layers=2)
        hf.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    elif kind == "own code":
        code = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
        tiny.edit_json(folder / "config.json", model_type="own", auto_map=code)
    else:
        tuning = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
        model = peft.get_peft_model(hf.AutoModelForCausalLM.from_pretrained(folder), tuning)
        model.save_pretrained(folder := tmp_path / "adapter")
    with pytest.raises(InputError):
        load_subject(folder)
    config = study({"models": {"mine": {"source": str(folder)}}})
    [fault] = faults(config, "mine", locate(str(folder)), [])
    words = {"recurrent": "recurrent", "own code": "trust_remote_code", "prompt tuning": "merged"}
    assert words[kind] in fault


@pytest.mark.slow
def test_the_doctor_refuses_probes_on_a_tokenizer_that_merges_digits(tmp_path):
    workspace = Workspace.checkout(tmp_path)
    tiny.save_model(tmp_path / "model", "gpt2", tiny.tokenizer([("1", "2")]))
    config = {"models": {"mine": {"source": "model"}}, "addition": {"models": ["mine"]}}
    arguments = [
        "results/default/audit/mine/report.html",
        "--configfile",
        workspace.overlay(config),
    ]
    result = workspace.run("doctor", *arguments, check=False)
    output = " ".join(result.stdout.split())
    assert (result.returncode, output.count("PROBLEM")) == (1, 1)
    assert "mine: The tokenizer of model merges digits" in output
