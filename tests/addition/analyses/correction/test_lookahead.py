"""The column probe and its baselines, on states whose content is known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import oracles
import tiny
from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction import ANALYSIS, baselines, experiment
from arithlens.addition.analyses.correction.costs import AHEAD, NOTE_KEPT
from arithlens.addition.analyses.correction.experiment import correction_study
from arithlens.addition.analyses.correction.figures import choice_note
from arithlens.addition.analyses.correction.tuning import (
    settled_from,
    stored_choices,
    tune_tolerance,
)
from arithlens.addition.corrector import Corrector, load_corrector
from arithlens.addition.decoding.lookahead import ColumnProbe, column_classes, column_policy
from arithlens.addition.decoding.loop import Step, decode, plain
from arithlens.addition.probing.probe import Probe
from arithlens.addition.shards import extract_shards
from arithlens.addition.task.prompting import EXAMPLE, SumFormat, digit_anchors
from arithlens.arithmetic.columns import column_table
from arithlens.arithmetic.problems import natural_problems, problem_table, problems_of
from arithlens.errors import InputError
from arithlens.io.storage import load_arrays, load_notes, save_arrays
from arithlens.models.subject import load_subject
from arithlens.settings.prompt import PAPER_PROMPT, Prompt
from arithlens.spec.declarations import DRAWS
from simulated import MLP, SETTINGS
from workspaces import HOME

RELEASED = HOME / "tests/stored/format-1"


@pytest.fixture(scope="module")
def small_adder():
    return load_subject(RELEASED / "models/adder", device="cpu", precision="float64")


@pytest.mark.parametrize(("operands", "operation"), [(2, "add"), (9, "add"), (2, "subtract")])
def test_a_perfect_column_probe_gives_the_digit_and_the_carry_to_its_left(operands, operation):
    rows = column_table(natural_problems(operands, 3, 50, 0, operation), 4)
    classes, index = np.unique(column_classes(rows), return_inverse=True)
    column = ColumnProbe(Probe([(50 * np.eye(len(classes)), np.zeros(len(classes)))], classes))
    states = np.eye(len(classes))[index]
    assert (column.digit(states).argmax(1) == rows.digit).all()
    assert (column.raw_sum(states).argmax(1) == rows.raw_sum % 10).all()
    left = rows.groupby("problem").carry.shift(fill_value=0)
    assert (column.carry_out(states).argmax(1) == left % 10).all()


@pytest.mark.parametrize("model", ["small_adder", "digit_writer"])
def test_reading_ahead_equals_whole_passes_over_each_draft(model, request, rng):
    subject = request.getfixturevalue(model)
    form = SumFormat.of(subject, PAPER_PROMPT)
    problems = natural_problems(2, 2, 12 if form.padded else 3, 0).tolist()
    raw_sum, carry = np.indices((19, 2)).reshape(2, -1)
    classes = column_classes(pd.DataFrame({"raw_sum": raw_sum, "carry": carry})).to_numpy()
    probe = Probe([(rng.normal(0, 0.5, (38, subject.width)), np.zeros(38))], classes)
    policy = column_policy(subject, form, ColumnProbe(probe), ahead=True)
    steps = pd.concat(decode(subject, form, problems, {"ahead": policy}))

    def belief(text):
        state = oracles.full_pass(subject, form.encode([text])[0])[1][-1][1]
        return softmax(probe.scores(subject.norm(state).numpy()))

    revised = 0
    for number, group in steps.groupby("problem"):
        text = form.render(problems[number])
        for index, chosen in enumerate(group.chosen):
            now = belief(text)
            expected = draft = np.bincount((raw_sum + carry) % 10, now).argmax()
            if not (form.padded and index == 2):
                pairs = np.outer(now, belief(f"{text}{draft}"))
                digits = (raw_sum[:, None] + (raw_sum + carry >= 10)) % 10
                expected = np.bincount(digits.flatten(), pairs.flatten()).argmax()
            assert chosen == expected
            text, revised = f"{text}{chosen}", revised + (expected != draft)
    assert revised


def test_a_planted_bias_is_undone(rng):
    logits, planted = rng.normal(0, 2, (20_000, 10)), np.linspace(-1, 1, 10)
    digits = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    np.testing.assert_allclose(baselines.fit_bias(logits + planted, digits), -planted, atol=0.1)


def test_only_a_small_margin_is_overruled():
    logits = np.eye(10)[[4, 4]] * [[0.5], [3]]
    step = Step(None, None, np.array(["4", "4"]), None, logits, None)
    policy = baselines.margin_policy(lambda _: np.array([7, 7]), 1)
    assert policy(step, np.arange(2)).tolist() == [7, 4]


def test_the_operands_only_baseline_sees_its_column_and_three_more():
    seen = baselines.operand_digits(np.array([[98765, -43210]] * 2), np.array([4, 1]))
    assert seen.reshape(2, -1, 10).argmax(-1).tolist() == [
        [9, 4, 8, 3, 7, 2, 6, 1],
        [6, 1, 5, 0, 0, 0, 0, 0],
    ]


def test_choices_on_stored_states_are_those_of_decoding_up_to_the_first_error(small_adder):
    stored = Activations(RELEASED / "activations/adder/2x2/natural", by_last_digit=True)
    (rows, states), (_, logits) = stored.read("normed"), stored.read("digit_logits")

    def mixed(step, at):
        so_far = [sum(map(int, digits)) for digits in step.written]
        parts = step.normed.argmax(1) + so_far + step.operands[:, 0] + step.index
        return (parts + step.digit_logits.argmin(1))[at] % 10

    seen = {}

    def record(step, at):
        keys = map(tuple, np.c_[step.operands, step.index][at].tolist())
        seen.update(zip(keys, mixed(step, at), strict=True))
        return plain(step, at)

    problems, form = problems_of(rows.expression), SumFormat.of(small_adder, PAPER_PROMPT)
    list(decode(small_adder, form, problems, {"record": record}))
    steps = zip(problems, rows.groupby("problem").cumcount(), strict=True)
    found = stored_choices(rows, states, logits, {"mixed": mixed}).mixed
    assert found.tolist() == [seen[*problem, index] for problem, index in steps]


def test_the_figure_says_where_the_chosen_tolerance_lies():
    chosen = pd.DataFrame({"a": [1, 2], "b": [1, 1], "c": [1, 2], "d": [1, 2]})
    settled = settled_from(chosen, pd.Series([1, 2]))
    assert settled.tolist() == [False, False, True, True]

    def note(index, settled):
        delta = np.arange(4)
        return choice_note(
            pd.DataFrame({"delta": delta, "chosen": delta == index, "settled": settled})
        )

    assert "From δ = 2 on" in note(2, settled.to_numpy())
    assert "best on validation" in note(1, settled.to_numpy())


@pytest.mark.parametrize(
    ("needed", "harmful", "best", "widest"),
    [
        ([0.05], [0.15], 0.1, 0.2),
        ([0.15, 0.22, 0.28], [0.33], 0.3, 0.4),
        ([0.15, 0.38, 0.55], [], 0.6, 0.8),
    ],
)
def test_the_grid_grows_until_the_best_tolerance_is_inside_it(needed, harmful, best, widest):
    """A digit is kept from some tolerance on. The `needed` ones are right, and the others wrong."""
    kept_from = np.array([*needed, *harmful])

    def choices(deltas):
        return pd.DataFrame({name: delta >= kept_from for name, delta in deltas.items()})

    right = pd.Series(np.isin(kept_from, needed))
    deltas, _, chosen = tune_tolerance([0, 0.1, 0.2], choices, right)
    assert (deltas[chosen], max(deltas.values())) == (best, widest)


def test_the_best_setting_is_one_that_can_be_saved_and_ties_go_to_the_papers():
    accuracy = pd.Series({"operands only": 1, **dict.fromkeys(AHEAD, 0.5), "delta": 0.5})
    assert experiment.best_setting(accuracy, "delta") == "delta"
    accuracy["column probe"] = 0.6
    assert experiment.best_setting(accuracy, "delta") == "column probe"
    accuracy["plain"] = 0.7
    assert experiment.best_setting(accuracy, "delta") == "plain"


def test_a_corrector_that_only_did_harm_leaves_the_sums_as_they_are(small_adder, tmp_path):
    path, problems = tmp_path / "probes.safetensors", natural_problems(2, 2, 30, 0).tolist()
    replace(load_corrector(RELEASED / "probes.safetensors"), helps=False).save(path)
    form = SumFormat.of(small_adder, PAPER_PROMPT)
    steps = pd.concat(decode(small_adder, form, problems, {"plain": plain}))
    written = steps.emitted.astype(str).groupby(steps.problem).sum().astype(int).tolist()
    opened = load_corrector(path)
    assert opened.sums(small_adder, problems) == written
    assert opened.sums(small_adder, problems, "dual stream") != written


@pytest.mark.parametrize("winner", AHEAD)
def test_a_saved_corrector_of_differences_writes_what_its_row_scores(
    digit_writer, tmp_path, monkeypatch, winner
):
    # With random digits, which method wins is luck.
    monkeypatch.setattr(experiment, "best_setting", lambda *_: winner)
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    problems = problem_table(natural_problems(2, 2, 120, 0, "subtract"), [0.7, 0.15, 0.15], 0)
    extract_shards(digit_writer, problems, 0, SETTINGS.storage, PAPER_PROMPT, tmp_path)
    settings = SETTINGS.correction.model_copy(
        update={"max_delta": 0.1, "delta_step": 0.05, "transfer_problems": 5, "fits": 2}
    )
    corrector, tables = correction_study(
        digit_writer, form, Activations(tmp_path, by_last_digit=True), 0, settings, MLP
    )
    test = problems_of(problems.expression[problems.split == "test"])
    corrector.save(tmp_path / "probes.safetensors")
    opened = load_corrector(tmp_path / "probes.safetensors")

    def chosen(policy):
        steps = pd.concat(decode(digit_writer, form, test, {"only": policy}))
        return steps.chosen.astype(str).groupby(steps.problem).sum().tolist()

    table6 = tables["addition_table6"].set_index("method")
    assert opened.ahead == AHEAD[winner]
    assert table6.passes[["original", "best"]].tolist() == [1, 1 + AHEAD[winner]]
    assert 1 < table6.passes["re-prompting"] <= 2
    assert 1 < table6.passes[NOTE_KEPT] <= 2
    assert table6.given.dropna().to_dict() == {
        "operands only": "aligned columns",
        NOTE_KEPT: "the answer's length",
    }
    declared = {table.name: table for table in ANALYSIS.jobs[0].tables}
    for name, table in tables.items():
        # Any estimate may bring its bootstrap draws, and none must.
        expected = {column for column in declared[name].all_columns if not column.endswith(DRAWS)}
        assert expected - {*table} == {"model", "operands", "digits", "task"}
        assert {*table} <= {*declared[name].all_columns}
    written = chosen(column_policy(digit_writer, form, ColumnProbe(opened.column), opened.ahead))
    assert opened.sums(digit_writer, test) == list(map(int, written))
    assert opened.sums(digit_writer, test, "dual stream") != opened.sums(digit_writer, test)
    right = sum(
        a == b
        for text, problem in zip(written, test, strict=True)
        for a, b in zip(text, str(sum(problem)), strict=False)
    )
    assert table6.token_accuracy["best"] == pytest.approx(right / table6.true_digits["best"])
    assert tables["addition_transfer"].groupby("tested_digits").questions.max().to_dict() == {
        1: 5,
        2: len(test),
        3: 5,
    }
    with pytest.raises(InputError, match="subtracted"):
        opened.sums(digit_writer, [[45, 12]])


def test_a_corrector_keeps_the_prompt_that_it_was_fitted_with(digit_writer, tmp_path, monkeypatch):
    # No config could give this prompt today, but a released one could.
    prompt = Prompt.model_construct(instruction="Add {expression} {fast}", reply="It is ")
    form, path = SumFormat.of(digit_writer, prompt), tmp_path / "probes.safetensors"
    probe = Probe([(np.zeros((1, digit_writer.width)), np.zeros(1))], np.array([0]))
    anchors = digit_anchors(digit_writer, form)
    Corrector(probe, probe, 0, 2, 2, prompt, anchors, asked=form.render(EXAMPLE)).save(path)
    seen, encode = [], SumFormat.encode
    monkeypatch.setattr(
        SumFormat, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts)
    )
    load_corrector(path).sums(digit_writer, [[56, 78]])
    assert "<s>user: Add 56 + 78 {fast}\nmodel: It is " in seen

    words = tiny.tokenizer()
    words.chat_template = words.chat_template.replace("model: ", "assistant: ")
    other = load_subject(digit_writer.module, tokenizer=words, device="cpu")
    with pytest.raises(InputError, match="fitted on prompts like"):
        load_corrector(path).sums(other, [[56, 78]])


def test_both_versions_of_the_file_open_and_a_later_one_is_refused(small_adder, tmp_path):
    released, path = (
        load_corrector(RELEASED / "probes.safetensors"),
        tmp_path / "probes.safetensors",
    )
    rows = Activations(RELEASED / "activations/adder/2x2/natural").rows
    replace(released, column=released.raw_sum, ahead=True).save(path)
    opened = load_corrector(path)
    assert opened.ahead
    sums = opened.sums(small_adder, problems_of(rows.expression.unique()), "dual stream")
    assert sums == json.loads((RELEASED / "sums.json").read_text())
    with pytest.raises(InputError, match="no method"):
        opened.sums(small_adder, [[12, 34]], "weighed")
    save_arrays(path, load_arrays(path), **load_notes(path) | {"version": 3})
    with pytest.raises(InputError, match="version 3"):
        load_corrector(path)
