"""Rendering a chat template so that the prompt is the same on any day and ends at the answer."""

import re
from datetime import datetime
from string import ascii_letters
from typing import Any

from jinja2 import TemplateError

from arithlens.errors import InputError

# What a template is told when it asks for the date.
TODAY = datetime(2025, 1, 1)
CODES = [f"%{flag}{letter}" for flag in ("", *"-_0^#") for letter in ascii_letters]
DATE_CODES = {code: TODAY.strftime(code) for code in CODES}
# Put before a template, it hides transformers' clock. Later releases give a template no functions.
FIXED_CLOCK = (
    "{% macro strftime_now(format) %}{% for piece in format.split('%%') %}"
    "{% set date = namespace(text=piece) %}{% for code, value in date_codes.items() %}"
    "{% set date.text = date.text.replace(code, value) %}"
    "{% endfor %}{{ date.text }}{{ '' if loop.last else '%' }}{% endfor %}{% endmacro %}\n"
)
# A template that draws one of two texts at random passes this many renderings once in 500,000.
RENDERINGS = 20
SAMPLE = "What is 12 + 34?"
THINKING = re.compile(r"[<\[][^<>\[\]\s]*(?:think|thought|reason)[^<>\[\]\s]*[>\]]", re.IGNORECASE)
CLOSES = re.compile(r"/|end", re.IGNORECASE)
PLAIN_TAG = re.compile(r"[<\[][\w:]+[>\]]")


class ChatTemplate:
    def __init__(self, tokenizer: Any, name: str) -> None:
        self._tokenizer, self._name = tokenizer, name
        sample, *others = {self._rendered(SAMPLE) for _ in range(RENDERINGS)}
        if others:
            raise self._refusal("writes another prompt each time")
        if SAMPLE not in sample:
            raise self._refusal("leaves the user's message out")
        tags = THINKING.findall(sample.rpartition(SAMPLE)[2])
        self._closing = ""
        if tags and not CLOSES.search(tags[-1]):
            if not PLAIN_TAG.fullmatch(tags[-1]):
                raise self._refusal(f"opens {tags[-1]}, so the answer would be read among thoughts")
            self._closing = f"\n{tags[-1][0]}/{tags[-1][1:]}\n\n"

    def render(self, message: str) -> str:
        return self._rendered(message) + self._closing

    def _rendered(self, message: str) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(
                    [{"role": "user", "content": message}],
                    tokenize=False,
                    add_generation_prompt=True,
                    enable_thinking=False,
                    chat_template=FIXED_CLOCK + self._tokenizer.get_chat_template(),
                    date_codes=DATE_CODES,
                )
            )
        except (TemplateError, ValueError) as error:
            raise self._refusal(f"fails on a user's turn ({error})") from None

    def _refusal(self, fault: str) -> InputError:
        return InputError(
            f"The chat template of {self._name} {fault}. Set `chat` to false, or name a tokenizer "
            "with another template as `tokenizer`."
        )
