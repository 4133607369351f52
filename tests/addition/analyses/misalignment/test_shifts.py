"""Answers with planted shifts, and states that hold chosen digits."""

import numpy as np
import pytest

from arithlens.addition.analyses.misalignment import shifts
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import natural_problems, problem_table

PROBLEMS = natural_problems(2, 9, 600, 0, "outgrows")
SUMS = [str(total) for total in PROBLEMS.sum(1)]


def rows_with(second_tokens):
    rows = column_table(PROBLEMS, 10, [3, 3, 3, 1])
    rows = rows.join(problem_table(PROBLEMS, [0.6, 0.2, 0.2], 0), on="problem")
    rows["emitted"] = rows.digit
    rows.loc[rows.position == 5, "emitted"] = list(map(int, second_tokens))
    wrong = rows.emitted != rows.digit
    after = wrong.groupby(rows.problem).cumsum() - wrong > 0
    return rows.assign(error=np.where(wrong, "other", "none"), after_error=after)


def test_a_skipped_digit_and_a_repeated_one_are_told_apart():
    skipping = shifts.sums_table(rows_with(text[4:7] for text in SUMS)).iloc[0]
    repeating = shifts.sums_table(rows_with(text[2:5] for text in SUMS)).iloc[0]
    assert skipping.wrong == pytest.approx(np.mean([text[3:6] != text[4:7] for text in SUMS]))
    assert (skipping.skips, repeating.repeats, skipping.first_token_wrong) == (1, 1, 0)
    assert max(skipping.repeats, repeating.skips) < 0.04


def test_the_first_wrong_digit_is_found_within_its_token():
    def spoilt(text, at):
        return text[3:at] + str((int(text[at]) + 5) % 10) + text[at + 1 : 6]

    places = [3, 3, 4, 5] * 150
    table = shifts.first_wrong_table(rows_with(map(spoilt, SUMS, places)))
    assert table.share.tolist() == pytest.approx([0, 0, 0, 0.5, 0.25, 0.25, 0, 0, 0, 0])
    right = rows_with(text[3:6] for text in SUMS)
    assert shifts.first_wrong_table(right).empty
    assert shifts.sums_table(right).n_wrong_tokens.item() == 0


def test_probes_read_the_digits_that_were_planted_and_no_other(rng):
    rows = rows_with(text[3:6] for text in SUMS)
    states = rng.normal(0, 0.1, (len(rows), 20))
    for index, row in enumerate(rows.itertuples()):
        if row.position in (5, 8):
            for slot, position in enumerate((row.position - 1, row.position + 1)):
                states[index, 10 * slot + int(SUMS[row.problem][position])] += 1
    accuracy = shifts.probe_table(rows, [(0, states)], 1).set_index("offset").accuracy
    assert accuracy[[1, 3]].min() > 0.99 and accuracy[[0, 2]].max() < 0.2
