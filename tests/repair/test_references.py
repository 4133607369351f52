import numpy as np
import pandas as pd
import pytest
import torch

import oracles
from arithlens.errors import InputError
from arithlens.repair.measuring.fitted_lens import fit_lens, fit_states
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.repair.readouts import repair_readouts

CLEAN = ["12, 14, 16, 18, 20,", "90, 87, 84,", "12, 14, 16, 18, 20,"]
CORRUPTED = ["12, 0, 16, 0, 20,", "90, 311, 84,", "12, 20,"]


def test_the_final_token_as_reference_matches_plain_hooks(tiny_subject):
    ours, plain = (
        f(tiny_subject, CLEAN, CORRUPTED, "final") for f in (repair_readouts, oracles.readouts)
    )
    pd.testing.assert_frame_equal(ours, plain, atol=2e-5, rtol=0, check_dtype=False)


@pytest.mark.slow
def test_no_corruption_shows_nothing_by_default(distilgpt2):
    table = repair_readouts(distilgpt2, CLEAN, CLEAN)
    assert (table.rd == 0).all()
    assert table.agrees.all()
    assert repair_readouts(distilgpt2, CLEAN, CLEAN, reference="final").rd.min() < -1


def test_an_unknown_reference_is_refused(digit_writer):
    with pytest.raises(InputError, match="Use 'layer' or 'final'"):
        repair_readouts(digit_writer, CLEAN, CORRUPTED, reference="last")


def test_the_fitted_lens_recovers_a_linear_block_and_ignores_a_random_one():
    torch.manual_seed(0)
    first, mixing = torch.randn(4000, 6).double(), torch.randn(6, 6).double()
    last = first @ mixing + 3
    unrelated = last - torch.randn(4000, 6) - last.mean(0)
    noise = torch.randn(4000, 6).double()
    held = torch.arange(4000) % 4 == 0
    states = torch.stack([first, unrelated, last], dim=1)
    forecast = fit_states(states, held).forecast(states)
    assert forecast[:, 0] == pytest.approx(last, abs=1e-3)
    assert forecast[:, 2].equal(last)
    idle = fit_states(torch.stack([first, first + noise], dim=1), held)
    assert idle.weights.abs().max() < 0.05


def test_the_study_reads_both_references_and_through_the_lens(digit_writer):
    subject = digit_writer
    lens = fit_lens(subject, subject.text.encode([f"{n}, {n + 3}, {n + 6}," for n in range(40)]))
    prompts = pd.DataFrame({"clean": CLEAN, "corrupted": CORRUPTED, "target": ""})
    table = measure_prompts(subject, prompts, [1.0], lens=lens)["readouts"]
    for reference, name in (("layer", "resid"), ("final", "resid-final")):
        expected = repair_readouts(subject, CLEAN, CORRUPTED, reference).query("readout == 'resid'")
        assert table.rd[table.readout == name].tolist() == pytest.approx(expected.rd.tolist())

    was, now = (
        oracles.lens(subject, state + state @ lens.weights[0] + lens.biases[0])
        for p in (CLEAN, CORRUPTED)
        for state in [oracles.full_pass(subject, subject.text.encode(p)[0])[1][0][1]]
    )
    fitted = table.query("readout == 'fitted' and example == 0 and layer == 0").iloc[0]
    assert fitted.ld_a == pytest.approx(float((now - was)[was.argmax()]), abs=1e-4)
    assert fitted.ld_b == pytest.approx(float(now.max() - now[was.argmax()]), abs=1e-4)


def test_a_choice_is_judged_and_patched_on_the_difference_of_its_two_logits(digit_writer):
    subject, clean, corrupted = digit_writer, CLEAN[:1], CORRUPTED[:1]
    prompts = pd.DataFrame(
        {"clean": clean * 2, "corrupted": corrupted * 2, "target": ["a", "b"], "foil": ["b", "a"]}
    )
    tables = measure_prompts(subject, prompts, [0.25, 0.5, 0.75, 1.0], readouts=False)
    a, b = subject.text.tokenizer.convert_tokens_to_ids(["a", "b"])
    logits = oracles.full_pass(subject, subject.text.encode(corrupted)[0])[0]
    gap = float(logits[a] - logits[b])
    assert tables["outcomes"].correct.tolist() == [gap > 0, gap < 0]
    assert tables["outcomes"].margin.tolist() == pytest.approx([abs(gap)] * 2, abs=1e-6)
    one, other = (oracles.linearity(subject, clean, corrupted, [token]) for token in (a, b))
    patched = tables["linearity"].query("example == 0")
    for column in ("predicted", "actual"):
        expected = (one[column] - other[column]).tolist()
        assert np.abs(expected).max() > 1e-3
        assert patched[column].tolist() == pytest.approx(expected, abs=1e-4)
