"""How a model is asked for a sum, and how its tokenizer cuts the answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from torch import Tensor

from arithlens.addition.task.number_tokens import RULER, Groups, find_groups
from arithlens.arithmetic.columns import NON_DIGIT
from arithlens.arithmetic.problems import expression
from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Text, Tokens
from arithlens.settings.prompt import EXPRESSION, Prompt

T = TypeVar("T")
EXAMPLE = (12, 34)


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
        """Return a problem's prompt, less a closing space that the tokenizer joins to numbers."""
        whole = self._filled(operands)
        return whole.removesuffix(" ") if self._joins_space else whole

    def _filled(self, operands: Sequence[int]) -> str:
        if self.padded:
            if min(operands) < 0:
                raise InputError(
                    f"The adder knows no minus, so it cannot read {expression(operands)}. Give "
                    "subtraction to a language model."
                )
            return "+".join(str(n).zfill(len(str(max(operands)))) for n in operands) + "="
        instruction, reply = (
            template.replace(EXPRESSION, expression(operands))
            for template in (self.prompt.instruction, self.prompt.reply)
        )
        if self.chats:
            return self.text.chat(instruction) + reply
        if EXPRESSION not in self.prompt.reply:
            raise InputError(
                f"{self.text.name} gets no chat template, so it reads only the prompt's reply, and "
                f"would never see the sum. Put {EXPRESSION} in reply."
            )
        return reply

    def answer(self, operands: Sequence[int]) -> str:
        return str(sum(operands)).zfill(len(str(max(operands))) + 1 if self.padded else 0)

    def before(self, operands: Sequence[int], place: int) -> str:
        """Return a problem's prompt, and its true answer as far as the digit at `place`."""
        return self.render(operands) + self.answer(operands)[: -place - 1]

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        return self.text.encode(texts, special=not self.chats)

    @cached_property
    def groups(self) -> Groups | None:
        """Return how every answer is cut into tokens, or None if that depends on its digits."""
        return find_groups(self.encode, self._filled(EXAMPLE))

    @cached_property
    def _joins_space(self) -> bool:
        if self.padded:
            return False
        filled = self._filled(EXAMPLE)
        prompt, *wholes = self.encode([filled + answer for answer in ("", *"0123456789", RULER)])
        return any(whole[: len(prompt)] != prompt for whole in wholes)

    @property
    def has_digit_tokens(self) -> bool:
        return self.groups is not None and self.groups.size == 1

    @cached_property
    def digit_tokens(self) -> Tokens:
        """Return the tokens of 0 to 9, refusing a tokenizer in which two digits can share one."""
        if self.groups is not None and self.has_digit_tokens:
            return self.groups.encode("0123456789")
        remedy = (
            "Only the analysis of errors works without one token per digit: give this model's "
            "tasks `analyses: []`, as presets/quick.yaml does"
        )
        if len(self.text.encode([RULER], special=False)[0]) < len(RULER):
            raise InputError(
                f"The tokenizer of {self.text.name} merges digits into longer tokens. {remedy}, "
                "or use a model such as SmolLM2, Qwen3 or Gemma 3."
            )
        raise InputError(
            f"The tokenizer of {self.text.name} does not write the answer as one token per digit "
            f"after {self._filled(EXAMPLE)[-20:]!r}. {remedy}, or change how "
            "the prompt's reply ends."
        )

    def text_of(self, token: int) -> str:
        """Return a token's text with any leading space, which some tokenizers drop at the start."""
        return self.text.decode([*self._zero, token]).removeprefix(self.text.decode(self._zero))

    @cached_property
    def _zero(self) -> Tokens:
        return self.text.encode(["0"], special=False)[0]

    def as_digits(self, tokens: Tensor) -> np.ndarray:
        matches = tokens.cpu().numpy()[..., None] == np.array(self.digit_tokens)
        return np.where(matches.any(-1), matches.argmax(-1), NON_DIGIT)


def digit_anchors(subject: Subject, form: SumFormat) -> np.ndarray:
    """Return the [10, width] unembedding rows of the digits."""
    return subject.unembedding[list(form.digit_tokens)].float().cpu().numpy()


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
