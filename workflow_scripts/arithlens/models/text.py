"""Prompts and targets as tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from arithlens.errors import InputError
from arithlens.models.chat import ChatTemplate

Tokens = tuple[int, ...]


def shared_prefix(*prompts: Tokens) -> int:
    """Return how many leading tokens all the prompts share."""
    return len(list(takewhile(lambda tokens: len(set(tokens)) == 1, zip(*prompts, strict=False))))


@dataclass(frozen=True)
class Text:
    """A model's Hugging Face tokenizer, with the few things that the studies ask of it."""

    tokenizer: Any
    name: str

    def encode(self, texts: Sequence[str], special: bool = True) -> list[Tokens]:
        """Tokenize texts. Pass `special=False` for a rendered chat, which has any BOS already."""
        if not texts:
            return []
        # A clean prompt comes once for each of its corruptions.
        distinct = list(dict.fromkeys(texts))
        try:
            encoded = self.tokenizer(
                distinct, add_special_tokens=special, return_attention_mask=False, verbose=False
            )
        except Exception as error:
            # The networks trained here have no token for the unknown, and no class marks this.
            if "Missing [UNK]" not in str(error):
                raise
            raise InputError(
                f"A text has a word or sign that {self.name} has no token for."
            ) from None
        appended = self._appended if special else 0
        trimmed = (tuple(ids[: len(ids) - appended]) for ids in encoded["input_ids"])
        tokens = dict(zip(distinct, trimmed, strict=True))
        return [tokens[text] for text in texts]

    @cached_property
    def _appended(self) -> int:
        """Count the tokens that the tokenizer puts after a text, such as an EOS, to drop them."""
        whole = self.tokenizer("1", add_special_tokens=True)["input_ids"]
        bare = self.tokenizer("1", add_special_tokens=False)["input_ids"]
        for appended in range(len(whole) - len(bare) + 1):
            if bare and whole[: len(whole) - appended][-len(bare) :] == bare:
                return appended
        raise InputError(
            f"The tokenizer of {self.name} loses a prompt's last token. Name another `tokenizer`."
        )

    def lacks_bos(self, prompt: str) -> bool:
        """Return False for a prompt that begins with the BOS already, as a rendered chat may."""
        return not (self.tokenizer.bos_token and prompt.startswith(self.tokenizer.bos_token))

    def prompt(self, text: str) -> Tokens:
        return self.encode([text], self.lacks_bos(text))[0]

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False))

    @property
    def can_chat(self) -> bool:
        return bool(self.tokenizer.chat_template)

    def chat(self, message: str) -> str:
        """Return a user's turn and the start of the reply, with thinking switched off."""
        if not self.can_chat:
            raise InputError(f"{self.name} has no chat template. Set chat to false.")
        return self._template.render(message)

    @cached_property
    def _template(self) -> ChatTemplate:
        return ChatTemplate(self.tokenizer, self.name)

    def split(
        self, prompts: Sequence[str], targets: Sequence[str], special: bool = True
    ) -> list[tuple[Tokens, Tokens] | None]:
        """Return each prompt's and target's tokens as they are when tokenized together.

        An entry is None where one token spans the join. Bare spaces at the start of a target go to
        the prompt, so that no model is credited with predicting a space.
        """
        joined = self.encode([p + t for p, t in zip(prompts, targets, strict=True)], special)
        results: list[tuple[Tokens, Tokens] | None] = []
        for prompt, whole in zip(self.encode(prompts, special), joined, strict=True):
            cut = len(prompt)
            while cut < len(whole) and not self.decode(whole[cut : cut + 1]).strip():
                cut += 1
            separable = whole[: len(prompt)] == prompt and 0 < cut < len(whole)
            results.append((whole[:cut], whole[cut:]) if separable else None)
        return results
