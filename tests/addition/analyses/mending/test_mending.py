"""An update touches one head, is scored as its merged weights are, and loads in transformers."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as hf

import arithlens as al
import hand_built as built
import tiny
from arithlens.addition.analyses.mending.scores import half_swapped, lead, removal
from arithlens.addition.analyses.mending.trials import digits_wrong, read_paragraphs, text_losses
from arithlens.addition.analyses.mending.updates import attention_updates, tune, wrong_digits
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import operands_of
from arithlens.errors import InputError
from arithlens.models.saving import save_model
from arithlens.settings.carry import Tuner
from arithlens.settings.prompt import PAPER_PROMPT
from workspaces import HOME


def test_a_tuned_head_is_all_that_changes_and_the_saved_model_scores_the_same(tmp_path):
    original = tiny.save_model(tmp_path / "original", "llama", writes_digits=True)
    subject = al.load_subject(original)
    form = SumFormat.of(subject, PAPER_PROMPT)
    passes = built.stored(subject, form, tmp_path / "passes", 30, layer=0, digits=3)
    rows, updates = passes.rows, attention_updates(subject, 0, [2], 2, seed=0)
    before = (rows.emitted != rows.digit).to_numpy()
    np.testing.assert_array_equal(wrong_digits(passes, rows, updates), before)
    tune(passes, rows, updates, Tuner(epochs=15, learning_rate=0.05), seed=0)
    after = wrong_digits(passes, rows, updates)
    assert after.sum() < before.sum()

    for update in updates:
        update.merge()
    save_model(subject, original, mended := tmp_path / "mended")
    old, new = (hf.AutoModelForCausalLM.from_pretrained(path) for path in (original, mended))
    changes = {name: w - old.state_dict()[name] for name, w in new.state_dict().items()}
    queries, output = (changes.pop(f"model.layers.0.self_attn.{x}_proj.weight") for x in "qo")
    assert not any(change.any() for change in changes.values())
    for change in (queries, output.T):
        assert change.any(1).nonzero()[:, 0].tolist() == list(range(16, 24))
        assert torch.linalg.matrix_rank(change, atol=1e-4) == 2

    loaded, sums = al.load_subject(mended), operands_of(rows.expression.unique())
    np.testing.assert_array_equal(digits_wrong(loaded, form, sums).wrong, after)
    ids = hf.AutoTokenizer.from_pretrained(mended)("Plain words.", return_tensors="pt").input_ids
    plain = new(input_ids=ids, labels=ids).loss.item()
    assert text_losses(loaded, ids.tolist()) == pytest.approx([plain], rel=1e-4)


@pytest.mark.parametrize("precision", ["bfloat16", "float16", "float64"])
def test_an_adder_that_runs_in_any_precision_is_saved_with_its_weights(tmp_path, precision):
    original = HOME / "tests/stored/format-1/models/adder"
    subject = al.load_subject(original, precision=precision)
    save_model(subject, original, tmp_path)
    loaded = al.load_subject(tmp_path, precision=precision)
    torch.testing.assert_close(
        loaded.module.state_dict(), subject.module.state_dict(), atol=0, rtol=0
    )


@pytest.mark.parametrize(
    "saved", [b"One.\nTwo.", b"\xef\xbb\xbfOne.\r\nTwo.\r\n", b"\n  One. \n \n\t\nTwo.\n\n"]
)
def test_a_text_gives_its_paragraphs_however_it_was_saved(digit_writer, tmp_path, saved):
    (path := tmp_path / "text.txt").write_bytes(saved)
    expected = digit_writer.text.encode(["One.", "Two."], special=True)
    assert read_paragraphs(digit_writer, path) == expected


def test_a_model_whose_queries_are_not_known_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be tuned"):
        attention_updates(al.load_subject(tiny.save_model(tmp_path, "gpt2")), 0, [0], 1, 0)


def test_the_share_removed_is_net_of_new_errors():
    problems = pd.Series(np.arange(400) // 2)
    before, after = np.arange(400) % 4 == 0, np.isin(np.arange(400) % 20, (0, 3))
    found = removal(problems, before, after)
    assert (found["errors"], found["whole_before"], found["whole_after"]) == (100, 0.5, 0.8)
    assert found["removed_low"] < found["removed"] == pytest.approx(1 - 40 / 100)
    assert lead(problems, before, after, before)["lead"] == pytest.approx(0.6)
    even = np.arange(400) % 8 < 4
    assert removal(problems, *half_swapped(problems, even, ~even))["removed"] == 0
