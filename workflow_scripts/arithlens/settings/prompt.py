"""How a language model is asked for a sum."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ValidationError, model_validator

from arithlens.errors import InputError
from arithlens.settings.base import Section
from arithlens.settings.faults import explain

EXPRESSION = "{expression}"
# Braces that belong to LaTeX, as in \boxed{} or x^{2}.
LATEX = re.compile(r"(?:\\[A-Za-z]+|\^)(?:\{[^{}]*\})+")
# Braces with quotes inside are JSON. The last two choices are the placeholder less one brace.
PLACEHOLDER = re.compile(r"\{[^{}\"'\0]*\}|\{\s*expression|expression\s*\}")


def _without_unknown_placeholders(text: str) -> str:
    if unknown := PLACEHOLDER.search(LATEX.sub("", text.replace(EXPRESSION, "\0"))):
        raise ValueError(
            f"has the unknown placeholder {unknown[0]}. The only one is {EXPRESSION}, which stands "
            "for the sum"
        )
    return text


def _with_the_sum(text: str) -> str:
    if EXPRESSION not in text:
        raise ValueError(f"must contain {EXPRESSION}, which stands for the sum")
    return text


Template = Annotated[str, AfterValidator(_without_unknown_placeholders)]


class Prompt(Section):
    """A chat model gets `instruction` as the user's turn, and goes on from `reply`.

    A model that is read without a chat template gets `reply` alone. Keys that are left out are the
    paper's. A string stands for all that the model reads, with no chat template.
    """

    instruction: Annotated[Template, AfterValidator(_with_the_sum)] = (
        "Calculate {expression}. Only output a number. Don't output commas."
    )
    reply: Template = "{expression} = "
    chat: bool = True

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"reply": _with_the_sum(_without_unknown_placeholders(given)), "chat": False}
        return given

    @model_validator(mode="after")
    def _shows_the_sum(self) -> Self:
        if not self.chat and EXPRESSION not in self.reply:
            raise ValueError(
                f"without chat, the model reads only reply, and would never see the sum. Put "
                f"{EXPRESSION} in reply"
            )
        return self


PAPER_PROMPT = Prompt()


def checked_prompt(given: Prompt | str | Mapping[str, object]) -> Prompt:
    """Return a public function's argument `prompt` as a `Prompt`, or raise an InputError."""
    if not isinstance(given, Prompt | str | Mapping):
        raise InputError(
            f"prompt is {given!r}. Pass text such as '{EXPRESSION} = ', or a mapping with any of "
            "instruction, reply and chat."
        )
    try:
        return Prompt.model_validate(dict(given) if isinstance(given, Mapping) else given)
    except ValidationError as error:
        faults = " ".join(explain(fault, Prompt) for fault in error.errors())
        raise InputError(f"The prompt cannot be used: {faults}") from None
