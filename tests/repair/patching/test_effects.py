import numpy as np
import pandas as pd
import pytest

import oracles
from arithlens.errors import InputError
from arithlens.repair.patching.effects import effect_table, pair_table
from arithlens.repair.patching.pairs import SEVERAL, UNEQUAL, contrasts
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
    pairs, left_out = contrasts(digit_writer, rows, "own", PromptTask(add_space=False), True)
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

    spaced, left_out = contrasts(digit_writer, rows, "own", PromptTask(), False)
    assert (spaced[2].base, list(left_out)) == (text.prompt("1+3= "), [5, 6])
    with pytest.raises(InputError, match="needs the columns clean and corrupted"):
        contrasts(digit_writer, rows.rename(columns={"clean": "prefix"}), "own", PromptTask(), True)


def test_effects_are_pooled_over_prompts_lined_up_at_their_end():
    # Patching the last token recovers 1 of 2 logits in five pairs, and 0.01 of 0.002 in a sixth.
    gaps, changes, lengths = [2] * 5 + [0.002, 0], [1] * 5 + [0.01, 5], [3, 4, 3, 4, 3, 4, 3]
    cells = [(e, p, p - n + 1) for e, n in enumerate(lengths) for p in range(n)]
    patches = pd.DataFrame(
        [(e, 0, p, 0, 1 + changes[e] * (back == 0), 1, 1 + gaps[e]) for e, p, back in cells],
        columns=["example", "layer", "position", "head", "logit_diff", "base_diff", "donor_diff"],
    )
    tokens = pd.DataFrame(
        [(e, back, "=", back == -1) for e, _, back in cells],
        columns=["example", "offset", "token", "differs"],
    )
    table = effect_table(patches, tokens, of_heads=False)
    assert table[["offset", "token", "n"]].to_numpy().tolist() == [[-1, "'…'", 6], [0, "'='", 6]]
    assert table.recovered.tolist() == pytest.approx([0, 5.01 / 10.002])
    assert 0.5 <= table.recovered_low[1] <= table.recovered_high[1] < 0.52
    assert effect_table(patches[patches.example < 4], tokens, False).recovered_low.isna().all()

    fates = pair_table(patches, pd.DataFrame({"example": [9], "fate": [SEVERAL]}))
    assert fates[["n", "lines"]].to_numpy().tolist() == [[6, ""], [1, "6"], [1, "9"]]
