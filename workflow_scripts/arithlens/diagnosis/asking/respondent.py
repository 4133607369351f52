"""What answers problems, whether it runs here or behind an endpoint."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol, Self

from arithlens.settings.prompt import EXPRESSION, Prompt, checked_prompt

# A reply cannot be begun for an endpoint, so none is for a local model, and both read the same.
CHAT_PROMPT, BARE_PROMPT = Prompt(reply=""), Prompt(reply=f"{EXPRESSION} =", chat=False)
_WORD = re.compile(r"[^\W\d_]{2}")


class Completion(str):
    """A reply's text. `explain_errors` reads its `finish_reason` to see whether it was cut off.

    `is_sampled` says that the model would not take a temperature of 0.
    """

    finish_reason: str
    is_sampled: bool

    def __new__(cls, text: str, finish_reason: str = "", is_sampled: bool = False) -> Self:
        completion = super().__new__(cls, text)
        completion.finish_reason, completion.is_sampled = finish_reason, is_sampled
        return completion


class Respondent(Protocol):
    prompt: Prompt
    max_tokens: int

    @property
    def identity(self) -> str:
        """A name for all that decides a finished reply, besides the text that is sent."""

    def text_for(self, problem: str) -> str:
        """Return what is sent to ask a problem."""

    def answer(self, texts: Sequence[str], keep: Callable[[int, Completion], None]) -> None:
        """Call `keep` with each text's index and reply as that arrives, perhaps from a thread."""


def prompt_from(text: str | None, chat: bool) -> Prompt:
    """Return the prompt whose user's turn is `text`, or without `chat`, whose whole text it is."""
    if text is None:
        return CHAT_PROMPT if chat else BARE_PROMPT
    return checked_prompt({"instruction": text, "reply": ""} if chat else text)


def filled(prompt: Prompt, problem: str) -> str:
    """Return the user's turn for a problem, or without chat, all that the model reads.

    A problem in words is a whole question, so the default prompts leave it as it is.
    """
    if prompt in (CHAT_PROMPT, BARE_PROMPT) and _WORD.search(problem):
        return problem
    return (prompt.instruction if prompt.chat else prompt.reply).replace(EXPRESSION, problem)
