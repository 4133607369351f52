"""A model that runs here, asked as an endpoint is."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cached_property

import torch

from arithlens.diagnosis.asking.respondent import Completion, filled
from arithlens.models.generation import generate
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens, shared_prefix
from arithlens.settings.prompt import EXPRESSION, Prompt

MAX_TOKENS = 256
# Without a chat template no token ends a reply, so it ends with its first line that has a digit.
_ANSWERED_LINE = re.compile(r"[0-9].*\n")


class LocalModel:
    """Decodes greedily. In a chat, the reply goes on from the prompt's `reply`, if it has one."""

    def __init__(self, subject: Subject, prompt: Prompt, max_tokens: int | None = None) -> None:
        self.subject, self.prompt, self.max_tokens = subject, prompt, max_tokens or MAX_TOKENS

    @cached_property
    def identity(self) -> str:
        return f"{self.subject.name} (weights {_fingerprint(self.subject)})"

    def text_for(self, problem: str) -> str:
        text = filled(self.prompt, problem)
        if self.prompt.chat:
            text = self.subject.text.chat(text) + self.prompt.reply.replace(EXPRESSION, problem)
        # Most tokenizers join a space to what follows it.
        return text.removesuffix(" ")

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        return self.subject.text.encode(texts, special=not self.prompt.chat)

    def answer(self, texts: Sequence[str], keep: Callable[[int, Completion], None]) -> None:
        def is_complete(text: str) -> bool:
            return not self.prompt.chat and bool(_ANSWERED_LINE.search(text))

        replies = generate(self.subject, self.encode(texts), self.max_tokens, is_complete)
        for index, text, has_ended in replies:
            keep(index, Completion(text, "stop" if has_ended else "length"))

    def examples(
        self, problems: Sequence[str], answers: Sequence[str]
    ) -> list[tuple[Tokens, Tokens]]:
        """Return the tokens that ask each problem, and those of a reply that is only its answer."""
        texts, tokenizer = list(map(self.text_for, problems)), self.subject.text.tokenizer
        space = " " if self.prompt.reply and not self.prompt.reply.endswith("\n") else ""
        end = (self.prompt.chat and tokenizer.eos_token) or "\n"
        wholes = self.encode([f"{t}{space}{a}{end}" for t, a in zip(texts, answers, strict=True)])
        cuts = map(shared_prefix, self.encode(texts), wholes)
        return [(whole[:cut], whole[cut:]) for whole, cut in zip(wholes, cuts, strict=True)]


def _fingerprint(subject: Subject) -> str:
    """Hash the weights as loaded, so that saved replies are not taken for those of other ones."""
    digest = hashlib.sha256()
    for weight in subject.module.parameters():
        digest.update(weight.detach().cpu().reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()[:12]
