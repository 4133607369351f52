"""Greedy decoding of whole replies, as a server gives them at temperature 0."""

from collections.abc import Callable, Iterator, Sequence

from arithlens.models.batching import by_length
from arithlens.models.subject import Subject
from arithlens.models.text import Tokens


def end_tokens(subject: Subject) -> set[int]:
    """Return the tokens that end a reply. A chat model may have several."""
    settings = getattr(subject.module, "generation_config", None)
    listed = getattr(settings, "eos_token_id", None)
    ends = [
        subject.text.tokenizer.eos_token_id,
        *(listed if isinstance(listed, list) else [listed]),
    ]
    return {token for token in ends if token is not None}


def generate(
    subject: Subject,
    prompts: Sequence[Tokens],
    max_tokens: int,
    is_complete: Callable[[str], bool] = lambda text: False,
) -> Iterator[tuple[int, str, bool]]:
    """Yield each prompt's index, its continuation, and whether that ended within `max_tokens`.

    It ends at an end token, or once `is_complete` is true of its text.
    """
    ends = end_tokens(subject)

    def work(batch: list[int]) -> list[tuple[int, str, bool]]:
        ids, cache, replies = subject.tensor([prompts[index] for index in batch]), None, []
        room = min(max_tokens, (subject.context or 10**9) - ids.shape[1] + 1)
        written: dict[int, list[int]] = {index: [] for index in batch}
        while written:
            result = subject.run(ids, cache, last=1, keep_cache=True)
            assert result.cache is not None
            chosen, going_on = subject.logits(result.final[:, 0]).argmax(-1), []
            for row, (index, token) in enumerate(zip([*written], chosen.tolist(), strict=True)):
                if token not in ends:
                    written[index].append(token)
                text = subject.text.decode(written[index])
                has_ended = token in ends or is_complete(text)
                if has_ended or len(written[index]) >= room:
                    replies.append((index, text, has_ended))
                    del written[index]
                else:
                    going_on.append(row)
            rows = subject.tensor(going_on)
            ids, cache = chosen[rows, None], result.cache
            if len(going_on) < len(chosen):
                cache = cache.select(rows)
        return replies

    for replies in by_length(list(map(len, prompts)), subject.batch_tokens, work):
        yield from replies
