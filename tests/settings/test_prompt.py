import pytest

import arithlens as al
import tiny
from arithlens.settings.addition import Addition
from arithlens.settings.analyses import Pairs, Swaps
from arithlens.settings.prompt import PAPER_PROMPT, checked_prompt
from workspaces import study

SHAPE = {"operands": 2, "digits": 3}


def addition(**changes):
    return Addition.model_validate(study().addition.model_dump(exclude_unset=True) | changes)


@pytest.mark.parametrize(
    ("prompt", "fault"),
    [
        ({"reply": "{expresion} = "}, "reply: has the unknown placeholder {expresion}"),
        ({"instruction": "Add {expression} for {name}"}, "unknown placeholder {name}"),
        ({"reply": "{} = "}, "unknown placeholder {}"),
        ({"reply": "{ expression } = "}, "unknown placeholder { expression }"),
        ({"reply": "{expression = "}, "unknown placeholder {expression"),
        ({"instruction": "Add."}, "must contain {expression}"),
        ({"reply": "Answer: ", "chat": False}, "would never see the sum"),
        ({"replay": "{expression} = "}, "Did you mean reply"),
        ("{a} + {b} = ", "unknown placeholder {a}"),
        ("The sum is ", "must contain {expression}"),
        (None, "Pass text"),
    ],
)
def test_a_faulty_prompt_is_refused(prompt, fault):
    with pytest.raises(al.InputError) as raised:
        checked_prompt(prompt)
    assert fault in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [r"Put {expression} in \boxed{}: \boxed{", '{"sum": "{expression}"} ', "{{expression}} = "],
)
def test_braces_of_latex_and_json_are_text(text):
    assert checked_prompt(text).reply == text


@pytest.mark.parametrize(
    ("prompt", "read"),
    [
        ("Q: {expression}? A: ", "Q: 12 + 34? A: "),
        ({"instruction": "Add {expression}."}, "<s>user: Add 12 + 34.\nmodel: 12 + 34 = "),
        ({"reply": "So {expression} is ", "chat": False}, "So 12 + 34 is "),
    ],
)
def test_a_string_or_a_mapping_is_what_the_model_reads(digit_writer, prompt, read):
    assert al.trace_addition(digit_writer, [[12, 34]], prompt=prompt).prompt == read


def test_a_model_read_without_a_template_must_find_the_sum_in_the_reply(digit_writer, tmp_path):
    base = al.load_subject(tiny.save_model(tmp_path, "llama", tiny.tokenizer(chat=False)))
    for subject, chat in ((base, True), (digit_writer, False)):
        with pytest.raises(al.InputError, match="would never see the sum"):
            al.trace_addition(subject, [[12, 34]], prompt={"reply": "Answer: "}, chat=chat)


def test_a_tasks_prompt_takes_its_other_keys_from_the_studys():
    tasks = [
        SHAPE,
        SHAPE | {"digits": 4, "prompt": {"reply": "It is "}},
        SHAPE | {"digits": 5, "prompt": "{expression} -> "},
    ]
    settings = addition(prompt={"instruction": "Add {expression}."}, tasks={"default": tasks})
    plain, partial, text = map(settings.prompt_of, settings.tasks["default"])
    assert plain == settings.prompt_of(None) == settings.prompt != PAPER_PROMPT
    assert (partial.instruction, partial.reply) == ("Add {expression}.", "It is ")
    assert (text.reply, text.chat) == ("{expression} -> ", False)


def test_a_tasks_prompt_is_checked_with_the_keys_that_it_takes():
    tasks = [SHAPE | {"prompt": {"chat": False}}]
    with pytest.raises(ValueError, match="would never see the sum"):
        addition(prompt={"reply": "It is "}, tasks={"default": tasks})
    with pytest.raises(ValueError, match="the adder reads no prompt"):
        addition(tasks={"default": [SHAPE], "adder-early": tasks})


def test_settings_that_are_left_out_are_the_default_studys():
    settings = study().addition
    assert (settings.pairs, settings.swaps) == (Pairs(), Swaps())
    required = settings.correction.model_dump(include={"max_delta", "delta_step", "strengths"})
    assert type(settings.correction)(**required) == settings.correction


def test_a_prompt_that_stops_before_the_space_is_pointed_out():
    words = tiny.tokenizer(chat=False)
    subject = al.load_subject(tiny.parrot(words, {"1 + 2 =": ["Ġ", "3"]}), tokenizer=words)
    with pytest.warns(UserWarning, match="end the prompt with one"):
        al.trace_addition(subject, [[1, 2]], prompt="{expression} =")
