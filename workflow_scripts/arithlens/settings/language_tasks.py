"""The forms of the language tasks."""

from typing import NamedTuple


class Form(NamedTuple):
    """The name of a task's file of `items`, and roughly how many `tokens` one of them has."""

    items: str
    tokens: int


LANGUAGE_TASKS = {
    "agreement": Form("agreement", 8),
    "cloze": Form("cloze", 20),
    "agreement-choice": Form("agreement", 8),
    "cloze-context": Form("cloze-context", 55),
}
