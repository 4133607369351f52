"""Intervals of one fit, against scores whose mean over all fits and problems is known."""

import numpy as np
import pandas as pd
import pytest

from arithlens.addition.analyses.correction.evaluation import (
    Fitted,
    decode_fits,
    method_scores,
    refitted,
)
from arithlens.addition.decoding.policies import true_place
from arithlens.addition.probing.refits import widened
from arithlens.addition.task.prompting import SumFormat
from arithlens.settings.prompt import PAPER_PROMPT
from arithlens.stats.intervals import resample, summary

PROBLEMS, FITS = 800, 5
SHARED = refitted(PROBLEMS)


@pytest.mark.parametrize("spread", [0, 0.007, 0.03])
def test_the_interval_covers_the_mean_over_fits_and_is_not_much_too_wide(spread, rng):
    every, shared = (resample(np.arange(n)) / n for n in (PROBLEMS, SHARED))
    alone, rows = [], []
    for _ in range(300):
        # Problems differ, fits differ, and each fit has its luck on each problem.
        scores = rng.normal(0.5, 0.17, PROBLEMS) + rng.normal(0, spread, (FITS, 1))
        scores += rng.normal(0, 0.12, scores.shape)
        alone.append(summary("score", every @ scores[0]))
        rows.append(widened(alone[-1], [{"score": shared @ fit[:SHARED]} for fit in scores]))
    before, after = pd.DataFrame(alone), pd.DataFrame(rows)
    covers = "score_low < 0.5 < score_high"
    assert after.eval(covers).mean() > 0.91
    assert (before.eval(covers).mean() < 0.9) == (spread > 0)
    assert (after.score_high - after.score_low).mean() < 1.5 * 2 * 1.96 * after.score.std()


def test_decoded_scores_are_the_first_fits_and_widen_only_where_fits_differ(digit_writer):
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    # Every ten in a row end in each digit once, and all sums have three digits.
    problems = [[a, b] for b in range(50, 58) for a in range(50, 100)]

    def failing(share):
        """Writes every digit wrong in that share of the problems, and right in the others."""

        def policy(step, rows):
            digits = step.operands.sum(1) // 10 ** true_place(form, step) % 10
            return (digits + (step.operands[:, 0] % 10 < 10 * share))[rows] % 10

        return policy

    def scores(*shares):
        fits = [
            Fitted(
                {"a": failing(0.3), f"b {share}": failing(share)},
                {"same": "a", "tuned": f"b {share}"},
            )
            for share in shares
        ]
        return method_scores(form, problems, fits, decode_fits(digit_writer, form, problems, fits))

    one, three = scores(0.3), scores(0.3, 0.2, 0.4)
    assert three.token_accuracy.tolist() == pytest.approx([0.7, 0.7])
    assert three.fits.tolist() == [3, 3]
    low = "token_accuracy_low"
    assert three[low]["same"] == pytest.approx(one[low]["same"])
    # The fits' deviation is 0.1, and Student's t with two degrees of freedom is 4.3.
    assert 0.7 - three[low]["tuned"] == pytest.approx(0.43, abs=0.03)
