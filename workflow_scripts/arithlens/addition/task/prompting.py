"""How a model is asked for a sum, and how its tokenizer cuts the answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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

    @property
    def fixed_groups(self) -> Groups:
        """Return `groups`, refusing a tokenizer with which the model chooses where to cut."""
        if self.groups is not None:
            return self.groups
        remedy = (
            "Only the analysis of errors works then: give this model's tasks `analyses: []`, as "
            "presets/quick.yaml does"
        )
        if len(self.text.encode([RULER], special=False)[0]) < len(RULER):
            raise InputError(
                f"The tokenizer of {self.text.name} merges digits in ways that depend on them, so "
                f"no place is sure to end a token. {remedy}, or use a model such as SmolLM2, Qwen3 "
                "or Llama 3."
            )
        raise InputError(
            f"The tokenizer of {self.text.name} does not write the answer as one token per digit "
            f"after {self._filled(EXAMPLE)[-20:]!r}. {remedy}, or change how "
            "the prompt's reply ends."
        )

    def digit_tokens(self, needed_by: str) -> Tokens:
        """Return the tokens of 0 to 9. If digits merge, `needed_by` explains the refusal."""
        if (groups := self.fixed_groups).size > 1:
            raise InputError(
                f"The tokenizer of {self.text.name} merges digits, {groups.size} to a token. "
                f"{needed_by}"
            )
        return groups.endings("")

    def endings(self, leads: Iterable[str]) -> list[Tokens]:
        """Return, for each token's leading digits, the ten tokens that begin with those."""
        return list(map(self.fixed_groups.endings, leads))

    def neighbours(self, tokens: Iterable[str]) -> list[Tokens]:
        """Return, for each token's text, the ten tokens that share all but its last digit."""
        return self.endings(token[:-1] for token in tokens)

    def lead(self, operands: Sequence[int], place: int) -> str:
        """Return the true answer's digits that precede the one at `place` in its token."""
        answer = self.answer(operands)
        position = len(answer) - 1 - place
        return answer[self.fixed_groups.span(len(answer), position).start : position]

    def before(self, operands: Sequence[int], place: int) -> str:
        """Return a problem's prompt, and its true answer as far as the token that holds `place`."""
        written = self.answer(operands)[: -place - 1]
        return self.render(operands) + written.removesuffix(self.lead(operands, place))

    def numbers(self, tokens: Tensor) -> np.ndarray:
        """Return the digits that each of `tokens` holds: none, if it is no number."""
        texts = [self.fixed_groups.texts.get(token, "") for token in tokens.flatten().tolist()]
        return np.array(texts, str).reshape(tokens.shape)

    def as_digits(self, tokens: Tensor) -> np.ndarray:
        """Return the last digit of each of `tokens`, or NON_DIGIT if it is no number."""
        return last_digits(self.numbers(tokens))

    def text_of(self, token: int) -> str:
        """Return a token's text with any leading space, which some tokenizers drop at the start."""
        return self.text.decode([*self._zero, token]).removeprefix(self.text.decode(self._zero))

    @cached_property
    def _zero(self) -> Tokens:
        return self.text.encode(["0"], special=False)[0]


def last_digits(numbers: np.ndarray) -> np.ndarray:
    digits = [int(number[-1]) if number else NON_DIGIT for number in numbers.ravel().tolist()]
    return np.array(digits, int).reshape(numbers.shape)


def digit_anchors(subject: Subject, form: SumFormat) -> np.ndarray:
    """Return each digit's mean unembedding [10, width], over the longest tokens that end in it."""
    groups = form.fixed_groups
    leads = {text[:-1] for text in groups.tokens if len(text) == groups.size}
    return (
        subject.unembedding[subject.tensor(form.endings(sorted(leads)))]
        .mean(0)
        .float()
        .cpu()
        .numpy()
    )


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
