"""How a model is asked for a sum, and the check that it writes one digit per token."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import TypeVar

import numpy as np
from torch import Tensor

from arithlens.addition.columns import NON_DIGIT
from arithlens.addition.problems import expression
from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Text, Tokens
from arithlens.settings.addition import Prompt

T = TypeVar("T")
MAX_OPERANDS, MAX_DIGITS = 9, 17


@dataclass(frozen=True)
class SumFormat:
    """The adder reads `012+345=` and writes one more digit; other models get the prompt."""

    text: Text
    prompt: Prompt
    padded: bool

    @classmethod
    def of(cls, subject: Subject, prompt: Prompt) -> "SumFormat":
        return cls(subject.text, prompt, subject.model_type == "arithlens_adder")

    @property
    def chats(self) -> bool:
        return self.prompt.chat and self.text.can_chat

    def render(self, operands: Sequence[int]) -> str:
        if self.padded:
            return "+".join(str(n).zfill(len(str(max(operands)))) for n in operands) + "="
        instruction, reply = (
            template.replace("{expression}", expression(operands))
            for template in (self.prompt.instruction, self.prompt.reply)
        )
        if self.chats:
            return self.text.chat(instruction) + reply
        if "{expression}" not in self.prompt.reply:
            raise InputError(
                f"{self.text.name} gets no chat template, and reads only addition.prompt.reply. "
                "Put {expression} in it."
            )
        return reply

    def answer(self, operands: Sequence[int]) -> str:
        return str(sum(operands)).zfill(len(str(max(operands))) + 1 if self.padded else 0)

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        return self.text.encode(texts, special=not self.chats)

    @cached_property
    def digit_tokens(self) -> Tokens:
        """The tokens of 0 to 9, once it is shown that no two digits ever share one."""
        rendered = self.render([12, 34])
        answers = [*"0123456789", "1234567890", "100", "2000"]
        prompt, *wholes = self.encode([rendered] + [rendered + answer for answer in answers])
        digits = tuple(whole[-1] for whole in wholes[:10])
        spelled = [prompt + tuple(digits[int(d)] for d in answer) for answer in answers]
        if len(self.encode([rendered + answers[10]])[0]) < len(prompt) + 10:
            raise InputError(
                f"The tokenizer of {self.text.name} merges digits into longer tokens, and the "
                "addition study needs one token per digit. Use a model such as SmolLM2, Qwen3 or "
                "Gemma 3."
            )
        if len(set(digits)) < 10 or wholes != spelled:
            raise InputError(
                f"The tokenizer of {self.text.name} does not write the answer as one token per "
                f"digit after {rendered[-20:]!r}. Change how addition.prompt.reply ends."
            )
        return digits

    def as_digits(self, tokens: Tensor) -> np.ndarray:
        matches = tokens.cpu().numpy()[..., None] == np.array(self.digit_tokens)
        return np.where(matches.any(-1), matches.argmax(-1), NON_DIGIT)


def digit_anchors(subject: Subject, form: SumFormat) -> np.ndarray:
    """[10, width]: the unembedding rows of the digits."""
    return subject.unembedding[list(form.digit_tokens)].float().cpu().numpy()


def checked(problems: Sequence[Sequence[int]]) -> list[list[int]]:
    """Problems as lists of Python integers."""
    if not len(problems):
        raise InputError("There are no problems. Pass a list such as [[123, 392, 136]].")
    for index, problem in enumerate(problems):
        sized = isinstance(problem, Sequence | np.ndarray) and 2 <= len(problem) <= MAX_OPERANDS
        if not sized or not all(
            isinstance(n, Integral) and 0 <= int(n) < 10**MAX_DIGITS for n in problem
        ):
            raise InputError(
                f"Problem {index} is {problem!r}. A problem is a list of 2 to {MAX_OPERANDS} "
                f"non-negative integers of at most {MAX_DIGITS} digits."
            )
    return [[int(n) for n in problem] for problem in problems]


def by_shape(
    subject: Subject,
    form: SumFormat,
    problems: Sequence[Sequence[int]],
    work: Callable[[list[int], Tensor], T],
    same_answer_length: bool,
) -> Iterator[T]:
    """Apply `work` to the indices and prompt tokens of each batch of like problems."""
    prompts = form.encode([form.render(problem) for problem in problems])
    kinds = [(len(p), len(form.answer(p)) if same_answer_length else 0) for p in problems]
    return by_length(
        [len(prompt) for prompt in prompts],
        subject.batch_tokens,
        lambda batch: work(batch, subject.tensor([prompts[index] for index in batch])),
        kinds,
    )
