import pytest
from tokenizers import processors

import tiny
from arithlens.addition.extraction import trace_addition
from arithlens.errors import InputError
from arithlens.models.text import Text

TURN = "{{ messages[0].content }}\nmodel: "


def chatting(template):
    words = tiny.tokenizer()
    words.chat_template = template
    return Text(words, "tiny")


@pytest.mark.parametrize("form", ["<s> $A <s>", "$A <s> <s>", "<s> <s> $A <s>"])
def test_a_prompt_ends_at_its_own_last_token_whatever_the_tokenizer_adds(form):
    words = tiny.tokenizer()
    words.backend_tokenizer.post_processor = processors.TemplateProcessing(
        form, special_tokens=[("<s>", 0)]
    )
    text, prefix = Text(words, "tiny"), "<s>" * form.split().index("$A")
    assert text.decode(text.encode(["1+2="])[0]) == prefix + "1+2="
    assert [text.decode(part) for part in text.split(["1+2="], ["3"])[0]] == [prefix + "1+2=", "3"]


def test_padding_and_truncation_saved_with_a_tokenizer_are_not_applied(tmp_path):
    words = tiny.tokenizer()
    words.backend_tokenizer.enable_truncation(4)
    words.backend_tokenizer.enable_padding(length=20)
    words.save_pretrained(tmp_path)
    text = Text(type(words).from_pretrained(tmp_path), "tiny")
    assert [text.decode(ids) for ids in text.encode(["1+2+3+4=", "1"])] == ["<s>1+2+3+4=", "<s>1"]


def test_a_template_that_writes_the_date_writes_the_same_one_on_any_day():
    text = chatting("{{ strftime_now('%d %B %Y, %H:%M:%S') }}. " + TURN)
    assert text.chat("hi") == "01 January 2025, 00:00:00. hi\nmodel: "


def test_the_date_is_fixed_however_a_template_asks_for_it():
    asking = (
        "{% macro day(form) %}{{ strftime_now(form) }}{% endmacro %}"
        "{% if strftime_now is defined %}{% set today = strftime_now('%Y-%m-%d') %}{% endif %}"
        "{{ today + ' ' + day('%A, %b %-d') }}. "
    )
    assert chatting(asking + TURN).chat("hi") == "2025-01-01 Wednesday, Jan 1. hi\nmodel: "


def test_the_fixed_date_takes_flags_and_a_literal_percent_sign():
    text = chatting("{{ strftime_now('%%d %_d %^b 100%%, %%%Y') }}. " + TURN)
    assert text.chat("hi") == "%d  1 JAN 100%, %2025. hi\nmodel: "


@pytest.mark.parametrize("start", ["", "\n", " a", "  {% set a = 1 %}\n", "\n\n  {# b #}\n"])
def test_the_fixed_date_changes_nothing_else_in_a_template(start):
    text = chatting(start + TURN)
    plain = text.tokenizer.apply_chat_template(
        [{"role": "user", "content": "hi"}], tokenize=False, add_generation_prompt=True
    )
    assert text.chat("hi") == plain


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<think>", "\n</think>\n\n"),
        ("[THINK]", "\n[/THINK]\n\n"),
        ("<think></think>", ""),
        ("", ""),
    ],
)
def test_a_thinking_block_that_is_always_opened_is_closed(opening, closing):
    text = chatting("Think in <think> tags. " + TURN + opening)
    assert text.chat("<think>?") == f"Think in <think> tags. <think>?\nmodel: {opening}{closing}"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (TURN + "<|START_THINKING|>", "would be read among thoughts"),
        ("{{ range(1000) | random }}" + TURN, "another prompt each time"),
        ("{{ messages[0].text }}", "leaves the user's message out"),
        ("{{ raise_exception('needs a system turn') }}", "needs a system turn"),
    ],
)
def test_a_template_that_cannot_be_trusted_is_refused(template, message):
    with pytest.raises(InputError, match=message):
        chatting(template).chat("hi")


def test_a_template_can_be_turned_off_for_sums(digit_writer):
    assert trace_addition(digit_writer, [[12, 34]], chat=False).prompt == "12 + 34 = "


def test_chats_do_not_think_and_have_one_bos():
    text = Text(tiny.tokenizer(), "tiny")
    assert text.chat("hi") == "<s>user: hi\nmodel: "
    assert text.encode([text.chat("hi")], special=False)[0].count(0) == 1
    assert text.encode(["hi"])[0].count(0) == 1


@pytest.mark.slow
def test_a_target_is_never_a_bare_space(digit_writer, distilgpt2):
    def target(subject, prompt, answer):
        split = subject.text.split([prompt], [answer])[0]
        return split and [subject.text.decode([token]) for token in split[1]]

    assert target(distilgpt2, "12 + 34 =", " 46") == [" 46"]
    assert target(digit_writer, "12 + 34 =", " 46") == ["4", "6"]
    assert target(distilgpt2, "12 + 34 = ", "46") is None
