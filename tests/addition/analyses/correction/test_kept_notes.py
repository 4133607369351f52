"""The authors' re-prompting, against whole passes over each answer's tokens."""

import pandas as pd
import pytest

import oracles
from arithlens.addition.analyses.correction.kept_notes import decode_with_notes
from arithlens.addition.task.prompting import SumFormat
from arithlens.arithmetic.problems import natural_problems
from arithlens.settings.prompt import PAPER_PROMPT

DOUBTED = {"never": (), "odd": (1, 3, 5, 7, 9), "low": (0, 1, 2, 3, 4)}


def one_answer(subject, form, problem, doubted, size):
    """Return the digits as they were first proposed, and as they were written."""
    ids, first, written = form.encode([form.render(problem)])[0], "", ""
    while (left := len(str(sum(problem))) - len(written)) > 0:
        texts = [str(n).zfill(min(size, left)) for n in range(10 ** min(size, left))]
        tokens = subject.text.tokenizer.convert_tokens_to_ids(texts)
        best = int(oracles.full_pass(subject, ids)[0][tokens].argmax())
        first += texts[best]
        if best % 10 in doubted:
            note = f"{texts[best]} is incorrect. Let me recalculate: {problem[0]} + {problem[1]} = "
            ids += subject.text.encode([note + written], special=False)[0]
            best = int(oracles.full_pass(subject, ids)[0][tokens].argmax())
        ids, written = (*ids, tokens[best]), written + texts[best]
    return first, written


@pytest.mark.parametrize(("model", "size"), [("digit_writer", 1), ("group_writer", 3)])
def test_notes_stay_and_only_the_answers_length_is_written(model, size, request):
    subject, problems = request.getfixturevalue(model), natural_problems(2, 4, 6, 0).tolist()
    form = SumFormat.of(subject, PAPER_PROMPT)
    policies = {
        name: lambda step, rows, at=at: step.emitted[rows] + pd.Series(step.emitted[rows]).isin(at)
        for name, at in DOUBTED.items()
    }
    steps = pd.concat(decode_with_notes(subject, form, problems, policies))
    assert steps.groupby(["policy", "problem"]).ngroups == len(DOUBTED) * len(problems)
    for (name, number), rows in steps.sort_values("index").groupby(["policy", "problem"]):
        found = tuple("".join(map(str, rows[column])) for column in ("emitted", "chosen"))
        assert found == one_answer(subject, form, problems[number], DOUBTED[name], size)
    assert steps.groupby("policy").retried.any().to_dict() == {n: n != "never" for n in DOUBTED}
    assert (steps.emitted != steps.chosen).any()
