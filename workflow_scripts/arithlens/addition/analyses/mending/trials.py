"""What a model does before and after mending, on sums of any kind and on ordinary text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from torch import Tensor, nn

from arithlens.addition.task.prompting import SumFormat
from arithlens.errors import InputError
from arithlens.models.batching import by_length
from arithlens.models.memory import release_freed_memory
from arithlens.models.subject import Subject
from arithlens.settings.carry import Trials
from arithlens.settings.prompt import Prompt

MOST_TEXT_BYTES = 1_000_000


def kinds_of_sum(digits: int, prompt: Prompt, settings: Trials) -> dict[str, tuple[int, Prompt]]:
    """Return the length and the prompt of each kind of sum, beginning with those tuned on."""
    return (
        {"as tuned": (digits, prompt)}
        | {f"{other} digits": (other, prompt) for other in settings.other_digits}
        | {f"prompt {name}": (digits, other) for name, other in settings.other_prompts.items()}
    )


def digits_wrong(subject: Subject, form: SumFormat, problems: np.ndarray) -> pd.DataFrame:
    """Return a row for each digit of each `problem`: whether it is `wrong`, after the true ones."""
    sums = problems.tolist()
    answers = [form.answer(problem) for problem in sums]
    prompts = form.encode([form.render(p) + a[:-1] for p, a in zip(sums, answers, strict=True)])

    def work(batch: list[int]) -> pd.DataFrame:
        release_freed_memory()
        truth = np.array([list(map(int, answers[index])) for index in batch])
        final = subject.run(subject.tensor([prompts[i] for i in batch]), last=truth.shape[1]).final
        wrong = form.as_digits(subject.logits(final).argmax(-1)) != truth
        return pd.DataFrame({"problem": np.repeat(batch, truth.shape[1]), "wrong": wrong.ravel()})

    lengths, kinds = list(map(len, prompts)), list(map(len, answers))
    table = pd.concat(by_length(lengths, subject.batch_tokens, work, kinds))
    return table.sort_values("problem", kind="stable", ignore_index=True)


def read_paragraphs(subject: Subject, path: Path) -> list[tuple[int, ...]]:
    """Return the tokens of each line of a text, but for those too short to have a loss."""
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise InputError(f"{path} is over {MOST_TEXT_BYTES:,} bytes. Use a sample of it.")
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig").split("\n")]
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8. Save it in that encoding.") from None
    paragraphs = []
    for number, tokens in enumerate(subject.text.encode(lines, special=True)):
        subject.require_room(len(tokens) - 1, f"Line {number + 1} of {path}")
        if lines[number] and len(tokens) > 1:
            paragraphs.append(tokens)
    if len(paragraphs) < 2:
        raise InputError(f"{path} needs two paragraphs or more, each on a line of its own.")
    return paragraphs


def text_losses(subject: Subject, paragraphs: Sequence[Sequence[int]]) -> np.ndarray:
    """Return each paragraph's mean loss, in nats a token."""
    losses = []
    for tokens in paragraphs:
        ids = subject.tensor([tokens])
        logits = subject.logits(subject.run(ids[:, :-1]).final[0])
        losses.append(float(nn.functional.cross_entropy(logits, ids[0, 1:])))
    return np.array(losses)


def losses_without_attention(
    subject: Subject, layer: int, paragraphs: Sequence[Sequence[int]]
) -> np.ndarray:
    """Return the losses with one layer's attention switched off, to show what harm looks like."""

    def silence(module: nn.Module, given: object, output: Tensor) -> Tensor:
        return 0 * output

    with subject.attention_projections(layer)[1].register_forward_hook(silence):
        return text_losses(subject, paragraphs)
