"""Rows against greedy generation, for each way of cutting a number into tokens.

Each tiny model is taught what to reply, so the rows that it must give are known beforehand.
"""

import re

import numpy as np
import pandas as pd
import pytest
import torch

import tiny
from arithlens.addition.activations import Activations
from arithlens.addition.analyses.correction.scores import score_table, with_truth
from arithlens.addition.decoding.loop import decode, plain
from arithlens.addition.extraction import trace_addition
from arithlens.addition.shards import extract_shards
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems, problem_table, problems_of
from arithlens.errors import InputError
from arithlens.models.subject import load_subject
from arithlens.models.text import Text
from arithlens.settings.analyses import Storage
from arithlens.settings.prompt import PAPER_PROMPT

# Each problem's reply, token by token, and its rows as (place, digit, emitted, error).
SINGLE = {
    "503 - 178": ("3 2 5 x", [(2, 3, 3, "none"), (1, 2, 2, "none"), (0, 5, 5, "none")]),
    "642 - 259": ("3 9 3", [(2, 3, 3, "none"), (1, 8, 9, "hallucination")]),
    "1000 - 991": ("9 . Ġ", [(0, 9, 9, "none")]),
    "77 - 77": ("0 , Ġ", [(0, 0, 0, "none")]),
    "800 - 96": ("7 9 4", [(2, 7, 7, "none"), (1, 0, 9, "leakage")]),
    "31 - 19": ("1 x", [(1, 1, 1, "none"), (0, 2, -1, "non_digit")]),
    "9 + 8 - 2": ("1 5 . 0 x", [(1, 1, 1, "none"), (0, 5, 5, "none")]),
    "531 - 530": ("1 0", [(0, 1, 1, "other")]),
    "6 + 6": ("1 2 . 5", [(1, 1, 1, "none"), (0, 2, 2, "other")]),
    "3 + 4": ("7 , 0 0 0", [(0, 7, 7, "other")]),
    "2 + 3": ("5 . 0 5", [(0, 5, 5, "other")]),
}
GROUPED = {
    "999999 + 234568": (
        "123 456 7 . x",
        [(4, 123, 123, "none"), (1, 456, 456, "none"), (0, 7, 7, "none")],
    ),
    "2500001 + 2500000": ("500 999 1", [(4, 500, 500, "none"), (1, 0, 999, "leakage")]),
    "8642 - 3589": ("506 3", [(1, 505, 506, "hallucination")]),
    "70000 + 30005": ("100 5", [(3, 100, 100, "none"), (0, 5, 5, "other")]),
    "100 + 23": ("123 4", [(0, 123, 123, "other")]),
    "20 + 5": ("25 , 000", [(0, 25, 25, "other")]),
    "17 + 25": ("52", [(0, 42, 52, "other")]),
    "6100 + 31": ("613 x", [(1, 613, 613, "none"), (0, 1, -1, "non_digit")]),
}
FREE = {
    "600 + 634": ("Ġ12 34 . Ġ1", [(2, 12, 12, "none"), (0, 34, 34, "none")]),
    "1300 - 66": ("Ġ1 23 4 Ġ1", [(3, 1, 1, "none"), (1, 23, 23, "none"), (0, 4, 4, "none")]),
    "17 + 17": ("Ġ 34 , x", [(0, 34, 34, "none")]),
    "900 + 345": ("12 3 5", [(2, 12, 12, "none"), (1, 4, 3, "leakage")]),
    "58 + 59 + 5": ("Ġ1 23", [(2, 1, 1, "none"), (0, 22, 23, "hallucination")]),
    "8 - 7": ("Ġ12", [(0, 1, 12, "other")]),
    "9 - 8": ("Ġ1 2", [(0, 1, 12, "other")]),
    "5 + 7": ("Ġ12 . 5", [(0, 12, 12, "other")]),
    "4 + 7": ("Ġ1 Ġ1", [(1, 1, 1, "none"), (0, 1, -1, "non_digit")]),
    "2 + 2": ("Ġ Ġ 4", [(0, 4, -1, "non_digit")]),
}
MERGES = [("Ġ", "1"), ("Ġ1", "2"), ("1", "2"), ("2", "3"), ("3", "4")]
KINDS = {
    "single": (lambda: tiny.tokenizer(chat=False), " = ", SINGLE),
    "grouped": (tiny.grouping_tokenizer, " = ", GROUPED),
    "free": (lambda: tiny.tokenizer(MERGES, chat=False), " =", FREE),
}


@pytest.fixture(scope="module", params=KINDS)
def taught(request):
    make, ending, cases = KINDS[request.param]
    words = make()
    replies = {text + ending: reply.split() for text, (reply, _) in cases.items()}
    model = tiny.parrot(words, replies).double()
    return (
        model,
        load_subject(model, tokenizer=words, device="cpu", precision="float64"),
        ending,
        cases,
    )


def test_rows_are_what_the_model_was_taught_to_write(taught):
    _, subject, ending, cases = taught
    trace = trace_addition(subject, problems_of(cases))
    expected = [(n, *row) for n, (_, rows) in enumerate(cases.values()) for row in rows]
    found = trace.rows[["problem", "place", "digit", "emitted", "error"]]
    assert list(found.itertuples(index=False, name=None)) == expected
    assert trace.prompt == next(iter(cases)) + ending
    assert ("digit_logits" in trace.states) == (cases is not FREE)
    for row in trace.rows.itertuples():
        answer = str(sum(problems_of(cases)[row.problem]))
        assert int(answer[row.position + 1 - row.width : row.position + 1]) == row.digit


def test_states_and_margins_equal_those_of_generation(taught):
    model, subject, ending, cases = taught
    trace, words = trace_addition(subject, problems_of(cases)), subject.text.tokenizer
    for number, (text, (reply, rows)) in enumerate(cases.items()):
        ids = torch.tensor([words.encode(text + ending)])
        made = model.generate(
            ids,
            max_new_tokens=len(reply.split()),
            do_sample=False,
            pad_token_id=0,
            return_dict_in_generate=True,
            output_logits=True,
            output_hidden_states=True,
        )
        assert words.convert_ids_to_tokens(made.sequences[0, ids.shape[1] :]) == reply.split()
        steps = np.arange(len(rows)) + reply.startswith("Ġ ")
        for row, step in zip(np.flatnonzero(trace.rows.problem == number), steps, strict=True):
            first, second = made.logits[step][0].topk(2).values
            assert trace.rows.margin[row] == pytest.approx(float(first - second), abs=1e-4)
            for name, index in (("resid.0", 1), ("normed", -1)):
                theirs = made.hidden_states[step][index][0, -1]
                np.testing.assert_allclose(trace.states[name][row], theirs, atol=1e-4)


def test_stored_rows_of_mixed_problems_equal_traced_ones(taught, tmp_path):
    _, subject, _, cases = taught
    problems = problems_of(cases)
    storage = Storage(layers=[0], components=["resid"], shard_problems=4)
    table = problem_table(problems, [0.6, 0.2, 0.2], 0)
    extract_shards(subject, table, 0, storage, PAPER_PROMPT, tmp_path)
    stored, rows = Activations(tmp_path), trace_addition(subject, problems).rows
    assert stored.rows[list(rows)].drop(columns="margin").equals(rows.drop(columns="margin"))
    assert stored.rows.expression.unique().tolist() == list(cases)
    assert stored.notes["operands"] == max(text.count(" ") // 2 + 1 for text in cases)
    if cases is FREE:
        with pytest.raises(InputError, match=r"merges digits.*analyses: \[\]"):
            _ = stored.anchors


@pytest.mark.parametrize("taught", ["single", "grouped"], indirect=True)
def test_free_decoding_finds_the_same_sums_right(taught):
    _, subject, _, cases = taught
    problems, form = problems_of(cases), SumFormat.of(subject, PAPER_PROMPT)
    steps = pd.concat(decode(subject, form, problems, {"plain": plain}))
    truth = [str(sum(problem)) for problem in problems]
    right = [rows[-1][-1] == "none" for _, rows in cases.values()]
    scores = score_table(with_truth(steps, truth), truth, ["plain"])
    assert scores.question_accuracy["plain"] == pytest.approx(np.mean(right))
    running_on = {"6 + 6", "3 + 4", "2 + 3"} if cases is SINGLE else {"20 + 5"}
    assert {list(cases)[k] for k in steps.problem[steps.runs_on]} >= running_on


def test_smollm2_writes_ten_for_one_and_is_wrong(smollm):
    ids = torch.tensor([smollm.text.prompt("531 - 530 = ")])
    made = smollm.module.generate(ids, max_new_tokens=2, do_sample=False)
    assert smollm.text.decode(made[0, -2:]) == "10"
    rows = trace_addition(smollm, [[531, -530]], layers=[], chat=False).rows
    assert rows.error.tolist() == ["other"]


@pytest.mark.parametrize(("from_left", "widths"), [(True, [3, 3, 1]), (False, [1, 3, 3])])
def test_fixed_groups_are_found_from_either_end(from_left, widths, rng):
    words = tiny.grouping_tokenizer(from_left)
    groups = SumFormat(Text(words, "tiny"), PAPER_PROMPT, padded=False).groups
    assert groups.widths(7) == widths
    for number in rng.integers(10 ** rng.integers(1, 19, 200)):
        assert list(groups.encode(str(number))) == words.encode(str(number))[1:]


def test_gpt2s_rows_judge_the_text_that_it_generates(distilgpt2):
    problems = natural_problems(2, 1, 12, 0).tolist()
    rows, words = trace_addition(distilgpt2, problems, layers=[]).rows, distilgpt2.text.tokenizer
    for (a, b), (_, group) in zip(problems, rows.groupby("problem"), strict=True):
        ids = torch.tensor([words.encode(f"{a} + {b} =")])
        made = distilgpt2.module.generate(ids, max_new_tokens=3, do_sample=False)
        written = re.match(r" ?(\d+)", words.decode(made[0, ids.shape[1] :]))[1]
        assert written.startswith("".join(map(str, group.emitted)))
        assert (group.error == "none").all() == (written == str(a + b))


def test_what_needs_fixed_tokens_names_the_remedy(distilgpt2):
    with pytest.raises(InputError, match=r"distilgpt2 merges digits.*analyses: \[\]"):
        _ = SumFormat.of(distilgpt2, PAPER_PROMPT).fixed_groups
    with pytest.raises(InputError, match="Leave row_counts out"):
        trace_addition(distilgpt2, [[12, 34]], row_counts=[1])
