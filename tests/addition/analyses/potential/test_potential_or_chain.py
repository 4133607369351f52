"""Both tests give the right answer on models whose carry is known."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest

import hand_built as built
from arithlens.addition.analyses.potential.direction import direction_tables, random_weight_rows
from arithlens.addition.analyses.potential.equal import (
    chain_logits,
    draw_contexts,
    measure_gaps,
    potential_tables,
)
from arithlens.addition.analyses.potential.recorded import chain_gaps, read_gaps, recorded_table
from arithlens.addition.carry.interchanges import choose_layer
from arithlens.addition.carry.reading import digit_logits
from arithlens.arithmetic.columns import carry, carry_potential, raw_sum
from arithlens.errors import InputError
from arithlens.models.interventions.interchange import Training
from arithlens.settings.models import Answers


def ratios(read, operands=2, count=160):
    contexts = draw_contexts(operands, 5, count, 0)
    tables = potential_tables(contexts, measure_gaps(contexts, read))
    return tables["addition_equal_potentials"].iloc[0]


def reader(margin):
    """Read a sum of two by a `margin` of its next and its second column's sums."""

    def read(problems, places):
        logits, rows = np.zeros((len(problems), 10)), np.arange(len(problems))
        columns = (raw_sum(problems, places - column) for column in (1, 2))
        logits[rows, (raw_sum(problems, places) + 1) % 10] = margin(*columns)
        return logits

    return read


@pytest.mark.parametrize(("operands", "digits"), [(2, 3), (2, 5), (3, 10), (6, 4)])
def test_a_contexts_sums_have_equal_potentials_and_agree_elsewhere(operands, digits):
    for _, six in draw_contexts(operands, digits, 24, 0).groupby("context"):
        sums, place = np.stack(six.operands.tolist()), six.place.iloc[0]
        steps = carry_potential(sums, place) - carry_potential(sums[0], place)
        np.testing.assert_allclose(steps, [0, 0.04, 0.1, 0.14, 0.1, 0.14], atol=1e-9)
        for others in (
            sums // 10**place,
            sums % 10 ** (place - 2),
            sums.sum(1) // 10 ** (place + 1),
        ):
            assert (others == others[0]).all()


def test_a_hand_built_potential_is_a_ramp_and_a_hand_built_chain_a_step():
    potential, chain = (
        ratios(partial(digit_logits, *built.hand_built(value)), count=48)
        for value in (built.potential, built.chain)
    )
    assert (potential.trade, potential.ramp) == pytest.approx((1, 1), abs=0.02)
    assert chain.ramp == pytest.approx(0, abs=1e-3) and not chain.trade > 0.5


@pytest.mark.parametrize("operands", [2, 3])
def test_the_null_fails_both_ratios(operands):
    found = ratios(chain_logits, operands)
    assert found.trade_high == found.ramp_high == 0


def test_chains_that_weigh_equal_potentials_alike_are_told_by_the_ramp():
    rng = np.random.default_rng(0)

    def noisy(nexts, seconds):
        first, second = (np.round(s + rng.normal(0, 1.8, (400, len(s)))) for s in (nexts, seconds))
        return ((first > 9) | ((first == 9) & (second > 9))).mean(0)

    for margin in (noisy, lambda nexts, seconds: nexts + (seconds > 9) - 9.5):
        found = ratios(reader(margin))
        assert 0.5 < found.trade < 2 and found.ramp_high < 0.3


def test_a_model_that_ignores_both_columns_gets_no_ratio():
    rng = np.random.default_rng(1)
    found = ratios(reader(lambda nexts, _: rng.normal(size=len(nexts))))
    assert found[["trade", "ramp"]].isna().all()


@pytest.mark.parametrize(("value", "is_graded"), [(built.potential, True), (built.chain, False)])
def test_the_direction_is_found_in_both_and_is_graded_only_in_a_potential(
    tmp_path, value, is_graded
):
    subject, form = built.hand_built(value)
    passes = built.stored(subject, form, tmp_path / "trained", 200)
    assert (passes.rows.emitted == passes.rows.digit).all() and choose_layer(passes, 0) == 0
    untrained = built.stored(*built.hand_built(lambda _, place: 0 * place), tmp_path / "blind", 20)
    learned, tables = direction_tables(passes, training := Training(steps=30, learning_rate=0.1))
    controls = pd.DataFrame(random_weight_rows(untrained, passes.rows, training))
    tables["addition_direction"] = pd.concat(
        [tables["addition_direction"], controls], ignore_index=True
    )
    # Of the dimensions that vary, it holds the value alone.
    assert learned[built.VALUE] > 10 * abs(learned[built.RAW]).max()
    accuracy = tables["addition_direction"].query("new == 'raw sums and places'")
    accuracy = accuracy.set_index("control").accuracy
    assert accuracy["learned"] > 0.9 > 0.3 > accuracy["shuffled labels"]
    assert accuracy["no interchange"] == accuracy["the whole residual"] == 0
    graded = tables["addition_direction_graded"].iloc[0]
    assert graded.graded_low > 0.9 if is_graded else not graded.graded_high > 0.3
    assert tables["addition_direction_steering"].correlation[0] > 0.9


def answers_file(path, margin, count=1500):
    """Sums of six digits, answered in two tokens, with both candidates for the first recorded."""
    sums = np.random.default_rng(0).integers(100_000, 500_000, (count, 2))
    gaps, rows = margin(raw_sum(sums, 2), raw_sum(sums, 1)), []
    for (a, b), gap, carried in zip(sums.tolist(), gaps, carry(sums, 3).tolist(), strict=True):
        first, last = str(a + b)[:3], str(a + b)[3:]
        top = [
            {"token": str(int(first) - carried + up), "logprob": up * float(gap)} for up in (0, 1)
        ]
        tokens = [{"token": text, "logprob": 0, "top_logprobs": top} for text in (first, ",", last)]
        rows.append({"a": a, "b": b, "answer": f"{first},{last}", "Log Probs": json.dumps(tokens)})
    pd.DataFrame(rows).to_csv(path, index=False)
    return path, Answers(file=str(path))


def test_recorded_log_probabilities_tell_a_potential_from_a_chain(tmp_path):
    given = answers_file(tmp_path / "a.csv", lambda nexts, seconds: nexts + seconds / 10 - 10)
    rows = read_gaps(*given, "log probs")
    found, null = (recorded_table(r).iloc[0] for r in (rows, rows.assign(gap=chain_gaps(rows))))
    assert (found.trade, found.ramp, found.recorded) == pytest.approx((1, 1, 1))
    assert null.trade_high < 0.2 and null.ramp_high < 0.5
    given = answers_file(tmp_path / "b.csv", lambda nexts, seconds: nexts + (seconds > 9) - 9.5)
    assert recorded_table(read_gaps(*given, "Log Probs")).ramp[0] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("column", "message"), [("answer", "line 2: answer must be a JSON list"), ("odds", "odds")]
)
def test_a_column_without_log_probabilities_is_refused(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        read_gaps(*answers_file(tmp_path / "a.csv", np.add, 5), column)
