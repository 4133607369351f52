import pandas as pd
import pytest
import torch

import oracles
from arithlens.errors import InputError
from arithlens.repair.linearity import linearity_test
from arithlens.repair.measuring.measurement import measure_prompts
from arithlens.repair.readouts import repair_difference, repair_readouts
from hub import load_or_skip

# Mixed lengths, a clean prompt used twice, a corruption that changes the length, and none at all.
CLEAN = ["12, 14, 16, 18, 20,", "90, 87, 84,", "12, 14, 16, 18, 20,", "5, 10, 15, 20, 25,", "7, 8,"]
CORRUPTED = ["12, 0, 16, 0, 20,", "90, 311, 84,", "12, 20,", "5, 10, 0, 20, 25,", "7, 8,"]


def same(ours, plain, tolerance):
    pd.testing.assert_frame_equal(ours, plain, atol=tolerance, rtol=0, check_dtype=False)


def test_every_architecture_matches_the_plain_implementation(tiny_subject):
    same(
        repair_readouts(tiny_subject, CLEAN, CORRUPTED),
        oracles.readouts(tiny_subject, CLEAN, CORRUPTED),
        2e-5,
    )
    same(
        linearity_test(tiny_subject, CLEAN, CORRUPTED),
        oracles.linearity(tiny_subject, CLEAN, CORRUPTED),
        2e-5,
    )


# In float32, Pythia-70M's rounding alone moves the plain implementation by more than 1e-3.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "precision"),
    [("distilbert/distilgpt2", "float32"), ("EleutherAI/pythia-70m", "float64")],
)
def test_real_models_match_the_plain_implementation(model, precision):
    subject = load_or_skip(model, precision=precision)
    prompts = CLEAN[:3], CORRUPTED[:3]
    same(repair_readouts(subject, *prompts), oracles.readouts(subject, *prompts), 1e-3)
    # The plain version takes a whole pass for every layer and step size.
    prompts = CLEAN[:1], CORRUPTED[:1]
    same(linearity_test(subject, *prompts), oracles.linearity(subject, *prompts), 1e-3)


@pytest.mark.parametrize(
    "counts", [(4, 6, 0), pytest.param((17, 17, 17), marks=pytest.mark.slow), (0, 0, 0)]
)
def test_many_corruptions_of_one_prompt_do_not_see_each_other(digit_writer, counts):
    prompts = [
        (clean, f"{k}{clean}" if k else clean)
        for clean, count in zip(("1, 2,", "3, 5,", "4, 8,"), counts, strict=True)
        for k in range(count + 1)
    ]
    clean, corrupted = zip(*prompts, strict=True)
    same(
        linearity_test(digit_writer, clean, corrupted),
        oracles.linearity(digit_writer, clean, corrupted),
        1e-3,
    )


def test_a_given_target_replaces_the_top_token(digit_writer):
    tokens = digit_writer.text.tokenizer.convert_tokens_to_ids(list("abcde"))
    same(
        linearity_test(digit_writer, CLEAN, CORRUPTED, list("abcde")),
        oracles.linearity(digit_writer, CLEAN, CORRUPTED, tokens),
        1e-3,
    )


@pytest.mark.parametrize(
    ("ld_a", "ld_b", "expected"),
    [(0.5, 0.0, 0.5), (-0.5, 0.0, -0.5), (0.5, 2.0, -2.0), (-3.0, 2.0, -3.0)],
)
def test_repair_difference_is_positive_only_on_over_correction(ld_a, ld_b, expected):
    assert (
        repair_difference(torch.tensor(ld_a), torch.tensor(ld_b), torch.tensor(ld_b == 0))
        == expected
    )


def table(clean, corrupted, target):
    return pd.DataFrame(
        {"item": range(len(clean)), "clean": clean, "corrupted": corrupted, "target": target}
    )


def test_the_controls_match_their_definitions(tiny_subject):
    readouts = measure_prompts(tiny_subject, table(CLEAN[:1], CORRUPTED[:1], ""), [1.0])[
        "readouts"
    ].set_index(["readout", "layer"])
    (logits, clean), (final, corrupted) = (
        oracles.full_pass(tiny_subject, tiny_subject.text.encode(p[:1])[0])
        for p in (CLEAN, CORRUPTED)
    )
    early = oracles.lens(tiny_subject, corrupted[0][1])
    kl = (final.softmax(0) * (final.log_softmax(0) - early.log_softmax(0))).sum()
    assert readouts.kl["resid"].tolist() == pytest.approx([float(kl), 0], abs=1e-5)

    # Under a frozen scale the norm is affine, and equals the real one on a state of that scale.
    centre = (
        (lambda x: x - x.mean())
        if "LayerNorm" in type(tiny_subject.norm).__name__
        else (lambda x: x)
    )
    bias = tiny_subject.norm(0 * clean[0][1])

    def frozen(state):
        normed = (tiny_subject.norm(state) - bias) * centre(state).norm() / centre(
            clean[-1][1]
        ).norm() + bias
        values = tiny_subject.unembed(normed)
        return values - values.mean()

    before, after, top = frozen(clean[0][1]), frozen(corrupted[0][1]), logits.argmax()
    assert readouts.ld_a["frozen-final", 0] == pytest.approx(
        float(after[top] - before[top]), abs=1e-3
    )
    token = before.argmax()
    assert readouts.ld_a["frozen", 0] == pytest.approx(
        float(after[token] - before[token]), abs=1e-3
    )
    assert readouts.ld_b["frozen-final", 0] == pytest.approx(
        float(after.max() - after[top]), abs=1e-3
    )


@pytest.mark.slow
def test_a_long_target_is_scored_whole_and_read_at_each_token(distilgpt2):
    counting = "10, 11, 12, 13, 14, 15,"
    prompts = table([counting] * 3, [counting] * 3, [" 16, 17,", " 16, 19,", " 16!"])
    tables = measure_prompts(distilgpt2, prompts, [1.0], terminated=True)
    assert tables["outcomes"].correct.tolist() == [True, False, False]
    assert tables["readouts"].groupby("example").token.nunique().tolist() == [3, 3, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clean", "corrupted", "targets", "message"),
    [
        ("a b", "a c", None, "lists of strings"),
        (["a b"], ["a", "b"], None, "of one length"),
        (["a b"], [""], None, "Example 0 has an empty prompt"),
        (["a b"], ["a c"], [" antidisestablishmentarianism"], "not one token"),
        (["a " * 1100], ["a"], None, "Example 0 has 1101 tokens"),
    ],
)
def test_bad_prompts_are_named(distilgpt2, clean, corrupted, targets, message):
    with pytest.raises(InputError, match=message):
        linearity_test(distilgpt2, clean, corrupted, targets)
