import pandas as pd
import pytest

import tiny
from arithlens.models.overruns import overrun
from arithlens.models.subject import load_subject
from arithlens.repair.measuring.measurement import measure_prompts


@pytest.mark.parametrize(
    ("answer", "following", "expected"),
    [
        *(("1", more, more) for more in ("0", ",000", ".5", ".05", ".000", "e5", "\u202f000")),
        *(("1", end, "") for end in (". ", ", because", "\n2", " 2", ".0 ", ".00.", "st", "<s>")),
        *(("1", start, None) for start in ("", ".", ",", ".0", "e", "e-", "\ufffd")),
        ("cat", "alog", "alog"),
        ("cat", " and", ""),
        ("46.", "5", ""),
        ("北京", "是", ""),
    ],
)
def test_only_more_of_the_same_number_or_word_is_an_overrun(answer, following, expected):
    assert overrun(answer, following) == expected


def test_a_users_target_is_wrong_if_the_answer_runs_on():
    # Each prompt's target, what the model writes, and the answer that is recorded.
    cases = {
        "12+34=": ("46", "46.x", "46"),
        "11+35=": ("46", "460", "460"),
        "10+36=": ("46", "46.5", "46.5"),
        "5,6,7,": ("8", "8,9", "8"),
        "Pet:": ("cat", "cat.", "cat"),
        "List:": ("cat", "cata", "cata"),
    }
    words = tiny.tokenizer(chat=False)
    model = tiny.parrot(words, {text: list(reply) for text, (_, reply, _) in cases.items()})
    targets, _, answers = map(list, zip(*cases.values(), strict=True))
    prompts = pd.DataFrame({"clean": list(cases), "corrupted": list(cases), "target": targets})
    subject = load_subject(model, tokenizer=words, device="cpu")
    outcomes = measure_prompts(subject, prompts, [1.0], readouts=False, answers=True)["outcomes"]
    assert outcomes.answer.tolist() == answers
    assert outcomes.correct.tolist() == [True, False, False, True, True, False]
