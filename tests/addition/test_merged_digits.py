"""The analyses of single digits, at the last digit of tokens that hold three.

Expected values are from whole passes over text, with no cache and no batch.
"""

import numpy as np
import pandas as pd
import pytest

import oracles
from arithlens.addition.activations import Activations, digit_states
from arithlens.addition.analyses.correction.experiment import correction_study
from arithlens.addition.analyses.pairs.drawing import like_problems, minimal_pairs
from arithlens.addition.analyses.pairs.gaps import measure_gaps
from arithlens.addition.analyses.pairs.path import StudiedDigit, carry_path
from arithlens.addition.analyses.potential.equal import draw_contexts
from arithlens.addition.carry.passes import store_passes
from arithlens.addition.carry.reading import digit_logits
from arithlens.addition.decoding.loop import decode, ending_in
from arithlens.addition.extraction import trace_addition
from arithlens.addition.selections import selections
from arithlens.addition.shards import extract_shards
from arithlens.addition.task.prompting import SumFormat, digit_anchors
from arithlens.addition.token_rows import at_last_digit
from arithlens.arithmetic.problems import natural_problems, problem_table, stratified_problems
from arithlens.errors import InputError
from arithlens.settings.prompt import PAPER_PROMPT
from simulated import MLP
from workspaces import study

SETTINGS = study("smoke").addition
PROBLEMS = natural_problems(2, 7, 6, 0).tolist()


@pytest.fixture(scope="module")
def form(group_writer):
    return SumFormat.of(group_writer, PAPER_PROMPT)


@pytest.fixture(scope="module")
def states(group_writer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("states")
    problems = problem_table(natural_problems(2, 6, 60, 0, "fits"), [0.6, 0.2, 0.2], 0)
    extract_shards(group_writer, problems, 60, SETTINGS.storage, PAPER_PROMPT, folder / "natural")
    return folder


def logits_after(subject, form, text):
    return oracles.full_pass(subject, form.encode([text])[0])[0]


def ten_tokens(subject, lead):
    return subject.text.tokenizer.convert_tokens_to_ids([f"{lead}{digit}" for digit in range(10)])


def test_stored_logits_are_of_the_tokens_that_differ_from_the_models_in_the_last_digit(
    group_writer, form
):
    trace = trace_addition(group_writer, PROBLEMS, all_rows=True)
    for index, row in trace.rows.iterrows():
        answer, start = str(sum(PROBLEMS[row.problem])), row.position + 1 - row.width
        logits = logits_after(
            group_writer, form, form.render(PROBLEMS[row.problem]) + answer[:start]
        )
        top = group_writer.text.decode([int(logits.argmax())])
        lead = top[:-1] if len(top) == row.width else answer[start : row.position]
        for name in ("digit_logits", "lens.1"):
            expected = logits[ten_tokens(group_writer, lead)]
            ours = trace.states[name][index]
            np.testing.assert_allclose(np.diff(ours), np.diff(expected), atol=1e-3)


def test_an_anchor_is_the_mean_of_the_hundred_tokens_that_end_in_its_digit(group_writer, form):
    sevens = group_writer.text.tokenizer.convert_tokens_to_ids([f"{n:02}7" for n in range(100)])
    expected = group_writer.unembedding[sevens].mean(0)
    np.testing.assert_allclose(digit_anchors(group_writer, form)[7], expected, atol=1e-5)


def test_analyses_read_a_token_as_its_last_column(states):
    tokens, rows = Activations(states / "natural", all_rows=True).rows, digit_states(states).rows
    assert tokens.digit.max() > 99 and (rows.error == tokens.error).all()
    for row in rows.itertuples():
        a, b = (int(text[row.position]) for text in row.expression.split(" + "))
        assert (row.raw_sum, row.digit) == (a + b, (a + b + row.carry) % 10)
    assert (rows.emitted == tokens.emitted % 10).all()
    interior, paper = selections(rows, 1, 0)
    assert set(interior.rows.position) == set(paper.rows.position) == {2}
    assert len(paper.rows) == len(digit_states(states, "stratified").read("final", 0)[0]) == 60


@pytest.mark.parametrize(
    ("token", "digit", "expected"),
    [("130", 9, "129"), ("129", 0, "130"), ("000", 9, "999"), ("125", 8, "128"), ("0", 9, "9")],
)
def test_a_step_of_one_in_the_last_digit_carries_into_the_others(token, digit, expected):
    assert ending_in(token, digit) == expected


def test_policies_overrule_the_last_digit_and_their_token_is_fed_back(group_writer, form):
    steps = {"plain": 0, "up": 1}
    policies = {name: lambda s, rows, k=k: (s.emitted[rows] + k) % 10 for name, k in steps.items()}
    found = pd.concat(decode(group_writer, form, PROBLEMS, policies))
    for (name, number), rows in found.groupby(["policy", "problem"]):
        written = ""
        while len(written) < 9:
            logits = logits_after(group_writer, form, form.render(PROBLEMS[number]) + written)
            token = group_writer.text.decode([int(logits.argmax())])
            written += str((int(token) + steps[name]) % 10 ** len(token)).zfill(len(token))
            # After a shorter token, the text would be cut otherwise than it was written.
            if len(token) < 3:
                break
        assert rows["index"].tolist() == list(range(len(rows)))
        assert "".join(map(str, rows.chosen)).startswith(written)
    assert found.groupby(["policy", "problem"]).ngroups == 2 * len(PROBLEMS)


def test_the_stored_digit_logits_are_of_the_tokens_that_begin_with_a_rows_lead(
    group_writer, form, states
):
    stored = Activations(states / "natural", all_rows=True, by_last_digit=True)
    rows, normed = stored.read("normed")
    tokens = group_writer.tensor(form.endings(rows.lead))
    logits = group_writer.unembed(group_writer.unembedding.new_tensor(normed), tokens)
    assert logits.numpy() == pytest.approx(stored.read("digit_logits")[1], abs=1e-4)
    # Among them are rows at which the model wrote too few digits.
    whole = Activations(states / "natural", all_rows=True).rows
    assert ((whole.emitted < 100) & (rows.lead.str[0] != "0")).any()


def test_merged_digits_that_were_stored_without_their_leads_are_refused(states):
    with pytest.raises(InputError, match="an earlier release stored them"):
        at_last_digit(Activations(states / "natural").rows.drop(columns="lead"))


def test_correction_runs_every_method_but_reading_ahead(group_writer, form, states):
    settings = SETTINGS.correction.model_copy(
        update={"transfer_problems": 0, "fits": 2, "problems": 5, "reprompted": 3}
    )
    stored = Activations(states / "natural", by_last_digit=True)
    corrector, tables = correction_study(group_writer, form, stored, 1, settings, MLP)
    table6 = tables["addition_table6"].set_index("method")
    assert not corrector.ahead
    is_reprompted = table6.index.str.startswith("re-prompting")
    assert table6.questions[is_reprompted].tolist() == [3, 3]
    assert set(table6.questions[~is_reprompted]) == {5}
    assert table6.true_digits["original"] == 30 and set(tables["addition_table5"].position) == {2}
    assert len(corrector.sums(group_writer, [[123456, 654321]])) == 1


def test_minimal_pairs_are_read_and_patched_at_the_end_of_a_token(group_writer, form):
    operands, place = like_problems(natural_problems(2, 9, 40, 0, "fits"), 1, form.fixed_groups)
    assert place == 6
    digit = StudiedDigit(group_writer, form, place)
    kinds = minimal_pairs(operands, place, 30, 0)
    gaps = next(g for g in measure_gaps(kinds, place, digit.logits) if g.pairs.kind == "decides")
    for base, donor, gap in zip(gaps.pairs.base, gaps.pairs.donor, gaps.base, strict=True):
        tokens = group_writer.text.tokenizer.convert_tokens_to_ids(
            [str(side.sum())[:3] for side in (base, donor)]
        )
        logits = logits_after(group_writer, form, form.render(base.tolist()))[tokens]
        assert gap == pytest.approx(float(logits[1] - logits[0]))
    path = carry_path(digit, gaps, 4).query("component == 'resid'")
    assert path.query("role == 'last token' and layer == 1").recovered.item() == pytest.approx(1)
    roles = path.drop_duplicates("offset").set_index("offset").role
    assert roles[-4] == "second operand's next column in the reply"
    assert roles[-3] == "second operand's token 2 in the reply"


def test_equal_potentials_are_drawn_where_a_token_ends(group_writer, form):
    contexts = draw_contexts(2, 9, 16, 0, "fits", form.fixed_groups.widths)
    sums = np.stack(contexts.operands.tolist())
    assert set(contexts.place) == {3, 6} and (sums.sum(1) < 10**9).all()
    logits = digit_logits(group_writer, form, sums[::16], contexts.place.to_numpy()[::16])
    for problem, place, ours in zip(sums[::16].tolist(), contexts.place[::16], logits, strict=True):
        answer = str(sum(problem))[:-place]
        theirs = logits_after(group_writer, form, form.render(problem) + answer[:-3])
        expected = theirs[ten_tokens(group_writer, answer[-3:-1])]
        np.testing.assert_allclose(np.diff(ours), np.diff(expected))
    with pytest.raises(InputError, match="no token ends"):
        draw_contexts(2, 4, 1, 0, "fits", form.fixed_groups.widths)


def test_the_direction_says_why_it_needs_a_token_for_each_digit(group_writer, form, tmp_path):
    with pytest.raises(InputError, match=r"3 to a token.*neighbours.*direction: null"):
        store_passes(group_writer, form, np.array(PROBLEMS), 0, tmp_path)


@pytest.mark.parametrize(("result", "length"), [("fits", 4), ("outgrows", 5)])
def test_a_task_with_a_result_draws_only_such_sums(result, length):
    drawn = natural_problems(3, 4, 300, 0, result), stratified_problems(3, 4, 60, 2, 0, result)
    assert {len(str(total)) for problems in drawn for total in problems.sum(1)} == {length}
