import numpy as np
import pytest
import torch

import oracles
from arithlens.addition import shards
from arithlens.addition.activations import Activations, load_states
from arithlens.addition.extraction import trace_addition
from arithlens.addition.task.adder_training import random_sums
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems, problem_table
from arithlens.errors import InputError
from arithlens.io.storage import load_arrays
from arithlens.models.training.networks import Adder
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import PAPER_PROMPT
from workspaces import ADDER

PROBLEMS = [[123, 392, 136], [12, 34], [958, 767], [999, 998, 997], [405, 95], [57, 68], [314, 271]]


@pytest.mark.parametrize(
    "model", [pytest.param("smollm", marks=pytest.mark.slow), ADDER, "digit_writer"]
)
def test_rows_equal_greedy_generation_up_to_the_first_error(model, request):
    subject = request.getfixturevalue(model)
    trace, form = trace_addition(subject, PROBLEMS), SumFormat.of(subject, PAPER_PROMPT)
    expected = []
    for number, problem in enumerate(PROBLEMS):
        answer = form.answer(problem)
        steps = oracles.greedy(subject, form.encode([form.render(problem)])[0], len(answer))
        for digit, (token, states) in zip(answer, steps, strict=True):
            text = subject.text.decode([token])
            expected.append((number, int(digit), int(text) if text in list("0123456789") else -1))
            for layer, state in enumerate(states):
                ours = trace.states[f"resid.{layer}"][len(expected) - 1]
                np.testing.assert_allclose(ours, state, atol=1e-4 * float(state.abs().max()))
            if text != digit:
                break
    assert (
        list(trace.rows[["problem", "digit", "emitted"]].itertuples(index=False, name=None))
        == expected
    )
    assert (trace.rows.error != "none").any()


def test_a_row_after_an_error_is_the_next_step_from_the_true_digits(digit_writer):
    form = SumFormat.of(digit_writer, PAPER_PROMPT)
    trace, expected = trace_addition(digit_writer, PROBLEMS[:3], all_rows=True), []
    for problem in PROBLEMS[:3]:
        answer, has_erred = str(sum(problem)), False
        for at, digit in enumerate(answer):
            [ids] = form.encode([form.render(problem) + answer[:at]])
            [(token, states)] = oracles.greedy(digit_writer, ids, 1)
            np.testing.assert_allclose(trace.states["resid.1"][len(expected)], states[1], atol=1e-5)
            expected.append([int(digit), int(digit_writer.text.decode([token])), has_erred])
            has_erred |= expected[-1][0] != expected[-1][1]
    assert trace.rows[["digit", "emitted", "after_error"]].to_numpy().tolist() == expected
    assert trace.rows.after_error.any()


def test_the_prompt_is_the_papers_and_is_recorded(digit_writer):
    assert trace_addition(digit_writer, [[12, 34]]).prompt == (
        "<s>user: Calculate 12 + 34. Only output a number. Don't output commas.\nmodel: 12 + 34 = "
    )


@pytest.mark.parametrize(
    "problems", [[], [12, 34], [[12]], [[1, -2]], [[1.5, 2]], [[10**17, 1]], ["12"]]
)
def test_bad_problems_are_refused(digit_writer, problems):
    with pytest.raises(InputError, match="roblem"):
        trace_addition(digit_writer, problems)


def test_the_adders_training_pass_equals_its_plain_pass(monkeypatch):
    torch.manual_seed(0)
    network, seen = Adder(12, 2, 16, 2).double(), []
    for block in network.blocks:
        torch.nn.init.normal_(block.place_bias, std=0.2)
    fast = network.answer_logits
    monkeypatch.setattr(network, "answer_logits", lambda *given: seen.extend(given) or fast(*given))
    logits, answers = random_sums(network, np.array([2, 5, 3]), 4, np.random.default_rng(0))
    for ids, present, expected, answer in zip(*seen, logits, answers, strict=True):
        torch.testing.assert_close(network(ids[present][None])[0, -5:], expected)
        question = "".join("0123456789+="[token] for token in ids[present]).split("=")[0]
        assert sum(map(int, question.split("+"))) == int("".join(map(str, answer.tolist())))


def test_an_interrupted_extraction_keeps_its_shards(digit_writer, tmp_path, monkeypatch):
    problems = problem_table(natural_problems(2, 2, 30, 0), [0.6, 0.2, 0.2], 0)
    storage, calls = Storage(layers=[1], components=["resid"], shard_problems=10), []

    def traced(subject, operands, **options):
        calls.append(len(operands))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return trace_addition(subject, operands, **options)

    monkeypatch.setattr(shards, "trace_addition", traced)
    with pytest.raises(KeyboardInterrupt):
        shards.extract_shards(digit_writer, problems, 4, storage, PAPER_PROMPT, tmp_path)
    shards.extract_shards(digit_writer, problems, 4, storage, PAPER_PROMPT, tmp_path)
    assert calls == [4, 6, 10, 10, 10]

    whole = trace_addition(digit_writer, natural_problems(2, 2, 30, 0))
    np.testing.assert_allclose(
        Activations(tmp_path).read("final")[1], whole.states["final"], rtol=1e-5
    )
    assert set(Activations(tmp_path).read("resid.1")[0].problem) == {0, 1, 2, 3}
    assert set(load_arrays(tmp_path / "shard-0000010.safetensors")) == {
        "final",
        "normed",
        "digit_logits",
    }


def test_stored_states_load_by_model_and_layer(results, adder):
    rows, states = load_states(results, "adder-early", 1, component="mlp")
    first = [int(n) for n in rows.expression[0].split(" + ")]
    np.testing.assert_allclose(
        states[rows.problem == 0], trace_addition(adder, [first]).states["mlp.1"], atol=1e-4
    )
    with pytest.raises(InputError, match=r"holds the layers \[0, 1\]"):
        load_states(results, "adder-early", 7)
    with pytest.raises(InputError, match=r"Pass one of .*adder-early"):
        load_states(results, "adder")


def test_a_component_needs_a_layer_and_the_random_weight_control_opens(results):
    with pytest.raises(InputError, match="Pass a layer with the component mlp"):
        load_states(results, "adder-early", component="mlp")
    (rows, states), (control_rows, control) = (
        load_states(results, name, 1) for name in ("adder-early", "adder-early-untrained")
    )
    assert rows.digit.tolist() == control_rows.digit.tolist()
    assert states.shape == control.shape and not np.allclose(states, control)
