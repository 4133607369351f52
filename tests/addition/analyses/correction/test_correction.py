import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracles
from arithlens.addition.analyses.correction import reprompting
from arithlens.addition.analyses.correction.reprompting import note_table, reprompting_policy
from arithlens.addition.analyses.correction.scores import error_type_table, score_table, with_truth
from arithlens.addition.corrector import load_corrector
from arithlens.addition.decoding import policies as rules
from arithlens.addition.decoding.loop import decode, plain
from arithlens.addition.probing.probe import Probe
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.columns import carry_potential, raw_sum
from arithlens.arithmetic.problems import natural_problems
from arithlens.errors import InputError
from arithlens.settings.prompt import PAPER_PROMPT
from workspaces import ADDER

PROBLEMS = [*natural_problems(3, 3, 30, 5).tolist(), [12, 99], [5, 1234]]
DIGIT = st.integers(0, 9)


def run(subject, policies, problems=PROBLEMS):
    steps = pd.concat(decode(subject, SumFormat.of(subject, PAPER_PROMPT), problems, policies))
    return steps.sort_values(["policy", "problem", "index"], ignore_index=True)


def answers(steps):
    return steps.chosen.astype(str).groupby(steps.problem).sum().to_dict()


def check(emitted, raw_sum, potential, delta, operands=3):
    return rules.dual_stream(
        np.array([emitted]), np.array([raw_sum]), np.array([potential]), delta, range(operands)
    )[0]


def test_true_streams_without_tolerance_make_every_digit_right(adder):
    form = SumFormat.of(adder, PAPER_PROMPT)
    steps = run(
        adder,
        {
            "oracle": rules.dual_stream_policy(
                rules.oracle(form, raw_sum), rules.oracle(form, carry_potential), 0
            )
        },
    )
    assert [int(answer) for answer in answers(steps).values()] == [
        sum(problem) for problem in PROBLEMS
    ]
    assert (steps.emitted != steps.chosen).any()


@given(DIGIT, DIGIT, st.floats(-1, 9), st.integers(2, 5))
def test_a_huge_tolerance_changes_exactly_what_no_carry_explains(
    emitted, raw_sum, potential, operands
):
    explained = any((raw_sum + carry) % 10 == emitted for carry in range(operands))
    assert (check(emitted, raw_sum, potential, 100, operands) == emitted) == explained


def test_the_check_near_a_threshold_and_below_zero():
    assert [check(5, 3, 1.95, delta) for delta in (0, 0.1)] == [4, 5]
    assert check(3, 3, -0.01, 0) == 3


def test_weighing_follows_whichever_is_surer():
    logits, raw_sums = np.log(np.eye(10)[[5]] + 0.05), np.eye(10)[[3]]
    chosen = [
        rules.weighed(logits, raw_sums, np.array([phi]), 0.1, 1, range(3))[0] for phi in (1.95, 1.5)
    ]
    assert chosen == [5, 4]


@pytest.mark.parametrize("model", [ADDER, "digit_writer"])
def test_many_policies_in_batches_equal_one_at_a_time_without_a_cache(model, request):
    subject = request.getfixturevalue(model)
    form = SumFormat.of(subject, PAPER_PROMPT)
    shifts = {
        "plain": lambda digit: digit,
        "odd up": lambda digit: (digit + digit % 2) % 10,
        "all up": lambda digit: (digit + 1) % 10,
    }
    steps = run(
        subject,
        {name: lambda step, rows, f=f: f(step.emitted[rows]) for name, f in shifts.items()},
        PROBLEMS[-8:],
    )
    for name, shift in shifts.items():
        found = answers(steps[steps.policy == name])
        for number, problem in enumerate(PROBLEMS[-8:]):
            written = ""
            while len(written) < len(str(max(problem))) + (1 if form.padded else 2):
                token, _ = next(
                    oracles.greedy(subject, form.encode([form.render(problem) + written])[0], 1)
                )
                if token not in form.fixed_groups.endings(""):
                    break
                written += str(shift(form.fixed_groups.endings("").index(token)))
            assert found.get(number, "") == written


def test_reprompting_takes_the_models_second_try(digit_writer):
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    doubt_all = reprompting_policy(digit_writer, form, lambda step: step.emitted + 1)
    for row in (
        run(digit_writer, {"again": doubt_all}, PROBLEMS[:4]).query("index == 0").itertuples()
    ):
        problem = PROBLEMS[row.problem]
        text = f"{form.render(problem)}{row.emitted}\nThat step looks incorrect. "
        text += f"Let's re-do just this step: {' + '.join(map(str, problem))} = "
        token, _ = next(oracles.greedy(digit_writer, form.encode([text])[0], 1))
        assert row.chosen == form.fixed_groups.endings("").index(token)


def test_the_note_check_equals_whole_passes_over_the_note(digit_writer):
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    table = note_table(digit_writer, form, PROBLEMS[:6], 0).set_index("first_try")
    for name, offset in (("its own digit", 0), ("a planted digit", 1)):
        found = []
        for problem in PROBLEMS[:6]:
            text, tokens = form.render(problem), list(form.fixed_groups.endings(""))
            before = oracles.full_pass(digit_writer, form.encode([text])[0])[0][tokens]
            shown = (int(before.argmax()) + offset) % 10
            text += f"{shown}\nThat step looks incorrect. "
            text += f"Let's re-do just this step: {' + '.join(map(str, problem))} = "
            after = oracles.full_pass(digit_writer, form.encode([text])[0])[0][tokens]
            second = after.argmax()
            found.append([second != before.argmax(), second == shown, (after - before).std(False)])
        measured = table.loc[name, ["changed", "repeated", "logit_shift"]].tolist()
        assert measured == pytest.approx(np.array(found, dtype=float).mean(0))
    assert (table.changed > 0).all()


def test_a_batch_that_is_decoded_again_counts_once(digit_writer, monkeypatch):
    def twice(*given):
        """As if memory had run out just before the end."""
        list(decode(*given))
        return decode(*given)

    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    monkeypatch.setattr(reprompting, "decode", twice)
    assert note_table(digit_writer, form, PROBLEMS[:2], 0).n.tolist() == [2, 2]


def test_only_a_doubted_digit_counts_as_a_second_pass(digit_writer):
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    policy = reprompting_policy(digit_writer, form, lambda step: step.emitted // 2 * 2)
    steps = run(digit_writer, {"again": policy, "plain": plain}, PROBLEMS[:4])
    assert steps.retried.equals((steps.policy == "again") & (steps.emitted % 2 == 1))
    assert steps.retried.any()


def test_true_streams_make_every_digit_of_a_difference_right(digit_writer):
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    problems = natural_problems(2, 3, 20, 0, "subtract").tolist()
    policy = rules.dual_stream_policy(
        rules.oracle(form, raw_sum), rules.oracle(form, carry_potential), 0
    )
    written = answers(run(digit_writer, {"oracle": policy}, problems))
    assert all(written[i].startswith(str(sum(problem))) for i, problem in enumerate(problems))


def test_a_borrow_is_a_carry_of_minus_one():
    def checked(emitted, potential, delta):
        return rules.dual_stream(*map(np.array, (emitted, 3, potential)), delta, range(-1, 1))

    assert [checked(2, 0.05, 0), checked(2, 0.05, 0.1), checked(4, 1.2, 9)] == [3, 2, 3]
    chosen = rules.weighed(
        np.zeros((2, 10)), np.eye(10)[[0, 0]], np.array([-0.5, 0.5]), 0.1, 1, range(-1, 1)
    )
    assert chosen.tolist() == [9, 0]


def test_steering_at_strength_zero_is_the_plain_model(adder):
    rng, form = np.random.default_rng(0), SumFormat.of(adder, PAPER_PROMPT)
    probe = Probe([(rng.normal(size=(10, adder.width)), np.zeros(10))], np.arange(10))
    steps = run(
        adder,
        {"plain": plain, **{str(s): rules.steering_policy(adder, form, probe, s) for s in (0, 5)}},
    )
    unsteered, still, pushed = (
        answers(steps[steps.policy == name]) for name in ("plain", "0", "5")
    )
    assert unsteered == still != pushed


def test_scores_of_a_worked_example():
    truth = ["579", "1000", "042", "77"]
    emitted, chosen = ["589", "10", "042", "770"], ["579", "10", "052", "770"]
    rows = [
        ("fix", p, i, int(a), int(b))
        for p in range(4)
        for i, (a, b) in enumerate(zip(emitted[p], chosen[p], strict=True))
    ]
    steps = with_truth(
        pd.DataFrame(rows, columns=["policy", "problem", "index", "emitted", "chosen"]), truth
    )
    row = score_table(steps, truth, ["fix"]).iloc[0]
    assert (row.true_digits, row.steps, row.own_wrong, row.own_right) == (11, 10, 1, 8)
    assert [
        row.token_accuracy,
        row.question_accuracy,
        row.modified_rate,
        row.tp_correction,
        row.fp_preservation,
    ] == pytest.approx([8 / 11, 1 / 4, 2 / 10, 1, 7 / 8])
    # One repair of one: Wilson's interval starts at 1 / (1 + z²).
    assert row.tp_correction_low == pytest.approx(1 / (1 + 1.96**2), abs=1e-3)
    assert error_type_table(steps, 1).fixed.tolist() == [1, 0, 1]


def test_the_share_of_wrong_digits_removed_is_net_of_those_spoilt():
    written = {"plain": "0000678", "fix": "1234679"}
    rows = [
        (name, 0, i, int(d), int(d)) for name, text in written.items() for i, d in enumerate(text)
    ]
    steps = pd.DataFrame(rows, columns=["policy", "problem", "index", "emitted", "chosen"])
    scores = score_table(with_truth(steps, ["1234678"]), ["1234678"], list(written))
    assert scores.errors_removed.tolist() == pytest.approx([0, 3 / 4])


def test_saved_probes_refuse_another_model_or_shape(results, adder, digit_writer):
    corrector = load_corrector(results / "probes" / "adder-early" / "3x3.safetensors")
    assert corrector.sums(adder, PROBLEMS[:5]) == [
        corrector.sums(adder, [problem])[0] for problem in PROBLEMS[:5]
    ]
    with pytest.raises(InputError, match="fitted on 3 operands of 3 digits"):
        corrector.sums(adder, [[12, 34]])
    with pytest.raises(InputError, match="another model"):
        corrector.sums(digit_writer, PROBLEMS[:1])
