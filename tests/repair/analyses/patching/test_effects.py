import numpy as np
import pandas as pd
import pytest

import arithlens as al
import oracles
from arithlens.errors import InputError
from arithlens.models.interventions.patch_passes import sweep_patches
from arithlens.models.interventions.sweeps import LAST, Contrast, Sweep
from arithlens.repair.analyses.patching.effects import effect_table, pair_table
from arithlens.repair.analyses.patching.pairs import SEVERAL, UNEQUAL, contrasts
from arithlens.settings.repair import PromptTask


def test_rows_become_pairs_or_are_left_out_by_line(digit_writer):
    rows = pd.DataFrame(
        [
            (2, "1+2=", "1+3=", "3", "4"),
            (3, "1+2=", "1+3=", "3", ""),
            (4, "1+2=", "1+3=", "", ""),
            (5, "7+8=", "7+9=", "15", "16"),
            (6, "1+2=", "1+9=", "3", "10"),
            (7, "1+2=", "1 + 3=", "3", "4"),
        ],
        columns=["line", "clean", "corrupted", "target", "corrupted_target"],
    )
    pairs, left_out = contrasts(digit_writer, rows, "mine", PromptTask(add_space=False), True)
    assert left_out == {5: SEVERAL, 6: SEVERAL, 7: UNEQUAL}
    text = digit_writer.text
    assert (pairs[2].base, pairs[2].donor) == (text.prompt("1+3="), text.prompt("1+2="))
    assert text.decode(pairs[2].answers) == "43"
    clean, corrupted = (
        oracles.full_pass(digit_writer, text.prompt(p))[0] for p in ("1+2=", "1+3=")
    )
    assert pairs[4].answers[1] == clean.argmax()
    for pair in (pairs[3], pairs[4]):
        others = corrupted.clone()
        others[pair.answers[1]] = -np.inf
        assert pair.answers[0] == others.argmax()

    spaced, left_out = contrasts(digit_writer, rows, "mine", PromptTask(), False)
    assert (spaced[2].base, list(left_out)) == (text.prompt("1+3= "), [5, 6])
    with pytest.raises(InputError, match="needs the columns clean and corrupted"):
        contrasts(
            digit_writer, rows.rename(columns={"clean": "prefix"}), "mine", PromptTask(), True
        )


def test_effects_are_pooled_over_prompts_lined_up_at_their_end():
    # Patching the last token recovers 1 of 2 logits in five pairs, and 0.01 of 0.002 in a sixth.
    gaps, changes, lengths = [2] * 5 + [0.002, 0], [1] * 5 + [0.01, 5], [3, 4, 3, 4, 3, 4, 3]
    sites = [(e, p, p - n + 1) for e, n in enumerate(lengths) for p in range(n)]
    patches = pd.DataFrame(
        [(e, 0, p, 0, 1 + changes[e] * (back == 0), 1, 1 + gaps[e]) for e, p, back in sites],
        columns=["example", "layer", "position", "head", "logit_diff", "base_diff", "donor_diff"],
    )
    tokens = pd.DataFrame(
        [(e, back, "=", back == -1) for e, _, back in sites],
        columns=["example", "offset", "token", "differs"],
    )
    table = effect_table(patches, tokens, of_heads=False)
    assert table[["offset", "token", "n"]].to_numpy().tolist() == [[-1, "'…'", 6], [0, "'='", 6]]
    assert table.recovered.tolist() == pytest.approx([0, 5.01 / 10.002])
    assert 0.5 <= table.recovered_low[1] <= table.recovered_high[1] < 0.52
    assert effect_table(patches[patches.example < 4], tokens, False).recovered_low.isna().all()

    counts = pair_table(patches, pd.DataFrame({"example": [9], "fate": [SEVERAL]}))
    assert counts[["n", "lines"]].to_numpy().tolist() == [[6, ""], [1, "6"], [1, "9"]]


def last_tokens(examples):
    return pd.DataFrame({"example": examples, "offset": 0, "token": "=", "differs": False})


def test_gaps_of_opposite_signs_do_not_cancel():
    # The pairs recover 1/2, 1/4 and 1/5. Summed as they are, that would be 0.7 of a gap of 0.
    patches = pd.DataFrame({"logit_diff": [2, -0.5, -0.8, 0.4], "donor_diff": [4, -2, -4, 2]})
    patches = patches.assign(example=range(4), layer=0, position=0, head=0, base_diff=0.0)
    table = effect_table(patches, last_tokens(range(4)), of_heads=True)
    assert table.recovered.item() == pytest.approx((2 + 0.5 + 0.8 + 0.4) / 12)
    counts = pair_table(patches, pd.DataFrame({"example": [], "fate": []}))
    assert (counts.gap.item(), counts.reversed.item()) == (3, 2)


@pytest.mark.slow
def test_the_workflow_and_the_notebook_pool_alike_and_within_the_pairs_range(distilgpt2):
    sums = [(1, 2, 5), (2, 3, 1), (4, 2, 5), (5, 3, 1), (1, 3, 6), (6, 3, 2), (3, 4, 5), (2, 2, 7)]
    base, donor = ([f"{terms[0]} + {terms[k]} =" for terms in sums] for k in (2, 1))
    answers = [(f" {a + c}", f" {a + b}") for a, b, c in sums]
    single = al.patch(distilgpt2, base, donor, answers, "head", layers=[4])
    assert single.gap.min() < 0 < single.gap.max()

    tokens = distilgpt2.text.prompt
    pairs = [
        Contrast(tokens(text), tokens(other), tokens(a) + tokens(b))
        for text, other, (a, b) in zip(base, donor, answers, strict=True)
    ]
    patches = pd.concat(sweep_patches(distilgpt2, pairs, Sweep(["head"], LAST, [4])))
    pooled = effect_table(patches, last_tokens(range(8)), of_heads=True).set_index("head")
    drawn = al.plot_patching(single).axes[0].images[0].get_array()[0]
    np.testing.assert_allclose(drawn, pooled.recovered, atol=1e-5)
    shares = single.groupby("head").recovered
    assert (pooled.recovered_low >= shares.min() - 1e-5).all()
    assert (pooled.recovered_high <= shares.max() + 1e-5).all()
